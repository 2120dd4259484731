import { UserError } from "../../lib/errors.ts";
import { sizeLimit } from "../../lib/http.ts";
import { BLOCK_BYTES, formatBytes } from "../../lib/limits.ts";
import { toText } from "../../lib/text.ts";
import { LimitError } from "../../richtext/limits.ts";
import type { Pattern, Task, View } from "../../richtext/mod.ts";
import * as access from "../access/mod.ts";
import { hashOf, isText } from "../api/content.ts";
import type { ReadOptions } from "../api/transport.ts";
import type { Bytes, ContentKind, Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { formatOf, openDocument } from "../formats/mod.ts";
import { scanNotes } from "../search/candidates.ts";

/** Text, or bytes that fit one block, or neither where bytes were not asked for. */
export interface Content {
  mime: string;
  hash: string;
  text?: string;
  bytes?: Bytes;
}

const BLOCK_LIMIT = sizeLimit(
  BLOCK_BYTES,
  `The content is larger than the ${formatBytes(BLOCK_BYTES)} that a result can carry. ` +
    "export_note can write its note to a file in FILES_DIR.",
);

/** Reads the content of a note, attachment or revision in the form that suits its kind. */
export async function contentOf(kind: ContentKind, read: (options?: ReadOptions) => Promise<Bytes>): Promise<Content> {
  const asText = isText(kind);
  const bytes = await read(asText ? undefined : { limit: BLOCK_LIMIT });
  return { mime: kind.mime, hash: hashOf(bytes), ...(asText ? { text: toText(bytes) } : { bytes }) };
}

type ReadNote = { note: Note; content: Content };

/** A note and its content. Binary content is read only with `binary`. */
export async function readNote(call: TriliumCall, noteId: string, options?: { binary?: boolean }): Promise<ReadNote> {
  const id = access.resolveId(call, noteId);
  const { texts } = call.backend.caches;
  const cached = texts.get(id);
  const unwanted = new AbortController();
  const checked = access.visibleNote(call, noteId);
  // Nearly every note that is asked for is visible text, so its content is requested beside its metadata.
  const early = cached
    ? undefined
    : call.etapi.content(id, { signal: AbortSignal.any([call.signal, unwanted.signal]) });
  early?.catch(() => {});
  try {
    const note = await checked;
    let content: Content = { mime: note.mime, hash: note.blobId };
    if (!isText(note)) {
      unwanted.abort();
      if (options?.binary) content = await contentOf(note, (limits) => call.etapi.content(id, limits));
    } else if (cached?.hash === note.blobId) content.text = cached.text;
    else content = await contentOf(note, () => early ?? call.etapi.content(id));

    if (content.text !== undefined && content.hash === note.blobId) {
      texts.set(id, { text: content.text, hash: content.hash });
    } else texts.delete(id);
    if (content.text === "") content.text = formatOf(note).placeholder ?? "";
    return { note: await access.shownNote(call, note), content };
  } catch (error) {
    unwanted.abort();
    texts.delete(id);
    throw error;
  }
}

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

type Found = { note: Note; hash: string; count: number; matches: string[] };

export async function findInNote(call: TriliumCall, noteId: string, pattern: Omit<Pattern, "replace">): Promise<Found> {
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
