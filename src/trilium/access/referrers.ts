import type { Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { isSystemId } from "../api/ids.ts";
import { visibleAmong } from "./hidden.ts";
import { findAll, notesById } from "./lookup.ts";
import { isKnown } from "./visibility.ts";

// Following links, in either direction, must not tell of a hidden note: not by name, and not by a count.

/** The visible notes that match, archived ones included. */
export async function visibleMatches(call: TriliumCall, search: string): Promise<Note[]> {
  const found = await findAll(call, search, call.grant.trilium.root);
  call.notes.add(found);
  const notes = [...new Map(found.map((note) => [note.noteId, note])).values()];
  return await visibleAmong(call, notes.filter(({ noteId }) => !isSystemId(noteId)));
}

/** Those of the ids that lead nowhere for this caller. A hidden note is among them, like one that does not exist. */
export async function deadIds(call: TriliumCall, noteIds: string[]): Promise<Set<string>> {
  const dead = new Set(noteIds);
  for (const note of await notesById(call, [...dead])) if (await isKnown(call, note)) dead.delete(note.noteId);
  return dead;
}
