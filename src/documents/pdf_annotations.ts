// What is typed into a form or onto a page is no part of the page's text. It is read with PDFium's C functions.
import type { OpenPage, Pdfium } from "./pdf_file.ts";

/** The module exports all of PDFium's functions, and its type lists only some. */
type Functions = Pdfium & Record<`_FPDF${string}`, (...args: number[]) => number>;

/** Of PDFium's annotation subtypes. A link's text is not shown, and a pop-up repeats its comment. */
const [LINK, POPUP, FIELD] = [2, 16, 20];
/** Check boxes and radio buttons. */
const TICKED_TYPES = [2, 3];
const PASSWORD_FLAG = 1 << 13;

/** A line for each filled-in field and each comment of the page. */
export function annotationsOf({ pdfium, document, handle }: OpenPage): string[] {
  const call = (name: string, ...args: number[]): number => (pdfium as Functions)[`_FPDF${name}`]!(...args);
  const withMemory = (size: number, use: (pointer: number) => string): string => {
    const pointer = pdfium.wasmExports.malloc(size);
    const result = use(pointer);
    pdfium.wasmExports.free(pointer);
    return result;
  };
  /** Such a function gives the size that it needs, and then fills that with UTF-16 and a closing zero. */
  const textFrom = (name: string, ...args: number[]): string => {
    const size = call(name, ...args, 0, 0);
    return size <= 2 ? "" : withMemory(size, (pointer) => {
      call(name, ...args, pointer, size);
      return new TextDecoder("utf-16le").decode(pdfium.HEAPU8.subarray(pointer, pointer + size - 2)).trim();
    });
  };
  const entryOf = (annotation: number, key: string): string =>
    withMemory(key.length + 1, (pointer) => {
      pdfium.HEAPU8.set(new TextEncoder().encode(`${key}\0`), pointer);
      return textFrom("Annot_GetStringValue", annotation, pointer);
    });

  function fieldLine(annotation: number): string {
    const field = [document.initializeFormFields(), annotation];
    // PDFium takes a box that has no state at all for a ticked one.
    const isOff = TICKED_TYPES.includes(call("Annot_GetFormFieldType", ...field)) &&
      ["", "Off"].includes(entryOf(annotation, "AS"));
    if (isOff || call("Annot_GetFormFieldFlags", ...field) & PASSWORD_FLAG) return "";
    const value = textFrom("Annot_GetFormFieldValue", ...field);
    const name = textFrom("Annot_GetFormFieldAlternateName", ...field) || textFrom("Annot_GetFormFieldName", ...field);
    return value && `[field ${name}: ${value}]`;
  }

  function commentLine(annotation: number): string {
    const text = entryOf(annotation, "Contents");
    return text && `[comment: ${text}]`;
  }

  const lines: string[] = [];
  for (let index = 0, count = call("Page_GetAnnotCount", handle); index < count; index++) {
    const annotation = call("Page_GetAnnot", handle, index);
    const subtype = call("Annot_GetSubtype", annotation);
    if (subtype === FIELD) lines.push(fieldLine(annotation));
    else if (subtype !== LINK && subtype !== POPUP) lines.push(commentLine(annotation));
    call("Page_CloseAnnot", annotation);
  }
  return lines.filter(Boolean);
}
