import { NotFoundError, UserError } from "../../lib/errors.ts";
import { isPassword, ownedAttributes } from "../api/attributes.ts";
import { isSystemId } from "../api/ids.ts";
import type { Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { isExcludedInPlace, prefetchAncestry } from "./ancestry.ts";
import { isExcluded } from "./exclusion.ts";
import { subtreeOf } from "./lookup.ts";

// Who may see and change a note. Everything here goes by the note's current metadata.

/** As an argument, `root` is the configured root. */
export function resolveId({ grant }: TriliumCall, noteId: string): string {
  return noteId === "root" ? grant.trilium.root : noteId;
}

/** The one answer for a note that is missing and for one that is hidden. */
export function noSuchNote(noteId: string): NotFoundError {
  return new NotFoundError(`There is no note ${noteId}. Find ids with search_notes or get_tree.`);
}

/**
 * Protected, or labelled as excluded. That is the whole rule only for the child of a visible note. For a note that came
 * from a search, ask `isVisible` or `visibleAmong`.
 */
export function isConcealed(note: Note): boolean {
  return note.isProtected || isExcluded(note);
}

/** The fewest steps up from `note` to `ancestorId`, by any of its parents; undefined if it does not lie below it. */
export async function depthBelow(call: TriliumCall, note: Note, ancestorId: string): Promise<number | undefined> {
  if (note.noteId === ancestorId) return 0;
  const seen = new Set([note.noteId, "root"]);
  for (let level = [note], depth = 1; level.length > 0; depth++) {
    const parentIds = new Set(level.flatMap((child) => child.parentNoteIds));
    if (parentIds.has(ancestorId)) return depth;
    const unseen = [...parentIds.difference(seen)];
    for (const id of unseen) seen.add(id);
    level = (await Promise.all(unseen.map((id) => call.notes.get(id)))).filter((parent) => parent !== undefined);
  }
  return undefined;
}

/** Whether `note` is `ancestorId` or lies below it. */
export async function isUnder(call: TriliumCall, note: Note, ancestorId: string): Promise<boolean> {
  return await depthBelow(call, note, ancestorId) !== undefined;
}

export async function isInRoot(call: TriliumCall, note: Note): Promise<boolean> {
  return call.grant.trilium.root === "root" || await isUnder(call, note, call.grant.trilium.root);
}

/** Whether the assistant may know that the note exists. A protected note may be known, but not read. */
export async function isKnown(call: TriliumCall, note: Note): Promise<boolean> {
  return !await isExcludedInPlace(call, note) && await isInRoot(call, note);
}

export async function isVisible(call: TriliumCall, note: Note): Promise<boolean> {
  return !note.isProtected && await isKnown(call, note);
}

/** The note, unfiltered, if it may be read. Otherwise `missing` is thrown, or an error that says it is protected. */
export async function visibleNote(call: TriliumCall, noteId: string, missing?: NotFoundError): Promise<Note> {
  prefetchAncestry(call, resolveId(call, noteId));
  const note = await call.notes.get(resolveId(call, noteId));
  const known = note && await isKnown(call, note);
  if (note && (known ? note.isProtected : await isInRoot(call, note))) {
    void call.backend.indexes.forget(call.backend, new Map([[note.noteId, known ? "protected" : "excluded"]]));
  }
  if (!known && noteId === "root") {
    throw new UserError("TRILIUM_ROOT names a note that does not exist, or that #excludeFromLlm hides.");
  }
  if (!known) throw missing ?? noSuchNote(noteId);
  if (note.isProtected) {
    throw new UserError(`Note ${note.noteId} is protected. Only its owner can open or change it, in Trilium.`);
  }
  return note;
}

/** For an id that Trilium gave, where `root` is Trilium's own root and not an alias. */
export async function visibleOwner(call: TriliumCall, noteId: string, missing: NotFoundError): Promise<Note> {
  if (resolveId(call, noteId) !== noteId) throw missing;
  return await visibleNote(call, noteId, missing);
}

async function isInWriteRoot(call: TriliumCall, note: Note): Promise<boolean> {
  const { root, writeRoot } = call.grant.trilium;
  return writeRoot === root || await isUnder(call, note, resolveId(call, writeRoot));
}

export async function isWritable(call: TriliumCall, note: Note): Promise<boolean> {
  return !isSystemId(note.noteId) && await isVisible(call, note) && await isInWriteRoot(call, note);
}

/** Takes a note that is already known to be visible. */
export async function assertWritable(call: TriliumCall, note: Note): Promise<void> {
  if (isSystemId(note.noteId)) {
    throw new UserError(`${note.noteId} is one of Trilium's system notes, which this server never changes.`);
  }
  if (!await isInWriteRoot(call, note)) {
    const { writeRoot } = call.grant.trilium;
    throw new UserError(`Note ${note.noteId} is read-only: TRILIUM_WRITE_ROOT allows changes only under ${writeRoot}.`);
  }
}

export async function writableNote(call: TriliumCall, noteId: string): Promise<Note> {
  const note = await visibleNote(call, noteId);
  await assertWritable(call, note);
  return note;
}

/** The rules on hidden notes and passwords hold for a file too, which could be read back from FILES_DIR. */
export async function assertExportable(call: TriliumCall, note: Note): Promise<void> {
  if (isSystemId(note.noteId)) throw new UserError(`${note.noteId} is a system note, which is not exported.`);
  if ((await subtreeOf(call, note)).some((each) => isConcealed(each) || ownedAttributes(each).some(isPassword))) {
    throw new UserError(
      `Note ${note.noteId} cannot be exported as a whole through this server. Export smaller subtrees, or export it in Trilium.`,
    );
  }
}
