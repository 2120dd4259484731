// Changes stored inline content or code, word by word, until it reads like the new one.
import { firstIndex } from "../../lib/binary_search.ts";
import { escapeHtml } from "../../lib/text.ts";
import { commonEnds, diff, diffWords, type Hunk, joinAcrossSpaces, splitWords } from "../diff.ts";
import { readHtmlText } from "../mapped_text.ts";
import { type Splice, spliceHtml } from "../splice.ts";
import { type Element, type Node, parseTree, textsIn } from "../tree.ts";
import { type Block, bytesOf, keysOf } from "../view/block.ts";
import type { Piece } from "../view/pieces.ts";
import { FLAG, isPastedSpan } from "../view/styling.ts";

export function mergeCode(old: Block, next: Block): string {
  const inner = { start: old.innerStart, end: old.innerEnd };
  if (old.code === "") return escapeHtml(next.code);
  const mapped = readHtmlText(
    old.html,
    textsIn(old.element!).filter(({ start, end }) => start >= inner.start && end <= inner.end),
    true,
  );
  const splices = diffWords(old.code, next.code).flatMap(({ start, end, text }) =>
    mapped.replace(start, end, escapeHtml(text))
  );
  return spliceHtml(old.html, splices, inner);
}

/** The pieces of a run, with text split into words. Pieces that `other` shares at either end stay whole. */
function wordsOf({ html, pieces }: Block, other: Block): Piece[] {
  const [head, tail] = commonEnds(keysOf(pieces), keysOf(other.pieces));
  return pieces.flatMap((piece, index) => {
    if (piece.type !== "text" || index < head || index >= pieces.length - tail) return piece;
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

/**
 * `piecesOf` lists the space in `<b>a </b>` after the end tag, so the order of words can differ from the stored order.
 * Widens the hunks until none begins or ends among words that are out of order.
 */
function widen(hunks: Hunk[], words: Piece[]): Hunk[] {
  const earliestFrom = new Array<number>(words.length + 1).fill(Infinity);
  for (let i = words.length - 1; i >= 0; i--) earliestFrom[i] = Math.min(words[i]!.start, earliestFrom[i + 1]!);
  let latestEnd = 0;
  const outOfOrder = words.map((word, i) => {
    const crossed = latestEnd > earliestFrom[i]!;
    latestEnd = Math.max(latestEnd, word.end);
    return crossed;
  });
  const widened: Hunk[] = [];
  for (const [index, hunk] of hunks.entries()) {
    const previous = widened.at(-1);
    while (hunk.from > (previous?.to ?? 0) && outOfOrder[hunk.from]) hunk.from--, hunk.newFrom--;
    while (hunk.to < (hunks[index + 1]?.from ?? Infinity) && outOfOrder[hunk.to]) hunk.to++, hunk.newTo++;
    if (previous?.to === hunk.from) Object.assign(previous, { to: hunk.to, newTo: hunk.newTo });
    else widened.push(hunk);
  }
  return widened;
}

const endTagOf = ({ form, element }: Piece) =>
  `${form === "math" ? "\\)" : form === "display" ? "\\]" : ""}</${element!.tag}>`;

/**
 * New tags could cross the pasted spans around their place, so those are closed before them and opened again. `tree` is
 * that of the run's own `html`.
 */
function outsidePastedSpans(html: string, tree: Element, offset: number, tags: string): string {
  let spans: Element[] = [];
  for (let inner: Node | undefined = tree; inner?.type === "element";) {
    if (offset < inner.innerStart || offset > inner.innerEnd) break;
    spans = isPastedSpan(inner) ? [...spans, inner] : [];
    const children: Node[] = inner.children;
    inner = children[firstIndex(children.length, (i) => children[i]!.end > offset)];
  }
  const reopened = spans.map(({ start, innerStart }) => html.slice(start, innerStart)).join("");
  return spans.map(({ tag }) => `</${tag}>`).reverse().join("") + tags + reopened;
}

export function mergeRuns(old: Block, next: Block): string {
  const words = wordsOf(old, next);
  const newWords = wordsOf(next, old);
  const hunks = joinAcrossSpaces(diff(keysOf(words), keysOf(newWords)), (i) => words[i]!.type === "space");
  const earliestStart = (pieces: Piece[]) => pieces.reduce((least, { start }) => Math.min(least, start), old.end);
  const bytes = bytesOf(old);
  const tree = bytes.includes(FLAG) ? parseTree(bytes) : undefined;
  const splices: Splice[] = [];
  // Whichever start tag is written, the old `<b>` or a new `<strong>`, decides the end tag.
  const openTags: Piece[] = [];
  let done = 0;
  let endOfKept = earliestStart(words);

  /** Passes over unchanged words, and corrects their end tags where needed. */
  const keepUntil = (index: number, beforeInsertion: boolean) => {
    for (; done < index; done++) {
      const word = words[done]!;
      endOfKept = Math.max(endOfKept, word.end);
      if (word.type === "open") openTags.push(word);
      if (word.type !== "close") continue;
      const opener = openTags.pop();
      // An end tag that the source leaves out is needed once new text follows it.
      const isNeeded = word.start === word.end && done + 1 === index && beforeInsertion;
      if (opener && (opener.element !== word.element || isNeeded)) splices.push({ ...word, text: endTagOf(opener) });
    }
  };

  for (const { from, to, newFrom, newTo } of widen(hunks, words)) {
    keepUntil(from, newFrom < newTo);
    let text = "";
    for (const word of newWords.slice(newFrom, newTo)) {
      if (word.type === "open") openTags.push(word);
      text += word.type === "close" ? endTagOf(openTags.pop()!) : next.html.slice(word.start, word.end);
    }
    const removed = words.slice(from, to);
    const start = removed.length > 0 ? earliestStart(removed) : endOfKept;
    const hasTags = newWords.slice(newFrom, newTo).some(({ type }) => type === "open" || type === "close");
    splices.push({
      start,
      end: start,
      text: hasTags && tree ? outsidePastedSpans(bytes, tree, start - old.start, text) : text,
    });
    for (const range of removed.flatMap((word) => [word, ...word.absorbed ?? []])) splices.push({ ...range, text: "" });
    done = to;
  }
  keepUntil(words.length, false);
  return spliceHtml(old.html, splices, old);
}
