import pMap from "p-map";
import { childIdsOf } from "../api/ids.ts";
import { listInSlices } from "../api/query/slices.ts";
import { EVERY_NOTE, quoteValue } from "../api/query/write.ts";
import type { Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";

// Many notes in few requests. Nothing here is filtered: callers apply the rules of visibility.ts.

/** Requests in flight for one call. Trilium has one thread, so more would only keep its UI waiting. */
export const REQUESTS_AT_ONCE = 6;

/** Makes a request for each item, `REQUESTS_AT_ONCE` at a time. The results are in the order of `items`. */
export function inParallel<T, R>(items: readonly T[], request: (item: T) => Promise<R>): Promise<R[]> {
  return pMap(items, (item) => request(item), { concurrency: REQUESTS_AT_ONCE });
}

/** A search costs about as much as this many single requests. */
export const FEW_NOTES = 24;
/** As many as fit the 8 KB that proxies allow a request line. */
const IDS_PER_SEARCH = 400;

/** Archived notes included. */
export function findAll(call: TriliumCall, search: string, ancestorNoteId?: string): Promise<Note[]> {
  const request = { search, ancestorNoteId, includeArchivedNotes: true };
  return search === EVERY_NOTE ? listInSlices(call.etapi, request) : call.etapi.search(request);
}

/** Trilium compares in lower case, so the answer may hold other notes too. */
export function idCondition(noteIds: readonly string[]): string {
  return `# note.noteId %= ${quoteValue(`^(${noteIds.join("|")})$`)}`;
}

/** The notes that exist, in the order of `noteIds`. */
export async function notesById(call: TriliumCall, noteIds: readonly string[]): Promise<Note[]> {
  const needed = noteIds.filter((id) => !call.notes.has(id));
  if (needed.length > FEW_NOTES) {
    const oneSearch = needed.length <= IDS_PER_SEARCH && needed.join("").length <= IDS_PER_SEARCH * 16;
    call.notes.add(await findAll(call, oneSearch ? idCondition(needed) : EVERY_NOTE, call.grant.trilium.root));
  }
  const notes = await inParallel(noteIds, (id) => call.notes.get(id));
  return notes.filter((note) => note !== undefined);
}

/** The note and all its descendants, each once, parents before their children. */
export async function subtreeOf(call: TriliumCall, top: Note): Promise<Note[]> {
  const found = new Map([[top.noteId, top]]);
  let searched = false;
  for (let level = [top]; level.length > 0;) {
    const ids = [...new Set(level.flatMap(childIdsOf))].filter((id) => !found.has(id));
    if (!searched && found.size + ids.length > FEW_NOTES) {
      call.notes.add(await findAll(call, EVERY_NOTE, top.noteId));
      searched = true;
    }
    level = (await inParallel(ids, (id) => call.notes.get(id))).filter((note) => note !== undefined);
    for (const note of level) found.set(note.noteId, note);
  }
  return [...found.values()];
}
