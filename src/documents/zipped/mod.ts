import { UserError } from "../../lib/errors.ts";
import { type Extracted, Output } from "../output.ts";
import { Archive, DAMAGED, relationshipsOf, targetsOf } from "./archive.ts";
import { readDocx } from "./docx.ts";
import { readEpub } from "./epub.ts";
import { Flow } from "./flow.ts";
import { readOpenDocument } from "./open_document.ts";
import { readPptx } from "./pptx.ts";
import { readXlsx } from "./xlsx.ts";

/** By the name of an Office file's main part. Word for the web calls its own document2.xml. */
const OFFICE_READERS = new Map(Object.entries({ document: readDocx, presentation: readPptx, workbook: readXlsx }));

function readerOf(archive: Archive): ((flow: Flow) => void) | undefined {
  const [main = ""] = targetsOf(relationshipsOf(archive, ""), "officeDocument");
  const readOffice = !main.startsWith("visio/") &&
    OFFICE_READERS.get(/([a-z]+)\d*\.xml$/.exec(main.toLowerCase().slice(-100))?.[1] ?? "");
  if (readOffice) return (flow) => readOffice(archive, main, flow);
  if (archive.has("META-INF/container.xml")) return (flow) => readEpub(archive, flow);
  if (archive.has("encrypted-package")) throw new UserError("the file is locked with a password");
  if (archive.has("content.xml") && archive.has("mimetype")) return (flow) => readOpenDocument(archive, flow);
}

/** The text of an Office file, an OpenDocument file or an EPUB. Undefined for any other zip. */
export function readZipped(bytes: Uint8Array): Extracted | undefined {
  try {
    const read = readerOf(new Archive(bytes));
    if (!read) return undefined;
    const extracted = Output.collect("zipped", (output) => {
      const flow = new Flow(output);
      read(flow);
      flow.endParagraph();
    });
    // An empty slide or sheet is worth knowing of. Empty footnotes are not.
    return {
      ...extracted,
      parts: extracted.parts.filter(({ mark, text }) => text || /^s(lide|heet) /.test(mark ?? "")),
    };
  } catch (error) {
    throw error instanceof UserError ? error : new UserError(DAMAGED);
  }
}
