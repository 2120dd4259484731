import { ConflictError, UserError } from "../../lib/errors.ts";
import { EDIT_BYTES } from "../../lib/limits.ts";
import { fitsOneResult, hashMatches, isPartialHash, partialHash } from "../../lib/paging.ts";
import { toBytes, toText } from "../../lib/text.ts";
import * as access from "../access/mod.ts";
import { hashOf, isText } from "../api/content.ts";
import type { Bytes, Note, NoteKind } from "../api/types.ts";
import { type TriliumCall, withLock } from "../backend.ts";
import { withRollback } from "../changes/apply.ts";
import { formatOf } from "../formats/mod.ts";
import { noteStalePreview } from "./drawn_notes.ts";
import { withOwnAttachments } from "./copies.ts";
import { MAX_WAIT_MS, waitUntilQuiet, watchAfterWrite } from "./quiet.ts";
import { store } from "./store.ts";
import { storedContent } from "./stored_content.ts";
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

const ATTEMPTS = 5;

export function writeContent(call: TriliumCall, noteId: string, write: ContentWrite): Promise<Written> {
  // Set before the lock is taken, so that calls which queue behind one another do not each wait the whole time.
  const deadline = performance.now() + MAX_WAIT_MS;
  return withLock(call, access.resolveId(call, noteId), async () => {
    // A change to a passage, with no hash to honour, is simply made again on the newer text.
    const mayRepeat = write.expectedHash === undefined && !write.whole;
    for (let attempt = 1;; attempt++) {
      try {
        return await writeOnce(call, noteId, write, deadline);
      } catch (error) {
        if (!(error instanceof ConflictError) || !mayRepeat || attempt >= ATTEMPTS) throw error;
        call.notes.clear();
      }
    }
  });
}

async function readStored(call: TriliumCall, note: Note, { whole, restoring }: ContentWrite): Promise<Bytes> {
  if (whole || restoring) return await storedContent(call, note);
  if (isText(note)) return await storedContent(call, note, EDIT_BYTES);
  throw new UserError(`Note ${note.noteId} is a binary ${note.type} (${note.mime}), which has no text to edit.`);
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

async function writeOnce(call: TriliumCall, noteId: string, write: ContentWrite, deadline: number): Promise<Written> {
  const { rewrite, expectedHash, whole, dryRun, restoring } = write;
  let note = await access.writableNote(call, noteId);
  // A stale hash is refused without a wait.
  const mayBeCurrent = expectedHash === undefined || hashMatches(expectedHash, note.blobId);
  let hasWaited = false;
  while (!dryRun && mayBeCurrent && await waitUntilQuiet(call, note, deadline)) {
    hasWaited = true;
    note = await access.writableNote(call, noteId);
  }
  await access.assertNotScript(call, note);
  await access.assertNotShared(call, note);
  const stored = await readStored(call, note, write);
  const hash = note.blobId;
  if (expectedHash !== undefined && !hashMatches(expectedHash, hash)) throw access.changedSince(`Note ${note.noteId}`);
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

  return await withRollback(call, async () => {
    const html = screened?.render(await uploadImages(call, note.noteId, screened.uploads));
    const checked = html === undefined ? text : await withOwnAttachments(call, note.noteId, before, html);
    const blind = whole === true && expectedHash === undefined;
    const kept = restoring
      ? { content: text }
      : await keepAttachments(call, note, { before, after: checked, blind, moved: write.movedAttachmentIds });
    const earlier = kept.restorable === undefined ? stored : toBytes(kept.restorable);
    const versions = {
      before: earlier,
      after: kept.content === text ? bytes : toBytes(kept.content),
      keptIds: kept.keptIds,
    };
    const storedHash = await store(call, note, versions, write.revision !== false && stored.length > 0);
    if (hasWaited) await watchAfterWrite(call, note.noteId, storedHash);
    if (!restoring) noteStalePreview(call, note);
    return written(kept.content, storedHash, true);
  });
}
