import { UserError } from "../../lib/errors.ts";
import { type Archive, DAMAGED, resolvePath } from "./archive.ts";
import type { Flow } from "./flow.ts";

const SKIPPED = ["head", "script", "style", "rt", "rp", "annotation"];
const BLOCK = /^(p|div|h[1-6]|li|d[td]|pre|blockquote|section|article|aside|header|footer|figcaption|caption|hr|body)$/;

function readChapter(archive: Archive, path: string, flow: Flow): void {
  /** For each open list the number of its next item, or undefined where it has bullets. */
  const lists: (number | undefined)[] = [];
  const spans: number[] = [];
  let preDepth = 0;
  let isRaised = false;
  let endsInSpace = false;
  archive.read(path, {
    skip: SKIPPED,
    open(name, { alt, start, colspan }): void {
      if (BLOCK.test(name)) flow.endParagraph({ keepPrefix: true });
      if (/^h[1-6]$/.test(name)) flow.heading(Number(name[1]));
      else if (name === "ul" || name === "ol") lists.push(name === "ol" ? Number(start) || 1 : undefined);
      else if (name === "li") {
        const number = lists.at(-1);
        if (number !== undefined) lists[lists.length - 1] = number + 1;
        flow.listItem(lists.length - 1, number === undefined ? "-" : `${number}.`);
      } else if (name === "pre") preDepth++;
      else if (name === "sup") isRaised = true;
      else if (name === "br") flow.text("\n");
      else if (name === "img" && alt) flow.text(`[picture: ${alt}]`);
      else if (name === "table") flow.openTable();
      else if (name === "td" || name === "th") spans.push(Number(colspan));
    },
    text(raw): void {
      const text = preDepth > 0 ? raw : raw.replace(/[ \t\r\n]+/g, " ");
      flow.text(preDepth === 0 && endsInSpace ? text.replace(/^ /, "") : text, isRaised);
      endsInSpace = text.endsWith(" ");
    },
    close(name): void {
      if (BLOCK.test(name)) flow.endParagraph();
      if (name === "ul" || name === "ol") lists.pop();
      else if (name === "pre") preDepth--;
      else if (name === "sup") isRaised = false;
      else if (name === "td" || name === "th") flow.endCell({ span: spans.pop() });
      else if (name === "tr") flow.endRow();
      else if (name === "table") flow.closeTable();
    },
  }, { isHtml: true });
}

export function readEpub(archive: Archive, flow: Flow): void {
  const main = archive.list("META-INF/container.xml", "rootfile")[0]?.["full-path"];
  if (!main || !archive.has(main)) throw new UserError(DAMAGED);
  const files = new Map(archive.list(main, "item").map(({ id, href = "" }) => [id, href]));
  const chapters = archive.list(main, "itemref").flatMap(({ idref }) => files.get(idref) ?? [])
    .map((href) => resolvePath(main, href));
  // Books without DRM list files here too: their fonts.
  const encrypted = new Set(
    archive.list("META-INF/encryption.xml", "CipherReference").map(({ URI = "" }) => resolvePath("", URI)),
  );
  if (chapters.some((path) => encrypted.has(path))) throw new UserError("the book is locked with DRM");
  chapters.forEach((path, index) => {
    flow.startPart(`chapter ${index + 1}`);
    readChapter(archive, path, flow);
  });
}
