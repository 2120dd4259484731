import { ConflictError, UserError } from "../../lib/errors.ts";
import { EDIT_BYTES, formatBytes, PATH_UPLOAD_BYTES } from "../../lib/limits.ts";
import { fitsOneResult } from "../../lib/paging.ts";
import { hashMatches, isPartialHash, partialHash } from "../../lib/partial_hash.ts";
import { toBytes, toText } from "../../lib/text.ts";
import { isLabelOn } from "../api/attributes.ts";
import { hashOf } from "../api/blob.ts";
import { isText } from "../api/mime.ts";
import type { Bytes, Note } from "../api/types.ts";
import { assertInertFile, assertNotScript } from "../access/scripts.ts";
import { resolveId, writableNote } from "../access/visibility.ts";
import type { Session } from "../session.ts";
import { keepAttachments } from "./erasure.ts";
import { type Screened, screenHtml, type ScreenOptions } from "../access/html.ts";
import { assertStorable, uploadImages, withUploads } from "./uploads.ts";

// The one path by which a note's content changes.

export type NoteKind = Pick<Note, "noteId" | "title" | "type" | "mime">;

/** Gives the new content from the stored text, which is empty for a binary note. It may be called more than once. */
export type Change = (stored: string, note: NoteKind) => string | Bytes | Promise<string>;

export interface WriteOptions {
  expectedHash?: string;
  /** The new content is not made from the old, so whatever the caller has not seen is lost. */
  whole?: boolean;
  revision?: boolean;
  dryRun?: boolean;
}

/** For the policy layer's own writes. */
export interface InternalOptions extends WriteOptions, ScreenOptions {
  /** The content is what the note held before, and is put back unchecked. */
  restoring?: boolean;
}

export interface Written {
  note: NoteKind;
  changed: boolean;
  before: string;
  after: string;
  /** Of what is stored now. Marked as partial unless the caller can have seen all of it. */
  contentHash: string;
}

const ATTEMPTS = 3;
const JSON_TYPES = new Set(["canvas", "mindMap", "relationMap"]);

export function changedSince(what: string): ConflictError {
  return new ConflictError(
    `${what} has changed since it was read. Read it again, then repeat the change with the new hash.`,
  );
}

/** What the caller has not seen, it cannot drop. */
export function assertSeenWhole(what: string, stored: string, expectedHash: string | undefined): void {
  if (expectedHash === undefined ? fitsOneResult(JSON.stringify(stored)) : !isPartialHash(expectedHash)) return;
  throw new UserError(
    `Replacing all of ${what} would drop text that you have not been shown. Read it to the end (offset) and pass the ` +
      "last piece's contentHash as expectedHash, or change only a passage or section.",
  );
}

export function writeContent(
  session: Session,
  noteId: string,
  change: Change,
  options: InternalOptions = {},
): Promise<Written> {
  return session.exclusively(resolveId(session, noteId), async () => {
    // A change to a passage, with no hash to honour, is simply made again on the newer text.
    const attempts = options.expectedHash === undefined && !options.whole ? ATTEMPTS : 1;
    for (let attempt = 1;; attempt++) {
      try {
        return await writeOnce(session, noteId, change, options);
      } catch (error) {
        if (!(error instanceof ConflictError) || attempt >= attempts) throw error;
      }
    }
  });
}

async function readStored(session: Session, note: Note, { whole }: WriteOptions): Promise<Bytes> {
  if (!whole && !isText(note)) {
    throw new UserError(`Note ${note.noteId} is a binary ${note.type} (${note.mime}), which has no text to edit.`);
  }
  const bytes = whole ? PATH_UPLOAD_BYTES : EDIT_BYTES;
  const tooLarge = (): Error =>
    new UserError(`Note ${note.noteId} is over ${formatBytes(bytes)}, too large to change here.`);
  return await session.etapi.content(note.noteId, { limit: { bytes, tooLarge } });
}

