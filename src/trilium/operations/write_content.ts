import { ConflictError, UserError } from "../../lib/errors.ts";
import { sizeLimit } from "../../lib/http.ts";
import { EDIT_BYTES, formatBytes, PATH_UPLOAD_BYTES } from "../../lib/limits.ts";
import { fitsOneResult, hashMatches, isPartialHash, partialHash } from "../../lib/paging.ts";
import { toBytes, toText } from "../../lib/text.ts";
import * as access from "../access/mod.ts";
import { isLabelOn } from "../api/attributes.ts";
import { hashOf, isText } from "../api/content.ts";
import type { Bytes, Note, NoteKind } from "../api/types.ts";
import { type TriliumCall, withLock } from "../backend.ts";
import { applyChange, sendUnrecorded, withRollback } from "../changes/apply.ts";
import type { TriliumChange } from "../changes/types.ts";
import { formatOf } from "../formats/mod.ts";
import { assertStorable, keepAttachments, uploadImages } from "./uploads.ts";

// The one path by which a note's content changes.

export type NoteSummary = Pick<Note, "noteId" | "title" | "type" | "mime">;

/** Returns the new content from the stored text, which is empty for a binary note. It may be called more than once. */
export type Rewrite = (stored: string, note: NoteSummary) => string | Bytes | Promise<string | Bytes>;

export interface WriteOptions {
  expectedHash?: string;
  /** The new content is not made from the old, so whatever the caller has not seen is lost. */
  whole?: boolean;
  revision?: boolean;
  dryRun?: boolean;
}

/** A change to a note's content. Tools can set only its `WriteOptions`. */
export interface ContentWrite extends WriteOptions, access.ScreenOptions {
  rewrite: Rewrite;
  /** The content is what the note held before, and is put back unchecked. */
  restoring?: boolean;
  /** Attachments of which other notes have been given copies. */
  movedAttachmentIds?: Set<string>;
}

export interface Written {
  note: NoteSummary;
  changed: boolean;
  before: string;
  after: string;
  /** Of what is stored now. Marked as partial unless the caller can have seen all of it. */
  contentHash: string;
}

const ATTEMPTS = 3;

export function writeContent(call: TriliumCall, noteId: string, write: ContentWrite): Promise<Written> {
  return withLock(call, access.resolveId(call, noteId), async () => {
    // A change to a passage, with no hash to honour, is simply made again on the newer text.
    const attempts = write.expectedHash === undefined && !write.whole ? ATTEMPTS : 1;
    for (let attempt = 1;; attempt++) {
      try {
        return await writeOnce(call, noteId, write);
      } catch (error) {
        if (!(error instanceof ConflictError) || attempt >= attempts) throw error;
      }
    }
  });
}

async function readStored(call: TriliumCall, note: Note, { whole }: WriteOptions): Promise<Bytes> {
  if (!whole && !isText(note)) {
    throw new UserError(`Note ${note.noteId} is a binary ${note.type} (${note.mime}), which has no text to edit.`);
  }
  const bytes = whole ? PATH_UPLOAD_BYTES : EDIT_BYTES;
  const limit = sizeLimit(bytes, `Note ${note.noteId} is over ${formatBytes(bytes)}, too large to change here.`);
  return await call.etapi.content(note.noteId, { limit });
}

export async function assertValidContent(
  call: TriliumCall,
  note: NoteKind,
  bytes: Bytes,
  options?: access.ReferenceOptions,
): Promise<void> {
  assertStorable(note, bytes);
  await access.assertInertFile(call, note, bytes);
  await access.assertReferencesVisible(call, note, bytes, options);
  if (bytes.length > 0) await formatOf(note).validate?.(toText(bytes));
}

async function writeOnce(call: TriliumCall, noteId: string, write: ContentWrite): Promise<Written> {
  const { rewrite, expectedHash, whole, dryRun, restoring } = write;
  const note = await access.writableNote(call, noteId);
  await access.assertNotScript(call, note);
  await access.assertNotShared(call, note);
  const stored = await readStored(call, note, write);
  const hash = hashOf(stored);
  if (expectedHash !== undefined && !hashMatches(expectedHash, hash) && !hashMatches(expectedHash, note.blobId)) {
    throw access.changedSince(`Note ${note.noteId}`);
  }
  const before = isText(note) ? toText(stored) : "";
  if (whole) access.assertSeenWhole(`note ${note.noteId}`, before, expectedHash);

  const kind = { noteId: note.noteId, title: note.title, type: note.type, mime: note.mime };
  const content = await rewrite(before, kind);
  const bytes = typeof content === "string" ? toBytes(content) : content;
  const text = typeof content === "string" ? content : isText(note) ? toText(content) : "";
  const written = (after: string, storedHash: string, changed: boolean): Written => {
    const seen = whole || (expectedHash === undefined ? fitsOneResult(before) : !isPartialHash(expectedHash));
    return { note: kind, changed, before, after, contentHash: seen ? storedHash : partialHash(storedHash) };
  };
  if (hashOf(bytes) === hash) return written(before, hash, false);

  if (!restoring) await assertValidContent(call, note, bytes, { ...write, before });
  const screened = formatOf(note).isHtml && !restoring
    ? await access.screenHtml(
      call,
      text,
      dryRun ? { before, moved: write.moved, images: new Map() } : { ...write, before },
    )
    : undefined;
  if (dryRun) return written(screened?.render(new Map()) ?? text, hash, true);

  if (write.revision !== false && stored.length > 0) await saveRevision(call, note);
  return await withRollback(call, async () => {
    const checked = screened?.render(await uploadImages(call, note.noteId, screened.uploads)) ?? text;
    const blind = whole === true && expectedHash === undefined;
    const kept = restoring
      ? { content: text }
      : await keepAttachments(call, note, { before, after: checked, blind, moved: write.movedAttachmentIds });
    const earlier = kept.restorable === undefined ? stored : toBytes(kept.restorable);
    const storedHash = await store(call, note, earlier, kept.content === text ? bytes : toBytes(kept.content));
    return written(kept.content, storedHash, true);
  });
}

/** Replaces the content unless it has changed since `note` was fetched. Returns the hash of what Trilium stored. */
async function store(call: TriliumCall, note: Note, before: Bytes, after: Bytes): Promise<string> {
  const { noteId, type, mime, blobId } = note;
  // ETAPI has no conditional write: this check, right before the PUT, is as close as a client can get.
  const current = await call.etapi.note(noteId);
  if (current.blobId !== blobId || current.type !== type) throw access.changedSince(`Note ${noteId}`);
  const change: TriliumChange<"content"> = { kind: "content", noteId, type, mime, before, afterHash: hashOf(after) };
  await applyChange(call, change, (writer) => writer.putContent(noteId, after));
  // Trilium rewrites some links in what it is sent, so the stored hash is asked for.
  return change.afterHash = (await call.etapi.note(noteId)).blobId;
}

export async function saveRevision(call: TriliumCall, note: Note): Promise<void> {
  if (isLabelOn(note, "disableVersioning")) call.notices.add("No revision was saved: the note has #disableVersioning.");
  else await sendUnrecorded(call, (writer) => writer.postRevision(note.noteId));
}
