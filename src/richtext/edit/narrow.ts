// Speeds up a small edit in a giant note, list or table: the edit is made in a copy without the distant blocks.
import { commonEnds } from "../diff.ts";
import { type Splice, spliceText } from "../splice.ts";
import type { Block } from "../view/block.ts";
import { ParsedNote } from "../view/note.ts";

/** Blocks that stay on each side of the change. */
const MARGIN = 2;
/** Fewer than this are not worth leaving out. */
const MIN_CUT = 50;

/** The blocks after `previous`, up to and including `last`. */
interface Cut {
  previous: Block;
  last: Block;
  next: Block;
}

/** Whether a cut may begin or end here: the block reads the same whichever such block is its neighbour. */
const canAdjoin = ({ kind, element }: Block) =>
  kind === "item" || kind === "row" || ((kind === "paragraph" || kind === "heading") && !element!.unclosed);

function cutsIn({ children }: Block, isFar: (block: Block) => boolean, cuts: Cut[]): Cut[] {
  // The footnote list always stays in the copy, since new footnotes are added to it.
  const canLeaveOut = (index: number) =>
    index < children.length - 1 && children[index]!.kind !== "footnotes" &&
    children.slice(Math.max(0, index - MARGIN), index + MARGIN + 1).every(isFar);
  for (let index = 0, scanned = 0; index < children.length; index++) {
    const previous = children[index]!;
    if (previous.kind !== "row") cutsIn(previous, isFar, cuts);
    if (index < scanned || !canAdjoin(previous)) continue;
    scanned = index + 1;
    while (canLeaveOut(scanned)) scanned++;
    let next = Math.min(scanned, children.length - 1);
    while (!canAdjoin(children[next]!)) next--;
    if (next - index <= MIN_CUT) continue;
    cuts.push({ previous, last: children[next - 1]!, next: children[next]! });
    index = next - 1;
  }
  return cuts;
}

/** Returns the HTML of `note` once it reads as `markdown`. */
type ApplyMarkdown = (note: ParsedNote, markdown: string) => string;

/**
 * Runs `change` on the shortened copy and returns the whole note. Returns undefined if nothing is worth cutting, or if
 * the result differs near a cut.
 */
export function changeNarrowed(note: ParsedNote, markdown: string, change: ApplyMarkdown): string | undefined {
  const { view, html } = note;
  const [start, tail] = commonEnds(view, markdown);
  const cuts = cutsIn(note.root, ({ from, to }) => to < start || from > view.length - tail, []);
  if (cuts.length === 0) return;

  const inMarkdown = ({ previous, last }: Cut): Splice => {
    const shift = last.to < start ? 0 : markdown.length - view.length;
    return { start: previous.to + shift, end: last.to + shift, text: "" };
  };
  const inHtml = ({ previous, last }: Cut): Splice => ({ start: previous.end, end: last.end, text: "" });
  const short = spliceText(html, cuts.map(inHtml));
  const result = change(new ParsedNote(short), spliceText(markdown, cuts.map(inMarkdown)));

  // Everything up to the last cut before the change, and from the first cut after it, must have stayed as it was.
  const [before, after] = [cuts.filter(({ last }) => last.to < start), cuts.filter(({ last }) => last.to >= start)];
  const lengthOf = (some: Cut[]) => some.reduce((sum, { previous, last }) => sum + last.end - previous.end, 0);
  const [headEnd, tailStart] = [before.at(-1)?.next.innerStart ?? 0, after[0]?.previous.start ?? html.length];
  const head = short.slice(0, headEnd - lengthOf(before));
  const rest = short.slice(tailStart - lengthOf(before));
  if (head.length + rest.length > result.length || !result.startsWith(head) || !result.endsWith(rest)) return;
  return html.slice(0, headEnd) + result.slice(head.length, result.length - rest.length) + html.slice(tailStart);
}
