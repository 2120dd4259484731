// Takes one edit back out of a text that has been edited again since: a three-way merge, by blocks and then by words.
import { diff, type Hunk, splitWords } from "./diff.ts";
import { BLOCK_TAGS, VOID_TAGS } from "./syntax.ts";

export interface Versions {
  before: string;
  after: string;
  current: string;
}

/** `overlap` is the passage, as it is now, that both edits have changed. */
export type Reverted = { content: string } | { overlap: string };

interface Syntax {
  /** From coarse to fine. Each cuts a text into units that join to that text again. */
  splitters: ((text: string) => string[])[];
  /** Units with the same key count as the same. */
  keyOf(unit: string): string;
}

const TAG = /<(\/?)([a-z][^\s/>]*)(?:[^>"']|"[^"]*"|'[^']*')*>/gi;

/** Cuts in front of each opening block tag and behind each closing one. White space joins the block in front of it. */
function splitBlocks(html: string): string[] {
  const cuts = [0];
  for (const { 0: tag, 1: closing, 2: name, index } of html.matchAll(TAG)) {
    if (!BLOCK_TAGS.has(name!.toLowerCase())) continue;
    const cut = closing ? index + tag.length : index;
    if (html.slice(cuts.at(-1), cut).trim() !== "") cuts.push(cut);
    else if (cuts.length > 1) cuts[cuts.length - 1] = cut;
  }
  return cuts.map((cut, at) => html.slice(cut, cuts[at + 1])).filter(Boolean);
}

const HTML: Syntax = {
  splitters: [
    splitBlocks,
    (html) => html.split(/(<[^<>]*>|&#?\w+;)/).flatMap((part, at) => at % 2 ? [part] : splitWords(part)),
  ],
  // Whenever the editor saves, it gives list items ids, images sizes and so on. That is nobody's edit.
  keyOf: (unit) =>
    unit
      .replace(/ (?:data-list-item-id|data-trilium-block-id|spellcheck)="[^"]*"| class="trilium-collapsible"/g, "")
      .replace(/<img [^<>]*>/g, (tag) => tag.replace(/ (?:width|height)="\d*"| style="aspect-ratio:[^";]*;?"/g, ""))
      .replaceAll("&nbsp;", " ").replace(/(?<=>)\s*\n\s*$/, ""),
};

const PLAIN: Syntax = {
  splitters: [(text) => text.match(/\r?\n|[^\r\n]+|\r/g) ?? [], splitWords],
  keyOf: (unit) => unit,
};

/** A range of `after`, with the hunks of each side that lie in it. */
interface Region {
  from: number;
  to: number;
  ours: Hunk[];
  theirs: Hunk[];
}

/** Groups the hunks that overlap. Hunks that only touch stay apart, so that two appends in a row can be told apart. */
function regionsOf(ours: Hunk[], theirs: Hunk[]): Region[] {
  const regions: Region[] = [];
  for (const hunk of [...ours, ...theirs].sort((a, b) => a.from - b.from || a.to - b.to)) {
    const last = regions.at(-1);
    const isSameSpot = last?.from === hunk.from && last.to === hunk.to;
    if (!last || (hunk.from >= last.to && !isSameSpot)) regions.push({ ...hunk, ours: [], theirs: [] });
    const region = regions.at(-1)!;
    region.to = Math.max(region.to, hunk.to);
    (ours.includes(hunk) ? region.ours : region.theirs).push(hunk);
  }
  return regions;
}

const growthOf = (hunks: Hunk[]): number =>
  hunks.reduce((sum, { from, to, newFrom, newTo }) => sum + (newTo - newFrom) - (to - from), 0);

function merge({ before, after, current }: Versions, syntax: Syntax, level: number): Reverted {
  const [base, restored, kept] = [after, before, current].map(syntax.splitters[level]!) as [
    string[],
    string[],
    string[],
  ];
  const keys = (units: string[]): string[] => units.map(syntax.keyOf);
  const regions = regionsOf(diff(keys(base), keys(restored)), diff(keys(base), keys(kept)));
  let content = "";
  // How far each side's positions are ahead of those in `base`, and how much of `kept` has been copied.
  let [ourShift, theirShift, copied] = [0, 0, 0];
  for (const { from, to, ours, theirs } of regions) {
    const ourUnits = restored.slice(from + ourShift, to + (ourShift += growthOf(ours)));
    const [start, end] = [from + theirShift, to + (theirShift += growthOf(theirs))];
    if (ours.length === 0) continue;
    const versions = {
      before: ourUnits.join(""),
      after: base.slice(from, to).join(""),
      current: kept.slice(start, end).join(""),
    };
    let merged: Reverted;
    if (theirs.length === 0) merged = { content: versions.before };
    else if (keys(ourUnits).join("") === keys(kept.slice(start, end)).join("")) merged = { content: versions.current };
    else if (from === to) merged = { content: versions.before + versions.current };
    else if (level + 1 < syntax.splitters.length) merged = merge(versions, syntax, level + 1);
    else merged = { overlap: "" };
    if ("overlap" in merged) return { overlap: versions.current.trim() ? versions.current : versions.after };
    content += kept.slice(copied, start).join("") + merged.content;
    copied = end;
  }
  return { content: content + kept.slice(copied).join("") };
}

/** How many tags are closed out of turn, or never. */
function strayTags(html: string): number {
  const open: string[] = [];
  let stray = 0;
  for (const [, closing, written] of html.matchAll(TAG)) {
    const name = written!.toLowerCase();
    if (VOID_TAGS.has(name)) continue;
    if (!closing) open.push(name);
    else if (open.at(-1) === name) open.pop();
    else stray++;
  }
  return stray + open.length;
}

/** `current` without the edit that turned `before` into `after`. Every other byte of `current` stays. */
export function revertEdit(versions: Versions, kind: "html" | "text"): Reverted {
  const { before, after, current } = versions;
  if (current === after) return { content: before };
  const reverted = merge(versions, kind === "html" ? HTML : PLAIN, 0);
  if (kind === "text" || "overlap" in reverted) return reverted;
  // Two edits that are apart can still tear an element, such as bold text across a paragraph that was split since.
  const isTorn = strayTags(reverted.content) > Math.max(strayTags(before), strayTags(current));
  if (!isTorn) return reverted;
  const [blocks, { from }] = [splitBlocks(current), diff(splitBlocks(current), splitBlocks(reverted.content))[0]!];
  return { overlap: blocks[from] ?? "" };
}
