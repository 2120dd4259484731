// The library's classes give a page's text and picture. Annotations need PDFium's own functions and its handle of the
// page, so the file and its pages are opened here, and the classes are made from the handles.
import { PDFiumDocument, type PDFiumModule, PDFiumPage } from "@hyzyla/pdfium";
import { UserError } from "../lib/errors.ts";

export type Pdfium = Awaited<ReturnType<typeof PDFiumModule>>;

export interface OpenPage {
  pdfium: Pdfium;
  document: PDFiumDocument;
  page: PDFiumPage;
  /** PDFium's own handle of the page. */
  handle: number;
}

export interface PdfFile {
  pageCount: number;
  /** `index` counts from 0. */
  openPage(index: number): OpenPage;
}

/** PDFium's error codes for a wrong password and for a kind of encryption that it does not know. */
const LOCKED = [4, 5];

export function openPdfFile(pdfium: Pdfium, bytes: Uint8Array): PdfFile {
  pdfium._FPDF_InitLibraryWithConfig({});
  const documentPtr = pdfium.wasmExports.malloc(bytes.length);
  pdfium.HEAPU8.set(bytes, documentPtr);
  const documentIdx = pdfium._FPDF_LoadMemDocument(documentPtr, bytes.length, 0);
  if (!documentIdx) {
    const code = pdfium._FPDF_GetLastError();
    throw LOCKED.includes(code)
      ? new UserError("the PDF is locked with a password")
      : new Error(`PDFium error ${code}`);
  }
  const document = new PDFiumDocument({ module: pdfium, documentIdx, documentPtr });
  return {
    pageCount: document.getPageCount(),
    openPage(pageIndex): OpenPage {
      const handle = pdfium._FPDF_LoadPage(documentIdx, pageIndex);
      const page = new PDFiumPage({ module: pdfium, pageIdx: handle, documentIdx, document, pageIndex, onClose() {} });
      return { pdfium, document, page, handle };
    },
  };
}
