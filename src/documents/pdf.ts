import { PDFiumModule } from "@hyzyla/pdfium";
import { UserError } from "../lib/errors.ts";
import { formatBytes } from "../lib/limits.ts";
import type { JobContext } from "../sandbox/job.ts";
import { loadPdfium } from "../sandbox/wasm.js";
import { PDF_MEMORY_BYTES } from "./limits.ts";
import { type Extracted, Output } from "./output.ts";
import { annotationsOf } from "./pdf_annotations.ts";
import { type OpenPage, openPdfFile, type PdfFile } from "./pdf_file.ts";

const wasm = await loadPdfium();
const WASM_PAGE_BYTES = 65_536;

/**
 * A small PDF can hold a stream that unpacks to gigabytes, and PDFium has no setting against that. It asks for memory
 * through this standard method, so the limit goes there. The worker ends with the job, and the change with it.
 */
function limitMemory(): { wasReached: boolean } {
  const limit = { wasReached: false };
  const { grow } = WebAssembly.Memory.prototype;
  WebAssembly.Memory.prototype.grow = function (pages: number): number {
    if (this.buffer.byteLength + pages * WASM_PAGE_BYTES <= PDF_MEMORY_BYTES) return grow.call(this, pages);
    limit.wasReached = true;
    throw new RangeError("Out of memory");
  };
  return limit;
}

/** Opens the PDF for `work`, and names the cause where it fails. Call it once in a worker. */
export async function withPdf<T>(
  bytes: Uint8Array,
  { withTimeLimit }: JobContext,
  work: (pdf: PdfFile) => T | Promise<T>,
): Promise<T> {
  const memory = limitMemory();
  const pdfium = await PDFiumModule({
    instantiateWasm(imports, done) {
      const instance = new WebAssembly.Instance(wasm, imports);
      done(instance);
      return instance.exports;
    },
    locateFile: () => "",
  });
  try {
    // Drawing a page returns a promise, but does its work before it returns.
    return await withTimeLimit(() => work(openPdfFile(pdfium, bytes)));
  } catch (error) {
    if (error instanceof UserError) throw error;
    if (memory.wasReached) {
      throw new UserError(`the PDF is too large when unpacked: it needs over ${formatBytes(PDF_MEMORY_BYTES)}`);
    }
    throw new UserError("the PDF is damaged or incomplete");
  }
}

/** PDFium ends lines with CRLF, and puts a control character where it has joined a hyphenated word. */
function tidyPageText(text: string): string {
  return text.replace(/\r\n?/g, "\n").replace(/[^\P{Cc}\n\t]|\ufffe/gu, "").replace(/(?: ?\.){8,}/g, " …").trim();
}

export function textOfPage(open: OpenPage): string {
  return tidyPageText([open.page.getText(), ...annotationsOf(open)].join("\n"));
}

export function readPdf(bytes: Uint8Array, context: JobContext): Promise<Extracted> {
  return withPdf(bytes, context, (pdf) =>
    Output.collect("pdf", (output) => {
      for (let index = 0; index < pdf.pageCount; index++) {
        output.startPart(`page ${index + 1}`);
        const open = pdf.openPage(index);
        output.write(textOfPage(open));
        open.page.close();
      }
    }));
}
