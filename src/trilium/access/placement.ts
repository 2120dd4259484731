import { UserError } from "../../lib/errors.ts";
import { isPassword } from "../api/attributes.ts";
import { SHARE_ROOT } from "../api/ids.ts";
import type { Attribute, Note, NoteKind } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { isExcluded, isExclusion } from "./exclusion.ts";
import { subtreeOf } from "./lookup.ts";
import { assertNotScript, canRun, isScriptAttribute } from "./scripts.ts";
import { assertNotPublishing, assertPasswordsStay, needsSharing, wouldPublish } from "./sharing.ts";
import { isTemplateRelation, lendsAttribute } from "./templates.ts";
import { isConcealed, isUnder, writableNote } from "./visibility.ts";

/** A note under which the assistant may put others. */
export async function parentFor(call: TriliumCall, parentNoteId: string): Promise<Note> {
  const parent = await writableNote(call, parentNoteId);
  if (parent.type === "search" || parent.type === "launcher") {
    throw new UserError(`Note ${parent.noteId} is of type ${parent.type}, which cannot have children.`);
  }
  await assertNotPublishing(call, parent);
  return parent;
}

/** Like `parentFor`, but the share root is a place for clones too. */
export async function cloneTarget(call: TriliumCall, parentNoteId: string): Promise<Note> {
  if (parentNoteId !== SHARE_ROOT) return await parentFor(call, parentNoteId);
  if (!call.grant.allowSharing) throw needsSharing("A clone under _share is published");
  return await call.etapi.note(SHARE_ROOT);
}

/** The attributes that a note would have from lying under `parent`, and with `isNew` from being created there. */
export async function attributesUnder(call: TriliumCall, parent: Note, isNew: boolean): Promise<Attribute[]> {
  const passed = parent.attributes.flatMap((attribute) => {
    if (isNew && attribute.name.startsWith("child:")) return [{ ...attribute, name: attribute.name.slice(6) }];
    return attribute.isInheritable ? [attribute] : [];
  });
  const templates = await Promise.all(passed.filter(isTemplateRelation).map(({ value }) => call.notes.get(value)));
  return [...passed, ...templates.flatMap((template) => template?.attributes ?? [])];
}

/** The subtree of a note that may be moved, cloned or deleted as a whole. */
export async function movableSubtree(call: TriliumCall, note: Note): Promise<Note[]> {
  const { root, writeRoot } = call.grant.trilium;
  if (note.noteId === root || note.noteId === writeRoot) {
    throw new UserError(`Note ${note.noteId} is the root that this server works in, so it stays where it is.`);
  }
  const subtree = await subtreeOf(call, note);
  // What a template passes on goes when it is deleted, and changes with its place.
  if (subtree.some(isExcluded) || await lendsAttribute(call, subtree, isExclusion)) throw cannotTouch(note);
  if (!call.grant.allowSharing && await lendsAttribute(call, subtree, isPassword)) {
    throw needsSharing(`A shared note could lose the password that a template in ${note.noteId} gives it`);
  }
  return subtree;
}

/** Gives no reason, since the reason is a hidden note. */
export function cannotTouch(note: Note): UserError {
  return new UserError(
    `Note ${note.noteId} cannot be moved, cloned or deleted through this server; its owner can, in Trilium.`,
  );
}

/** Checks putting `subtree`, which starts with its top note, under `parent`. */
async function assertFitsUnder(call: TriliumCall, subtree: Note[], parent: Note): Promise<void> {
  const top = subtree[0]!;
  if (await isUnder(call, parent, top.noteId)) {
    throw new UserError(`Note ${top.noteId} cannot go under ${parent.noteId}, which is itself or its own descendant.`);
  }
  // Only what the new place adds matters here: the owner's scripts may be moved about.
  const attributes = (await attributesUnder(call, parent, false)).filter(isScriptAttribute);
  const affected = attributes.length > 0 ? subtree : canRun(parent) ? [top] : [];
  for (const { noteId, type, mime } of affected) {
    const parentNoteIds = noteId === top.noteId ? [parent.noteId] : [];
    await assertNotScript(call, { type, mime, attributes, parentNoteIds });
  }
}

export async function assertMayCreate(call: TriliumCall, kind: NoteKind, parent: Note): Promise<void> {
  const attributes = await attributesUnder(call, parent, true);
  if (isConcealed({ ...parent, attributes })) {
    throw new UserError(`Notes cannot be created under ${parent.noteId} through this server.`);
  }
  await assertNotScript(call, { ...kind, attributes, parentNoteIds: [parent.noteId] });
}

export async function assertMayClone(call: TriliumCall, note: Note, parent: Note): Promise<void> {
  await assertFitsUnder(call, await movableSubtree(call, note), parent);
}

/** Checks taking a note out of one of its places. */
export async function assertMayLeave(call: TriliumCall, note: Note): Promise<void> {
  assertPasswordsStay(call, await movableSubtree(call, note));
}

export async function assertMayMove(call: TriliumCall, note: Note, parent: Note): Promise<void> {
  const subtree = await movableSubtree(call, note);
  await assertFitsUnder(call, subtree, parent);
  assertPasswordsStay(call, subtree);
}

/** Why a note that leaves this parent could not be put back by an undo, if it could not. */
export async function obstacleToReturning(call: TriliumCall, parentNoteId: string): Promise<string | undefined> {
  const parent = await call.notes.get(parentNoteId);
  if (parent && await wouldPublish(call, parent)) {
    return "Putting a note back in a shared place needs ALLOW_SHARING=true.";
  }
}
