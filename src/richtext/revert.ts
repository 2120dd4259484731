// Takes one edit back out of a text that has been edited again since: a three-way merge, by blocks and then by words.
import { diff, type Hunk, splitWords } from "./diff.ts";
import { normalForm } from "./normal_form.ts";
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
  /** Units with the same key count as the same in our edit. */
  ourKeyOf(unit: string): string;
  /** The same for the later edit, which may have passed through the editor. */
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

const withoutIds = (unit: string): string =>
  unit.replace(/ (?:data-list-item-id|data-trilium-block-id|spellcheck)="[^"]*"| class="trilium-collapsible"/g, "")
    .replace(/(?<=>)\s*\n\s*$/, "");

const HTML: Syntax = {
  splitters: [
    splitBlocks,
    (html) => html.split(/(<[^<>]*>|&#?\w+;)/).flatMap((part, at) => at % 2 ? [part] : splitWords(part)),
  ],
  ourKeyOf: withoutIds,
  // Whenever the editor saves, it gives list items ids, images sizes and so on. That is nobody's edit.
  keyOf: (unit) =>
    withoutIds(unit)
      .replace(/<img [^<>]*>/g, (tag) => tag.replace(/ (?:width|height)="\d*"| style="aspect-ratio:[^";]*;?"/g, ""))
      .replaceAll("&nbsp;", " "),
};

const PLAIN: Syntax = {
  splitters: [(text) => text.match(/\r?\n|[^\r\n]+|\r/g) ?? [], splitWords],
  ourKeyOf: (unit) => unit,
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

/**
 * What stays where the later edit only put whole blocks between blocks that we added: those, and the lists around them.
 * Returns undefined if it did anything else, or wrote inside another element of ours, such as a table.
 */
function insertedBlocks({ from, to, theirs }: Region, base: string[], kept: string[]): string | undefined {
  if (theirs.some((hunk) => hunk.from !== hunk.to)) return undefined;
  const cuts = [from, ...theirs.map((hunk) => hunk.from), to];
  const frames = cuts.slice(1).map((cut, at) => strayTags(base.slice(cuts[at], cut).join("")));
  if (!frames.flat().every((tag) => /^<\/?[uo]l\b/i.test(tag))) return undefined;
  const blocks = theirs.map(({ newFrom, newTo }) => kept.slice(newFrom, newTo).join(""));
  return frames.map((tags, at) => tags.join("") + (blocks[at] ?? "")).join("");
}

/** Whether whole elements differ only in how the editor has saved them. */
function isOnlyRespelt({ after, current }: Versions): boolean {
  return [after, current].every((html) => strayTags(html).length === 0) && normalForm(after) === normalForm(current);
}

/** A word, or a tag that stands for a picture, a link or an included note. */
const WORD = /^[\p{L}\p{N}]|^<.* (?:src|href|data-note-id)=/u;

function wordsOf(text: string, { splitters, keyOf }: Syntax): string[] {
  return splitters.at(-1)!(text).map(keyOf).filter((unit) => WORD.test(unit));
}

const hasMostOf = (words: Set<string>, wanted: Set<string>): boolean =>
  words.intersection(wanted).size > wanted.size / 2;

/** For a spot where we removed a passage and the later edit wrote one. That may be the same, which must not double. */
function putBack({ before, current }: Versions, syntax: Syntax): Reverted {
  const [removed, written] = [wordsOf(before, syntax), wordsOf(current, syntax)];
  if (!hasMostOf(new Set(written), new Set(removed))) return { content: before + current };
  return ` ${written.join(" ")} `.includes(` ${removed.join(" ")} `) ? { content: current } : { overlap: current };
}

/** Adds to `gone` the passages in which the later edit has taken ours back already. */
function merge({ before, after, current }: Versions, syntax: Syntax, level: number, gone: Versions[]): Reverted {
  const [base, restored, kept] = [after, before, current].map(syntax.splitters[level]!) as [
    string[],
    string[],
    string[],
  ];
  const keys = (units: string[]): string[] => units.map(syntax.keyOf);
  const ourHunks = diff(base.map(syntax.ourKeyOf), restored.map(syntax.ourKeyOf));
  const regions = regionsOf(ourHunks, diff(keys(base), keys(kept)));
  let content = "";
  // How far each side's positions are ahead of those in `base`, and how much of `kept` has been copied.
  let [ourShift, theirShift, copied] = [0, 0, 0];
  for (const region of regions) {
    const { from, to, ours, theirs } = region;
    const ourUnits = restored.slice(from + ourShift, to + (ourShift += growthOf(ours)));
    const [start, end] = [from + theirShift, to + (theirShift += growthOf(theirs))];
    if (ours.length === 0) continue;
    const versions = {
      before: ourUnits.join(""),
      after: base.slice(from, to).join(""),
      current: kept.slice(start, end).join(""),
    };
    const isAddedHtml = syntax === HTML && ourUnits.length === 0 && theirs.length > 0;
    const inserted = isAddedHtml && level === 0 ? insertedBlocks(region, base, kept) : undefined;
    let merged: Reverted;
    if (theirs.length === 0) merged = { content: versions.before };
    else if (keys(ourUnits).join("") === keys(kept.slice(start, end)).join("")) {
      merged = { content: versions.current };
      gone.push(versions);
    } else if (from === to) merged = putBack(versions, syntax);
    else if (inserted !== undefined) merged = { content: inserted };
    else if (isAddedHtml && isOnlyRespelt(versions)) merged = { content: "" };
    else if (level + 1 < syntax.splitters.length) merged = merge(versions, syntax, level + 1, gone);
    else merged = { overlap: "" };
    if ("overlap" in merged) return { overlap: versions.current.trim() ? versions.current : versions.after };
    content += kept.slice(copied, start).join("") + merged.content;
    copied = end;
  }
  return { content: content + kept.slice(copied).join("") };
}

/** The tags that are closed out of turn, and then those that never are. */
function strayTags(html: string): string[] {
  const open: { name: string; tag: string }[] = [];
  const stray: string[] = [];
  for (const [tag, closing, written] of html.matchAll(TAG)) {
    const name = written!.toLowerCase();
    if (VOID_TAGS.has(name)) continue;
    if (!closing) open.push({ name, tag });
    else if (open.at(-1)?.name === name) open.pop();
    else stray.push(tag);
  }
  return [...stray, ...open.map(({ tag }) => tag)];
}

const EMPTY_CONTAINER = /<(ul|ol|blockquote|figure)\b[^<>]*><\/\1>/g;

/**
 * To a diff, a passage that was moved looks deleted. This finds the block of `content` that has gained most of the words
 * which we had added to one block of `gone`.
 */
function findMoved(gone: Versions[], before: string, content: string, syntax: Syntax): string | undefined {
  if (gone.length === 0) return undefined;
  const blocksOf = syntax.splitters[0]!;
  const gainedSince = (earlier: string, later: string): Set<string> => {
    const counts = new Map<string, number>();
    for (const word of wordsOf(later, syntax)) counts.set(word, (counts.get(word) ?? 0) + 1);
    for (const word of wordsOf(earlier, syntax)) counts.set(word, (counts.get(word) ?? 0) - 1);
    return new Set(counts.keys().filter((word) => counts.get(word)! > 0));
  };
  const gained = gainedSince(before, content);
  const blocks = blocksOf(content).map((block) => ({
    block,
    words: gained.intersection(new Set(wordsOf(block, syntax))),
  }))
    .filter(({ words }) => words.size > 0);
  for (const passage of gone) {
    const added = gainedSince(passage.before, passage.after);
    for (const block of blocksOf(passage.after)) {
      const ours = added.intersection(new Set(wordsOf(block, syntax)));
      const moved = blocks.find(({ words }) => hasMostOf(words, ours));
      if (moved) return moved.block;
    }
  }
}

/** An editor saves a text with one kind of line end throughout. That is nobody's edit, so the other versions follow it. */
function withCurrentLineEnds(versions: Versions): Versions {
  const { before, after, current } = versions;
  const [end, other] = new Set(current.match(/\r?\n/g));
  if (!end || other || (after.match(/\r?\n/g) ?? []).every((each) => each === end)) return versions;
  return { before: before.replace(/\r?\n/g, end), after: after.replace(/\r?\n/g, end), current };
}

/** `current` without the edit that turned `before` into `after`. Every other byte of `current` stays. */
export function revertEdit(versions: Versions, kind: "html" | "text"): Reverted {
  const { before, after, current } = versions;
  if (current === after) return { content: before };
  const syntax = kind === "html" ? HTML : PLAIN;
  const gone: Versions[] = [];
  const reverted = merge(kind === "html" ? versions : withCurrentLineEnds(versions), syntax, 0, gone);
  if ("overlap" in reverted) return reverted;
  const moved = findMoved(gone, before, reverted.content, syntax);
  if (moved !== undefined) return { overlap: moved };
  if (kind === "text") return reverted;
  // Two edits that are apart can still tear an element, such as bold text across a paragraph that was split since.
  const isTorn = strayTags(reverted.content).length > Math.max(strayTags(before).length, strayTags(current).length);
  // A list or quote that someone has put around our blocks alone goes with them.
  const unlessKnown = (empty: string): string => current.includes(empty) || before.includes(empty) ? empty : "";
  if (!isTorn) return { content: reverted.content.replace(EMPTY_CONTAINER, unlessKnown) };
  const [blocks, { from }] = [splitBlocks(current), diff(splitBlocks(current), splitBlocks(reverted.content))[0]!];
  return { overlap: blocks[from] ?? "" };
}
