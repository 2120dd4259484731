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

/** Where `find` occurs in `text`, whichever line endings either has. */
export function occurrences(text: string, find: string, { overlapping }: { overlapping: boolean }): [number, number][] {
  const plain = text.replaceAll("\r\n", "\n");
  const wanted = find.replaceAll("\r\n", "\n");
  const cursor = (): (target: number) => number => {
    let stored = 0;
    let at = 0;
    return (target) => {
      for (; at < target; at++) stored += text.startsWith("\r\n", stored) ? 2 : 1;
      return stored;
    };
  };
  const [startOf, endOf] = [cursor(), cursor()];
  const found: [number, number][] = [];
  for (let at = plain.indexOf(wanted); at >= 0;) {
    found.push([startOf(at), endOf(at + wanted.length)]);
    // One overlap is enough to make a match ambiguous, and counting them all could take quadratic time.
    at = plain.indexOf(wanted, at + (overlapping && found.length === 1 ? 1 : wanted.length));
  }
  return found;
}
