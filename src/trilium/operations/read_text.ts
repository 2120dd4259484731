import { UserError } from "../../lib/errors.ts";
import { LimitError } from "../../richtext/limits.ts";
import type { Pattern, Task, View } from "../../richtext/mod.ts";
import type { Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { formatOf, openDocument } from "../formats/mod.ts";
import { scanNotes } from "../search/candidates.ts";
import { readNote } from "./read_content.ts";

// Reading notes in their format: the view, matches and tasks.

/** Has one of `view`, `stored` where the content is too large to convert, and `description` where there is no text. */
export interface ViewedNote {
  note: Note;
  hash: string;
  view?: View;
  stored?: string;
  description?: string;
}

export async function viewNote(call: TriliumCall, noteId: string): Promise<ViewedNote> {
  const { note, content: { hash, text = "" } } = await readNote(call, noteId);
  const { open, description } = formatOf(note);
  if (!open) return { note, hash, description };
  try {
    return { note, hash, view: (await open(text)).view() };
  } catch (error) {
    if (!(error instanceof LimitError)) throw error;
    return { note, hash, stored: text };
  }
}

export async function findInNote(
  call: TriliumCall,
  noteId: string,
  pattern: Omit<Pattern, "replace">,
): Promise<{ note: Note; hash: string; count: number; matches: string[] }> {
  const { note, content: { hash, text = "" } } = await readNote(call, noteId);
  return { note, hash, ...(await openDocument(note, text)).findText(pattern) };
}

export type NoteTasks = Pick<Note, "noteId" | "title"> & { tasks: Task[] };

export async function tasksUnder(call: TriliumCall, ancestorNoteId: string | undefined): Promise<NoteTasks[]> {
  const found: NoteTasks[] = [];
  await scanNotes(call, { ancestorNoteId }, { tasks: true }, async (note) => {
    try {
      found.push({ noteId: note.noteId, title: note.title, tasks: await formatOf(note).tasks!.list(note.text) });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      call.notices.add(`Note ${note.noteId} was left out: ${error.message}`);
    }
  });
  return found;
}
