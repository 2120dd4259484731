export function splitBom(text: string): { bom: string; body: string } {
  const bom = text.startsWith("\ufeff") ? "\ufeff" : "";
  return { bom, body: text.slice(bom.length) };
}

/** `addition` with the line ending that most lines of `page` have. As it is, when the page has only one line. */
export function withEndingsOf(page: string, addition: string): string {
  const lines = page.split("\n").length - 1;
  if (lines === 0) return addition;
  const crlf = page.split("\r\n").length - 1;
  return addition.replace(/\r?\n/g, crlf * 2 > lines ? "\r\n" : "\n");
}
