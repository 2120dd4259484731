import { ifFound } from "../../../core/errors.ts";
import { mapPooled } from "../../../core/pool.ts";
import { toText } from "../../../core/text.ts";
import { hashOf } from "../../../trilium/blob.ts";
import { parseQuery } from "../../../trilium/query/parse.ts";
import type { Note } from "../../../trilium/types.ts";
import { REQUESTS_AT_ONCE } from "../access/lookup.ts";
import type { Session } from "../session.ts";
import { search } from "./search.ts";

export interface Selection {
  /** In the syntax of search_notes. */
  search?: string;
  ancestorNoteId?: string;
}

/** What the caller will look for, so that notes which cannot hold it need not be read. */
export type Wanted = { tasks: "open" | "all" } | { literal: string } | "anything";

export interface NoteText extends Pick<Note, "noteId" | "title" | "type" | "mime"> {
  text: string;
  hash: string;
}

/** Ids and titles of all the visible notes that a search selects. Near-misses and partial matches are never among them. */
export async function selectNotes(session: Session, selection: Selection): Promise<Pick<Note, "noteId" | "title">[]> {
  const notes = await search(session, parseQuery(selection.search ?? "*"), selection);
  return notes.map(({ noteId, title }) => ({ noteId, title }));
}

/** Shows `visit` each selected text, code or Mermaid note that may hold what is wanted, in no particular order. */
export async function scanNotes(
  session: Session,
  selection: Selection,
  wanted: Wanted,
  visit: (note: NoteText) => void,
): Promise<void> {
  const forTasks = wanted !== "anything" && "tasks" in wanted;
  const query = parseQuery(selection.search ?? (forTasks ? '# note.rawContent *=* "todo-list__label"' : "*"));
  const types = forTasks ? ["text"] : ["text", "code", "mermaid"];
  const notes = (await search(session, query, selection)).filter((note) => types.includes(note.type));
  await mapPooled(notes, REQUESTS_AT_ONCE, async ({ noteId, title, type, mime }) => {
    const bytes = await ifFound(session.etapi.content(noteId));
    if (bytes) visit({ noteId, title, type, mime, text: toText(bytes), hash: hashOf(bytes) });
  });
}
