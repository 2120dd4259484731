// Text documents, spreadsheets and presentations of LibreOffice: odt, ods and odp.
import { UserError } from "../../lib/errors.ts";
import { type Archive, type Attributes, prefixed } from "./archive.ts";
import type { Flow } from "./flow.ts";

const SKIPPED = ["automatic-styles", "tracked-changes", "note-citation", "ruby-text", "page-number", "forms"];
/** Shown in brackets, where they stand in the text. */
const ASIDES = new Map(Object.entries({ note: "footnote", annotation: "comment" }));

export function readOpenDocument(archive: Archive, flow: Flow): void {
  if (archive.list("META-INF/manifest.xml", "encryption-data").length > 0) {
    throw new UserError("the file is locked with a password");
  }
  let [body, slides, listDepth, paragraphDepth, asideDepth] = ["", 0, 0, 0, 0];
  /** The attributes of the open rows, cells and links. */
  const opened: Attributes[] = [];
  const count = (attributes: Attributes, name: string): number => Number(prefixed(attributes, name) ?? 1);
  const addressOf = (link: Attributes): string | undefined => prefixed(link, "href")?.match(/^\w+:.*/)?.[0];

  // A date is shown in ISO form, since 1/2/24 is ambiguous.
  const dateOf = (cell: Attributes = {}): string | undefined => prefixed(cell, "date-value");

  function open(name: string, attributes: Attributes): void {
    if (!body && ["text", "spreadsheet", "presentation", "drawing"].includes(name)) body = name;
    if (["table-row", "table-cell", "covered-table-cell", "a"].includes(name)) opened.push(attributes);
    if (name === "p" || name === "h") paragraphDepth++;
    if (["p", "creator", "date"].includes(name) && asideDepth > 0) flow.text(" ");
    if (ASIDES.has(name)) {
      asideDepth++;
      flow.text(` [${ASIDES.get(name)}:`);
    } else if (name === "s") flow.text(" ".repeat(Math.max(1, Math.min(100, count(attributes, "c") || 1))));
    else if (name === "tab") flow.text("\t");
    else if (name === "line-break") flow.text("\n");
    else if (name === "a" && addressOf(attributes)) flow.text("[");
    else if (asideDepth > 0) return;
    else if (name === "h") flow.heading(count(attributes, "outline-level"));
    else if (name === "list") listDepth++;
    else if (name === "list-item") flow.listItem(listDepth - 1);
    else if (name === "page") flow.startPart(`${body === "drawing" ? "page" : "slide"} ${++slides}`);
    else if (name === "notes") flow.label("Speaker notes: ");
    else if (name === "table") {
      if (body === "spreadsheet" && opened.length === 0) flow.startPart(`sheet ${prefixed(attributes, "name")}`);
      flow.openTable();
    }
  }

  function close(name: string): void {
    if (name === "p" || name === "h") {
      paragraphDepth--;
      if (asideDepth === 0) flow.endParagraph();
    } else if (ASIDES.has(name)) {
      asideDepth--;
      flow.text("]");
    } else if (name === "creator") flow.text(":");
    else if (name === "a") {
      const address = addressOf(opened.pop()!);
      if (address) flow.text(`](${address})`);
    } else if (name === "table-row" || name.endsWith("table-cell")) {
      const attributes = opened.pop() ?? {};
      if (asideDepth > 0) return;
      if (name === "table-row") flow.endRow(count(attributes, "number-rows-repeated"));
      else {
        flow.text(dateOf(attributes)?.replace("T", " ") ?? "");
        flow.endCell({ repeat: count(attributes, "number-columns-repeated") });
      }
    } else if (asideDepth > 0) return;
    else if (name === "list") listDepth--;
    else if (name === "table") flow.closeTable();
  }

  flow.startPart();
  const text = (text: string): void => {
    if (asideDepth > 0 || (paragraphDepth > 0 && !dateOf(opened.at(-1)))) flow.text(text.replace(/\s+/g, " "));
  };
  archive.read("content.xml", { skip: SKIPPED, open, close, text });
}
