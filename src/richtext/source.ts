/** A note's stored content. */
export interface Source {
  /** `html` is a text note; `markdown` a code note whose text has headings; `text` any other code, Mermaid or JSON. */
  kind: "html" | "markdown" | "text";
  content: string;
}

/** Drops the BOM and turns CRLF into LF. */
export function cleanText(text: string): string {
  return text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
}

/** The line ending that new lines in this text should have. */
export function lineEndingOf(text: string): string {
  return text[text.indexOf("\n") - 1] === "\r" ? "\r\n" : "\n";
}
