// Makes small PDFs, Office files and books, written as the programs that people use write them.
import { Buffer } from "node:buffer";
import { deflateSync } from "node:zlib";
import { writeZip } from "./trilium/zip.ts";

/** A page is its lines of text, or the bytes of a deflated content stream. Each page has all `annotations`. */
export function pdf(pages, { trailer = "", annotations = [] } = {}) {
  const annotated = annotations.map((_, index) => `${4 + pages.length * 2 + index} 0 R`).join(" ");
  const objects = [
    `<< /Type /Catalog /Pages 2 0 R /AcroForm << /Fields [${annotated}] >> >>`,
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, index) => `${4 + index * 2} 0 R`).join(" ")}] >>`,
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ...pages.flatMap((page, index) => {
      const stream = Array.isArray(page)
        ? drawing(`BT /F 11 Tf 14 TL 50 800 Td ${page.map((line) => `(${line}) '`).join(" ")} ET`)
        : page;
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Resources << /Font << /F 3 0 R >> >> ` +
        `/Annots [${annotated}] /Contents ${5 + index * 2} 0 R >>`,
        `<< /Filter /FlateDecode /Length ${stream.length} >>\nstream\n${stream.toString("latin1")}\nendstream`,
      ];
    }),
    ...annotations.map((entries) => `<< /Type /Annot /Rect [50 50 200 70] ${entries} >>`),
  ];
  let file = "%PDF-1.4\n";
  const table = objects.map((object, index) => {
    const entry = `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
    return entry;
  });
  const size = objects.length + 1;
  file += `xref\n0 ${size}\n0000000000 65535 f \n${table.join("")}` +
    `trailer\n<< /Size ${size} /Root 1 0 R ${trailer} >>\nstartxref\n${file.length}\n%%EOF\n`;
  return new Uint8Array(Buffer.from(file, "latin1"));
}

/** A page of PDF drawing operators. */
export const drawing = (operators) => deflateSync(operators);

export function lockedPdf() {
  const key = `<${"ab".repeat(32)}>`;
  const trailer = `/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${key} /U ${key} >>`;
  return pdf([["Secret"]], { trailer });
}

export function zip(files) {
  return writeZip(new Map(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)])));
}

/** Each is `[type, target]`, and gets the id r1, r2 and so on. */
export function relationships(...links) {
  const listed = links.map(([type, target], index) =>
    `<Relationship Id="r${index + 1}" Type="http://schemas.openxmlformats.org/relationships/${type}" ` +
    `Target="${target}"${target.startsWith("http") ? ' TargetMode="External"' : ""}/>`
  );
  return `<Relationships>${listed.join("")}</Relationships>`;
}

export function office(main, files) {
  return zip({ "_rels/.rels": relationships(["officeDocument", main]), ...files });
}

export const paragraph = (text, properties = "") =>
  `<w:p><w:pPr>${properties}</w:pPr><w:r><w:t>${text}</w:t></w:r></w:p>`;

export function docx(body, files = {}) {
  const document = `<?xml version="1.0"?><w:document><w:body>${body}</w:body></w:document>`;
  return office("word/document.xml", { "word/document.xml": document, ...files });
}

/** `sheets` has each sheet's rows as XML, by its name. */
export function xlsx(sheets, { strings = [], styles = "", properties = "" } = {}) {
  const names = Object.keys(sheets);
  const listed = names.map((name, index) => `<sheet name="${name}" r:id="r${index + 1}"/>`).join("");
  return office("xl/workbook.xml", {
    "xl/workbook.xml": `<workbook><workbookPr ${properties}/><sheets>${listed}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": relationships(
      ...names.map((_, index) => ["worksheet", `/xl/worksheets/${index}.xml`]),
      ["sharedStrings", "sharedStrings.xml"],
      ["styles", "styles.xml"],
    ),
    "xl/sharedStrings.xml": `<sst>${strings.map((item) => `<si>${item}</si>`).join("")}</sst>`,
    "xl/styles.xml": `<styleSheet>${styles}</styleSheet>`,
    ...Object.fromEntries(names.map((name, index) => [
      `xl/worksheets/${index}.xml`,
      `<worksheet><sheetData>${sheets[name]}</sheetData></worksheet>`,
    ])),
  });
}

export function openDocument(body, files = {}) {
  const content = `<office:document-content><office:body>${body}</office:body></office:document-content>`;
  return zip({ mimetype: "application/vnd.oasis.opendocument.text", "content.xml": content, ...files });
}

/** The chapters are stored in reverse, so that only the spine gives their order. */
export function epub(chapters, files = {}) {
  const items = chapters.map((_, index) => `<item id="c${index}" href="text/part%20${index}.xhtml"/>`).reverse();
  const spine = chapters.map((_, index) => `<itemref idref="c${index}"/>`);
  const pages = chapters.map((body, index) => [
    `book/text/part ${index}.xhtml`,
    `<html><head><title>Book</title><script src="a.js"/></head><body>${body}</body></html>`,
  ]);
  return zip({
    "META-INF/container.xml": '<container><rootfile full-path="book/book.opf"/></container>',
    "book/book.opf": `<package><manifest>${items.join("")}</manifest><spine>${spine.join("")}</spine></package>`,
    ...Object.fromEntries(pages.reverse()),
    ...files,
  });
}