export async function assertValidContent(
  session: Session,
  note: Pick<Note, "type" | "mime">,
  bytes: Bytes,
): Promise<void> {
  assertStorable(note, bytes);
  await assertInertFile(session, note, bytes);
  if (!JSON_TYPES.has(note.type) || bytes.length === 0) return;
  try {
    JSON.parse(toText(bytes));
  } catch {
    throw new UserError(`A ${note.type} note holds JSON, and Trilium could not open the new content, which is not.`);
  }
}

async function writeOnce(session: Session, noteId: string, change: Change, options: InternalOptions): Promise<Written> {
  const { expectedHash, whole, dryRun, restoring } = options;
  const note = await writableNote(session, noteId);
  await assertNotScript(session, note);
  const stored = await readStored(session, note, options);
  const hash = hashOf(stored);
  if (expectedHash !== undefined && !hashMatches(expectedHash, hash) && !hashMatches(expectedHash, note.blobId)) {
    throw changedSince(`Note ${note.noteId}`);
  }
  const before = isText(note) ? toText(stored) : "";
  if (whole) assertSeenWhole(`note ${note.noteId}`, before, expectedHash);

  const kind = { noteId: note.noteId, title: note.title, type: note.type, mime: note.mime };
  const content = await change(before, kind);
  const bytes = typeof content === "string" ? toBytes(content) : content;
  const text = typeof content === "string" ? content : isText(note) ? toText(content) : "";
  const written = (after: string, storedHash: string, changed: boolean): Written => {
    const seen = whole || (expectedHash === undefined ? fitsOneResult(before) : !isPartialHash(expectedHash));
    return { note: kind, changed, before, after, contentHash: seen ? storedHash : partialHash(storedHash) };
  };
  if (hashOf(bytes) === hash) return written(before, hash, false);

  if (!restoring) await assertValidContent(session, note, bytes);
  const screened: Screened | undefined = note.type === "text" && !restoring
    ? await screenHtml(session, text, before, dryRun ? { images: new Map() } : options)
    : undefined;
  if (dryRun) return written(screened?.render(new Map()) ?? text, hash, true);

  if (options.revision !== false && stored.length > 0) await saveRevision(session, note);
  const { html, restorable } = await withUploads(session, note.noteId, async (upload, keep) => {
    const blind = whole === true && expectedHash === undefined;
    const kept = screened &&
      await keepAttachments(
        session,
        note.noteId,
        before,
        screened.render(await uploadImages(screened.uploads, upload)),
        blind,
      );
    // ETAPI has no conditional write: this check, right before the PUT, is as close as a client can get.
    const current = await session.etapi.note(note.noteId);
    if (current.blobId !== note.blobId || current.type !== note.type) throw changedSince(`Note ${note.noteId}`);
    keep();
    await session.etapi.putContent(note.noteId, kept ? toBytes(kept.html) : bytes);
    return kept ?? { html: text, restorable: undefined };
  });
  // Trilium rewrites some links in what it is sent, so the stored hash is asked for.
  const { blobId } = await session.etapi.note(note.noteId);
  recordWrite(session, kind, restorable === undefined ? stored : toBytes(restorable), blobId);
  return written(html, blobId, true);
}

export async function saveRevision(session: Session, note: Note): Promise<void> {
  if (isLabelOn(note, "disableVersioning")) session.notice("No revision was saved: the note has #disableVersioning.");
  else await session.harmlessly(() => session.etapi.postRevision(note.noteId));
}

function recordWrite(session: Session, { noteId, type, mime }: NoteKind, earlier: Bytes, writtenHash: string): void {
  session.record({
    noteId,
    bytes: earlier.length,
    async conflict(undoing): Promise<string | undefined> {
      const note = await writableNote(undoing, noteId);
      // Under another type the earlier bytes would mean something else, and they go back unchecked.
      const same = note.blobId === writtenHash && note.type === type && note.mime === mime;
      return same ? undefined : `The content of note ${noteId} has changed since.`;
    },
    revert: (undoing) =>
      writeContent(undoing, noteId, (_, note) => {
        if (note.type !== type || note.mime !== mime) throw changedSince(`Note ${noteId}`);
        return earlier;
      }, { expectedHash: writtenHash, whole: true, restoring: true }),
  });
}
