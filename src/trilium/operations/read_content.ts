import { FILE_BYTES, type Picture } from "../../documents/mod.ts";
import { ifFound, NotFoundError, UserError } from "../../lib/errors.ts";
import { sizeLimit } from "../../lib/http.ts";
import { formatBytes, PIECEWISE_BYTES } from "../../lib/limits.ts";
import { toText } from "../../lib/text.ts";
import { LimitError } from "../../richtext/limits.ts";
import type { Pattern, Task } from "../../richtext/mod.ts";
import * as access from "../access/mod.ts";
import { asStored, hashOf, isText } from "../api/content.ts";
import { GARBLED, isGarbled, salvage } from "../api/garbled_text.ts";
import type { Attachment, Bytes, ContentKind, Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { formatOf, openDocument } from "../formats/mod.ts";
import { scanNotes } from "../search/candidates.ts";
import { viewOfOtherNotes } from "./collections.ts";
import { pictureOf, type ReadBytes, type ViewedFile, viewFile } from "./read_files.ts";

/** Text, a picture or bytes, or none of them where bytes were not asked for. */
export interface Content {
  mime: string;
  hash: string;
  text?: string;
  picture?: Picture;
  bytes?: Bytes;
}

const TOO_LARGE = `The content is larger than the ${formatBytes(PIECEWISE_BYTES)} that results can carry. ` +
  "export_note can write its note to a file in FILES_DIR.";

export async function rawContentOf({ mime }: ContentKind, read: ReadBytes): Promise<Content> {
  const bytes = await read({ limit: sizeLimit(PIECEWISE_BYTES, TOO_LARGE) });
  return { mime, hash: hashOf(bytes), bytes };
}

/** Reads the content of a note, attachment or revision in the form that suits its kind. */
export async function contentOf(
  call: TriliumCall,
  kind: ContentKind & { blobId: string },
  read: ReadBytes,
): Promise<Content> {
  const { mime } = kind;
  if (isText(kind)) {
    const received = await read();
    const bytes = asStored(received, kind.blobId) ?? received;
    const [hash, text] = [hashOf(bytes), toText(bytes)];
    const { withheld } = formatOf(kind);
    const shown = withheld?.shown(text) ?? text;
    if (shown !== text) call.notices.add(withheld!.notice);
    if (withheld || !isGarbled(kind, text)) return { mime, hash, text: shown };
    call.notices.add(GARBLED);
    return { mime, hash, text: salvage(text) };
  }
  const bytes = await read({ limit: sizeLimit(mime.startsWith("image/") ? FILE_BYTES : PIECEWISE_BYTES, TOO_LARGE) });
  const hash = hashOf(bytes);
  const fallback = bytes.length <= PIECEWISE_BYTES ? bytes.slice() : undefined;
  try {
    const picture = await pictureOf(call, bytes);
    if (picture) return { mime, hash, picture };
  } catch (error) {
    if (!(error instanceof UserError) || call.signal.aborted) throw error;
    call.notices.add(`It is not shown, because ${error.message}.`);
  }
  if (!fallback) throw new UserError(TOO_LARGE);
  return { mime, hash, bytes: fallback };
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
      if (options?.binary) content = await contentOf(call, note, (limits) => call.etapi.content(id, limits));
    } else if (cached?.hash === note.blobId && !formatOf(note).withheld) content.text = cached.text;
    else content = await contentOf(call, note, () => early ?? call.etapi.content(id));

    const isCacheable = content.hash === note.blobId && !formatOf(note).withheld;
    if (isCacheable && content.text !== undefined && !isGarbled(note, content.text)) {
      texts.set(id, { text: content.text, hash: content.hash });
    } else if (isText(note)) texts.delete(id);
    // An entry that matches no hash, so that the next read of this file does not request its content early.
    else texts.set(id, { text: "", hash: "" });
    if (content.text === "") content.text = formatOf(note).placeholder ?? "";
    return { note: await access.shownNote(call, note), content };
  } catch (error) {
    unwanted.abort();
    texts.delete(id);
    throw error;
  }
}

// Reading notes in their format: the view, matches and tasks.

/**
 * Has one of `view`, `stored` where the content is too large to convert, and `description` where there is no text. A file
 * has what `ViewedFile` says.
 */
export interface ViewedNote extends ViewedFile {
  note: Note;
  /** Where the id was an attachment's. `note` is then its owner. */
  attachment?: Attachment;
  stored?: string;
  description?: string;
}

async function viewText(kind: ContentKind, text: string): Promise<Pick<ViewedNote, "view" | "stored" | "description">> {
  const { open, description } = formatOf(kind);
  if (!open) return { description };
  try {
    return { view: await (await open(text)).view() };
  } catch (error) {
    if (!(error instanceof LimitError)) throw error;
    return { stored: text };
  }
}

/** `id` may be an attachment's. With `page`, a PDF gives that page. */
export async function viewNote(call: TriliumCall, id: string, page?: number): Promise<ViewedNote> {
  let found: ReadNote;
  try {
    found = await readNote(call, id);
  } catch (error) {
    const owned = error instanceof NotFoundError && await ifFound(access.visibleAttachment(call, id));
    if (!owned) throw error;
    const { attachment } = owned;
    const about = { attachment, note: await access.shownNote(call, owned.note) };
    const read: ReadBytes = (options) => call.etapi.attachmentContent(id, options);
    if (!isText(attachment)) return { ...about, ...await viewFile(call, attachment, read, page) };
    const { hash, text = "" } = await contentOf(call, attachment, read);
    return { ...about, hash, ...await viewText(attachment, text) };
  }
  const { note, content: { hash, text = "" } } = found;
  const shown = await viewOfOtherNotes(call, note, text);
  const hint = shown?.hint ?? formatOf(note).hint;
  if (hint) call.notices.add(hint);
  if (shown) return { note, hash, view: shown.view };
  if (isText(note)) return { note, hash, ...await viewText(note, text) };
  return { note, ...await viewFile(call, note, (options) => call.etapi.content(note.noteId, options), page) };
}

type Found = { note: Note; hash: string; count: number; matches: string[] };

export async function findInNote(call: TriliumCall, noteId: string, pattern: Omit<Pattern, "replace">): Promise<Found> {
  const { note, content: { hash, text = "" } } = await readNote(call, noteId);
  return { note, hash, ...await (await openDocument(note, text)).findText(pattern) };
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
