import { UserError } from "../../lib/errors.ts";
import type { Attribute, Note } from "../api/types.ts";
import type { Session } from "../session.ts";
import { isExclusion } from "./attribute_rules.ts";
import { subtreeOf } from "./lookup.ts";
import { assertNotScript, canRun, isScriptAttribute } from "./scripts.ts";
import { assertNotPublishing, isPassword, needsSharing, SHARE_ROOT } from "./sharing.ts";
import { isTemplateRelation, lendsAttribute } from "./templates.ts";
import { isExcluded, isUnder, writableNote } from "./visibility.ts";

/** The queue key for every change to the tree: two moves that are each fine could make a cycle together. */
export const TREE = "/tree";

/** Branches under these do not keep a note alive. */
const WEAK_PARENTS = new Set([SHARE_ROOT, "_lbBookmarks"]);

export function strongParentIds(note: Note): string[] {
  return note.parentNoteIds.filter((id) => !WEAK_PARENTS.has(id));
}

/** A note under which the assistant may put others. */
export async function parentFor(session: Session, parentNoteId: string): Promise<Note> {
  const parent = await writableNote(session, parentNoteId);
  if (parent.type === "search" || parent.type === "launcher") {
    throw new UserError(`Note ${parent.noteId} is of type ${parent.type}, which cannot have children.`);
  }
  await assertNotPublishing(session, parent);
  return parent;
}

/** The attributes that a note would have from lying under `parent`, and with `isNew` from being created there. */
export async function attributesUnder(session: Session, parent: Note, isNew: boolean): Promise<Attribute[]> {
  const passed = parent.attributes.flatMap((attribute) => {
    if (isNew && attribute.name.startsWith("child:")) return [{ ...attribute, name: attribute.name.slice(6) }];
    return attribute.isInheritable ? [attribute] : [];
  });
  const templates = await Promise.all(passed.filter(isTemplateRelation).map(({ value }) => session.lookup(value)));
  return [...passed, ...templates.flatMap((template) => template?.attributes ?? [])];
}

/** The subtree of a note that may be moved, cloned or deleted as a whole. */
export async function movableSubtree(session: Session, note: Note): Promise<Note[]> {
  const { root, writeRoot, settings } = session.connection;
  if (note.noteId === root || note.noteId === writeRoot) {
    throw new UserError(`Note ${note.noteId} is the root that this server works in, so it stays where it is.`);
  }
  const subtree = await subtreeOf(session, note);
  // What a template passes on goes when it is deleted, and changes with its place.
  if (subtree.some(isExcluded) || await lendsAttribute(session, subtree, isExclusion)) throw cannotTouch(note);
  if (!settings.allowSharing && await lendsAttribute(session, subtree, isPassword)) {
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
export async function assertFitsUnder(session: Session, subtree: Note[], parent: Note): Promise<void> {
  const top = subtree[0]!;
  if (await isUnder(session, parent, top.noteId)) {
    throw new UserError(`Note ${top.noteId} cannot go under ${parent.noteId}, which is itself or its own descendant.`);
  }
  // Only what the new place adds matters here: the owner's scripts may be moved about.
  const attributes = (await attributesUnder(session, parent, false)).filter(isScriptAttribute);
  const affected = attributes.length > 0 ? subtree : canRun(parent) ? [top] : [];
  for (const { noteId, type, mime } of affected) {
    const parentNoteIds = noteId === top.noteId ? [parent.noteId] : [];
    await assertNotScript(session, { type, mime, attributes, parentNoteIds });
  }
}
