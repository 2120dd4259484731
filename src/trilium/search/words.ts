// What a search for words needs when the index is off, and Trilium answers it.
import { NotFoundError } from "../../lib/errors.ts";
import * as access from "../access/mod.ts";
import type { Attribute, Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { hasText, isFile } from "./index/entry.ts";
import { OutdatedError, readContent } from "./index/reading.ts";

/** With `fastSearch`, content does not count. */
type WordSearch = { words: string[]; fastSearch?: boolean };

const folded = (text: string): string =>
  text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().replace(/\s+/g, " ");

/** The words of a visible note's content. */
export async function textOf(call: TriliumCall, note: Note): Promise<string> {
  try {
    return hasText(note) && !isFile(note) ? (await readContent(call, note))?.text ?? "" : "";
  } catch (error) {
    if (error instanceof OutdatedError || error instanceof NotFoundError) return "";
    throw error;
  }
}

function metadataOf({ noteId, title }: Note, attributes: Attribute[]): string {
  return folded([noteId, title, ...attributes.flatMap(({ name, value }) => [name, value])].join(" "));
}

/**
 * Keeps the hits that themselves hold every word. Trilium also counts a word that is only in an ancestor's title or in an
 * inherited label, either of which may be hidden, and it appends near-misses (`gadget` for `budget`) unmarked.
 */
export async function withAllWords(call: TriliumCall, hits: Note[], search: WordSearch): Promise<Note[]> {
  if (search.words.length === 0) return hits;
  const words = search.words.map(folded);
  const missing = new Map<Note, string[]>();
  const doubtful: Note[] = [];
  const byContent: Note[] = [];
  for (const note of hits) {
    const shown = metadataOf(note, await access.shownAttributes(call, note));
    const absent = words.filter((word) => !shown.includes(word));
    if (absent.length === 0) continue;
    missing.set(note, absent);
    const seenByTrilium = `${metadataOf(note, note.attributes)} ${folded(`${note.type} ${note.mime}`)}`;
    (words.some((word) => seenByTrilium.includes(word)) ? doubtful : byContent).push(note);
  }
  if (search.fastSearch) return hits.filter((note) => !missing.has(note));

  const dropped = new Set<Note>();
  const check = (notes: Note[]): Promise<unknown> =>
    access.inParallel(notes, async (note) => {
      const content = folded(await textOf(call, note));
      if (!missing.get(note)!.every((word) => content.includes(word))) dropped.add(note);
    });
  await check(doubtful);
  // Near-misses come last, so a run of true hits at the end vouches for the thousands that may be in front of it.
  for (let before = -1; byContent.length > 0 && before !== dropped.size;) {
    before = dropped.size;
    await check(byContent.splice(-2 * access.REQUESTS_AT_ONCE));
  }
  return hits.filter((note) => !dropped.has(note));
}
