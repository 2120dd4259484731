import { mapPooled } from "../../lib/pool.ts";
import { childIdsOf } from "../api/ids.ts";
import { EVERY_NOTE, quoteValue } from "../api/query/write.ts";
import type { Note } from "../api/types.ts";
import type { Session } from "../session.ts";

// Many notes in few requests. Nothing here is filtered: callers apply the rules of visibility.ts.

/** Requests in flight for one call. Trilium has one thread, so more would only keep its UI waiting. */
export const REQUESTS_AT_ONCE = 6;

/** A search costs about as much as this many single requests. */
const FEW = 24;
/** As many as fit the 8 KB that proxies allow a request line. */
const IDS_PER_SEARCH = 400;

/** Archived notes included. */
export function findAll(session: Session, search: string, ancestorNoteId?: string): Promise<Note[]> {
  return session.etapi.search({ search, ancestorNoteId, includeArchivedNotes: true });
}

/** Trilium compares in lower case, so the answer may hold other notes too. */
export function idCondition(noteIds: readonly string[]): string {
  return `# note.noteId %= ${quoteValue(`^(${noteIds.join("|")})$`)}`;
}

/** The notes that exist, in the order of `noteIds`. */
export async function notesById(session: Session, noteIds: readonly string[]): Promise<Note[]> {
  const needed = noteIds.filter((id) => !session.knows(id));
  if (needed.length > FEW) {
    const oneSearch = needed.length <= IDS_PER_SEARCH && needed.join("").length <= IDS_PER_SEARCH * 16;
    session.remember(await findAll(session, oneSearch ? idCondition(needed) : EVERY_NOTE, session.connection.root));
  }
  const notes = await mapPooled(noteIds, REQUESTS_AT_ONCE, (id) => session.lookup(id));
  return notes.filter((note) => note !== undefined);
}

/** The note and all its descendants, each once, parents before their children. */
export async function subtreeOf(session: Session, top: Note): Promise<Note[]> {
  const found = new Map([[top.noteId, top]]);
  let searched = false;
  for (let level = [top]; level.length > 0;) {
    const ids = [...new Set(level.flatMap(childIdsOf))].filter((id) => !found.has(id));
    if (!searched && found.size + ids.length > FEW) {
      session.remember(await findAll(session, EVERY_NOTE, top.noteId));
      searched = true;
    }
    level = (await mapPooled(ids, REQUESTS_AT_ONCE, (id) => session.lookup(id))).filter((note) => note !== undefined);
    for (const note of level) found.set(note.noteId, note);
  }
  return [...found.values()];
}
