import { ifFound, NotFoundError } from "../../lib/errors.ts";
import type { AppInfo } from "../api/etapi.ts";
import { isLink, ownedAttributes } from "../api/attributes.ts";
import { childIdsOf, isSystemId } from "../api/ids.ts";
import type { Attribute, Branch, Note } from "../api/types.ts";
import { present } from "../access/hidden.ts";
import { findAll, notesById } from "../access/lookup.ts";
import { isConcealed, isExcluded, isInRoot, isKnown, visibleNote, visibleOwner } from "../access/visibility.ts";
import type { Session } from "../session.ts";

export function appInfo(session: Session): Promise<AppInfo> {
  return session.etapi.appInfo();
}

export async function getNote(session: Session, noteId: string): Promise<Note> {
  return await present(session, await visibleNote(session, noteId));
}

/** Titles of a visible note's ancestors below the root, such as `Home > Kitchen`. Empty for the root's children. */
export async function pathOf(session: Session, note: Pick<Note, "noteId" | "parentNoteIds">): Promise<string> {
  const titles: string[] = [];
  const seen = new Set([note.noteId]);
  const { root } = session.connection;
  for (let current = note; current.noteId !== root && !current.parentNoteIds.includes(root);) {
    const candidates = await Promise.all(current.parentNoteIds.map((id) => session.lookup(id)));
    const inside: Note[] = [];
    for (const parent of candidates) {
      if (parent && !seen.has(parent.noteId) && await isInRoot(session, parent)) inside.push(parent);
    }
    const parent = inside.find((each) => !isConcealed(each) && !isSystemId(each.noteId)) ?? inside[0];
    if (!parent) break;
    if (!isConcealed(parent)) titles.unshift(parent.title);
    seen.add(parent.noteId);
    current = parent;
  }
  return titles.join(" > ");
}

export interface TreeEntry {
  noteId: string;
  /** Absent for a protected note. */
  title?: string;
  type: string;
  level: number;
  /** Children that lie below the depth asked for. */
  childrenBelow: number;
}

/** A note and its descendants down to `depth`, in display order. A clone's children are listed once. */
export async function treeOf(session: Session, noteId: string, depth: number): Promise<TreeEntry[]> {
  const top = await visibleNote(session, noteId);
  const notes = new Map([[top.noteId, top]]);
  const asked = new Set([top.noteId]);
  let level = [top];
  for (let reached = 0; reached < depth && level.length > 0; reached++) {
    const ids = [...new Set(level.flatMap(childIdsOf))].filter((id) => !asked.has(id));
    for (const id of ids) asked.add(id);
    level = (await notesById(session, ids)).filter((note) => !isExcluded(note));
    for (const note of level) notes.set(note.noteId, note);
  }

  const entries: TreeEntry[] = [];
  const expanded = new Set<string>();
  const pending = [{ note: top, level: 0 }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { note, level } = next;
    const expands = level < depth && !expanded.has(note.noteId);
    const unlisted = expands || note.childNoteIds.length === 0 ? [] : childIdsOf(await present(session, note));
    const title = note.isProtected ? undefined : note.title;
    entries.push({ noteId: note.noteId, title, type: note.type, level, childrenBelow: unlisted.length });
    if (!expands) continue;
    expanded.add(note.noteId);
    for (const id of childIdsOf(note).toReversed()) {
      const child = notes.get(id);
      if (child) pending.push({ note: child, level: level + 1 });
    }
  }
  return entries;
}

/** The visible notes that link to a note or include it. */
export async function backlinksOf(session: Session, noteId: string): Promise<Pick<Note, "noteId" | "title">[]> {
  const { noteId: target } = await visibleNote(session, noteId);
  const search = `# ~internalLink.noteId = ${target} OR ~includeNoteLink.noteId = ${target}`;
  return (await findAll(session, search, session.connection.root))
    .filter((note) => !isConcealed(note) && ownedAttributes(note).some((link) => isLink(link) && link.value === target))
    .map(({ noteId, title }) => ({ noteId, title }));
}

/** A branch with both its ends, if they may be seen. */
export async function visibleBranch(
  session: Session,
  branchId: string,
): Promise<{ branch: Branch; note: Note; parent: Note }> {
  const missing = new NotFoundError(`There is no branch ${branchId}. A branch id is PARENTID_NOTEID.`);
  const { root } = session.connection;
  const branch = await ifFound(session.etapi.branch(branchId.replace(/^root_/, `${root}_`)));
  // A hidden child is missing, also under a parent that is protected.
  const child = branch && await session.lookup(branch.noteId);
  if (!branch || !child || !await isKnown(session, child)) throw missing;
  const parent = await visibleOwner(session, branch.parentNoteId, missing);
  return { branch, parent, note: await visibleOwner(session, branch.noteId, missing) };
}

export async function getBranch(session: Session, branchId: string): Promise<Branch> {
  return (await visibleBranch(session, branchId)).branch;
}

/** An attribute with its owner, if both, and a relation's target, may be seen. */
export async function visibleAttribute(
  session: Session,
  attributeId: string,
): Promise<{ attribute: Attribute; note: Note }> {
  const missing = new NotFoundError(`There is no attribute ${attributeId}. get_note lists a note's attributes.`);
  const attribute = await ifFound(session.etapi.attribute(attributeId));
  if (!attribute) throw missing;
  const note = await visibleOwner(session, attribute.noteId, missing);
  if (!await isTargetKnown(session, attribute)) throw missing;
  return { attribute, note };
}

export async function isTargetKnown(session: Session, { type, value }: Attribute): Promise<boolean> {
  if (type === "label") return true;
  const target = await session.lookup(value);
  return target !== undefined && await isKnown(session, target);
}

export async function getAttribute(session: Session, attributeId: string): Promise<Attribute> {
  return (await visibleAttribute(session, attributeId)).attribute;
}
