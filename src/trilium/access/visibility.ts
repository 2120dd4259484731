import { NotFoundError, UserError } from "../../lib/errors.ts";
import { isLabelOn } from "../api/attributes.ts";
import { isSystemId } from "../api/ids.ts";
import type { Note } from "../api/types.ts";
import type { Session } from "../session.ts";

// Everything here goes by a note's current metadata.

export const EXCLUDE_LABEL = "excludeFromLlm";

/** As an argument, `root` is the configured root. */
export function resolveId({ connection }: Session, noteId: string): string {
  return noteId === "root" ? connection.root : noteId;
}

/** The one answer for a note that is missing and for one that is hidden. */
export function noSuchNote(noteId: string): NotFoundError {
  return new NotFoundError(`There is no note ${noteId}. Find ids with search_notes or get_tree.`);
}

export function isExcluded(note: Note): boolean {
  return isLabelOn(note, EXCLUDE_LABEL);
}

/** Hidden wherever it lies. */
export function isConcealed(note: Note): boolean {
  return note.isProtected || isExcluded(note);
}

/** The fewest steps up from `note` to `ancestorId`, by any of its parents; nothing if there is no way. */
export async function depthBelow(session: Session, note: Note, ancestorId: string): Promise<number | undefined> {
  if (note.noteId === ancestorId) return 0;
  const seen = new Set([note.noteId, "root"]);
  for (let level = [note], depth = 1; level.length > 0; depth++) {
    const parentIds = new Set(level.flatMap((child) => child.parentNoteIds));
    if (parentIds.has(ancestorId)) return depth;
    const unseen = [...parentIds.difference(seen)];
    for (const id of unseen) seen.add(id);
    level = (await Promise.all(unseen.map((id) => session.lookup(id)))).filter((parent) => parent !== undefined);
  }
  return undefined;
}

/** Whether `note` is `ancestorId` or lies below it. */
export async function isUnder(session: Session, note: Note, ancestorId: string): Promise<boolean> {
  return await depthBelow(session, note, ancestorId) !== undefined;
}

export async function isInRoot(session: Session, note: Note): Promise<boolean> {
  return session.connection.root === "root" || await isUnder(session, note, session.connection.root);
}

/** Whether the assistant may know that the note exists. A protected note may be known, but not read. */
export async function isKnown(session: Session, note: Note): Promise<boolean> {
  return !isExcluded(note) && await isInRoot(session, note);
}

export async function isVisible(session: Session, note: Note): Promise<boolean> {
  return !note.isProtected && await isKnown(session, note);
}

/** The note, unfiltered, if it may be read. Otherwise `missing` is thrown, or an error that says it is protected. */
export async function visibleNote(session: Session, noteId: string, missing?: NotFoundError): Promise<Note> {
  const note = await session.lookup(resolveId(session, noteId));
  if (!note && noteId === "root") throw new UserError("TRILIUM_ROOT names a note that does not exist.");
  if (!note || !await isKnown(session, note)) throw missing ?? noSuchNote(noteId);
  if (note.isProtected) {
    throw new UserError(`Note ${note.noteId} is protected. Only its owner can open or change it, in Trilium.`);
  }
  return note;
}

/** For an id that Trilium gave, where `root` is Trilium's own root and not an alias. */
export async function visibleOwner(session: Session, noteId: string, missing: NotFoundError): Promise<Note> {
  if (resolveId(session, noteId) !== noteId) throw missing;
  return await visibleNote(session, noteId, missing);
}

async function isInWriteRoot(session: Session, note: Note): Promise<boolean> {
  const { root, writeRoot } = session.connection;
  return writeRoot === root || await isUnder(session, note, resolveId(session, writeRoot));
}

export async function isWritable(session: Session, note: Note): Promise<boolean> {
  return !isSystemId(note.noteId) && await isVisible(session, note) && await isInWriteRoot(session, note);
}

/** Takes a note that is already known to be visible. */
export async function assertWritable(session: Session, note: Note): Promise<void> {
  if (isSystemId(note.noteId)) {
    throw new UserError(`${note.noteId} is one of Trilium's system notes, which this server never changes.`);
  }
  if (!await isInWriteRoot(session, note)) {
    const { writeRoot } = session.connection;
    throw new UserError(`Note ${note.noteId} is read-only: TRILIUM_WRITE_ROOT allows changes only under ${writeRoot}.`);
  }
}

export async function writableNote(session: Session, noteId: string): Promise<Note> {
  const note = await visibleNote(session, noteId);
  await assertWritable(session, note);
  return note;
}

/** The registry already withholds the tools that delete. This holds for a tool that declares less than it does. */
export function assertMayDelete({ connection }: Session): void {
  if (!connection.rights.delete) {
    throw new UserError("Deleting is switched off: the owner can allow it with DELETING_DISABLED=false.");
  }
}
