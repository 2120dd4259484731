// Changes stored inline content or code, word by word, until it reads like the new one.
import { escapeHtml } from "../../lib/html.ts";
import { diff, diffWords, type Hunk, joinAcrossSpaces, splitWords } from "../diff.ts";
import { readHtmlText } from "../mapped_text.ts";
import { type Splice, spliceHtml } from "../splice.ts";
import type { Block } from "../view/block.ts";
import type { Piece } from "../view/pieces.ts";

export function mergeCode(old: Block, next: Block): string {
  const inner = { start: old.innerStart, end: old.innerEnd };
  if (old.code === "") return escapeHtml(next.code);
  const mapped = readHtmlText(old.html, [inner], true);
  const splices = diffWords(old.code, next.code).flatMap(({ start, end, text }) =>
    mapped.replace(start, end, escapeHtml(text))
  );
  return spliceHtml(old.html, splices, inner);
}

/** Splits the texts that `other` does not share at either end into words. */
function wordsOf({ html, pieces }: Block, other: Block): Piece[] {
  let [first, last] = [0, 0];
  const shared = Math.min(pieces.length, other.pieces.length);
  while (first < shared && pieces[first]!.key === other.pieces[first]!.key) first++;
  while (first + last < shared && pieces.at(-1 - last)!.key === other.pieces.at(-1 - last)!.key) last++;
  return pieces.flatMap((piece, index) => {
    if (piece.type !== "text" || index < first || index >= pieces.length - last) return piece;
    const mapped = readHtmlText(html, [piece], true);
    const literal = mapped.text.length === piece.end - piece.start;
    let at = 0;
    return splitWords(mapped.text.replace(/[\t\n\f\r]/g, " ")).map((word): Piece => {
      const { start, end } = literal
        ? { start: piece.start + at, end: piece.start + at + word.length }
        : mapped.ranges(at, at + word.length)[0]!;
      at += word.length;
      return word[0] === " " ? { type: "space", key: " ", start, end } : { type: "text", key: word, start, end };
    });
  });
}

/** A space may be listed on the other side of a tag than it is stored. No change may begin or end between the two. */
function widen(hunks: Hunk[], words: Piece[]): Hunk[] {
  const earliest = new Array<number>(words.length + 1).fill(Infinity);
  for (let i = words.length - 1; i >= 0; i--) earliest[i] = Math.min(words[i]!.start, earliest[i + 1]!);
  let latest = 0;
  const tangled = words.map((word, i) => {
    const crossed = latest > earliest[i]!;
    latest = Math.max(latest, word.end);
    return crossed;
  });
  const widened: Hunk[] = [];
  for (const hunk of hunks) {
    let previous = widened.at(-1);
    if (previous) { while (previous.to < hunk.from && tangled[previous.to]) previous.to++, previous.newTo++; }
    while (hunk.from > (previous?.to ?? 0) && tangled[hunk.from]) hunk.from--, hunk.newFrom--;
    if (previous?.to === hunk.from) Object.assign(previous, { to: hunk.to, newTo: hunk.newTo });
    else widened.push(previous = hunk);
  }
  const last = widened.at(-1);
  if (last) { while (tangled[last.to]) last.to++, last.newTo++; }
  return widened;
}

export function mergeRuns(old: Block, next: Block): string {
  const words = wordsOf(old, next);
  const newWords = wordsOf(next, old);
  const keys = (list: Piece[]) => list.map(({ key }) => key);
  const hunks = widen(joinAcrossSpaces(diff(keys(words), keys(newWords)), (i) => words[i]!.type === "space"), words);
  const splices: Splice[] = [];
  // Whichever start tag is written, the old `<b>` or a new `<strong>`, decides the end tag.
  const opened: Piece[] = [];
  const endTag = ({ form, element }: Piece) =>
    `${form === "math" ? "\\)" : form === "display" ? "\\]" : ""}</${element!.tag}>`;
  let [kept, position] = [0, words.reduce((least, { start }) => Math.min(least, start), old.end)];
  for (const { from, to, newFrom, newTo } of [...hunks, { from: words.length, to: 0, newFrom: 0, newTo: 0 }]) {
    for (; kept < from; kept++) {
      const word = words[kept]!;
      position = Math.max(position, word.end);
      if (word.type === "open") opened.push(word);
      const opener = word.type === "close" ? opened.pop()! : undefined;
      const followed = word.start === word.end && kept + 1 === from && newFrom < newTo;
      if (opener && (opener.element !== word.element || followed)) splices.push({ ...word, text: endTag(opener) });
    }
    let text = "";
    for (const word of newWords.slice(newFrom, newTo)) {
      if (word.type === "open") opened.push(word);
      text += word.type === "close" ? endTag(opened.pop()!) : next.html.slice(word.start, word.end);
    }
    const removed = words.slice(from, to).flatMap((word) => [word, ...word.absorbed ?? []]);
    const start = from < to
      ? words.slice(from, to).reduce((least, word) => Math.min(least, word.start), old.end)
      : position;
    splices.push({ start, end: start, text });
    for (const { start, end } of removed) splices.push({ start, end, text: "" });
    kept = to;
  }
  return spliceHtml(old.html, splices, old);
}
