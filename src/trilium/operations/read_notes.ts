import * as access from "../access/mod.ts";
import { labelOf, withoutPassword } from "../api/attributes.ts";
import type { AppInfo } from "../api/etapi.ts";
import { childIdsOf, isSystemId, strongParentIds } from "../api/ids.ts";
import type { Attribute, Branch, Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";

export function appInfo(call: TriliumCall): Promise<AppInfo> {
  return call.etapi.appInfo();
}

export async function getNote(call: TriliumCall, noteId: string): Promise<Note> {
  return await access.shownNote(call, await access.visibleNote(call, noteId));
}

/** Titles of a visible note's ancestors below the root, such as `Home > Kitchen`. Empty for the root's children. */
export async function pathOf(call: TriliumCall, note: Pick<Note, "noteId" | "parentNoteIds">): Promise<string> {
  const titles: string[] = [];
  const seen = new Set([note.noteId]);
  const { root } = call.grant.trilium;
  for (let current = note; current.noteId !== root && !current.parentNoteIds.includes(root);) {
    const candidates = await Promise.all(current.parentNoteIds.map((id) => call.notes.get(id)));
    const inside: Note[] = [];
    for (const parent of candidates) {
      if (parent && !seen.has(parent.noteId) && await access.isInRoot(call, parent)) inside.push(parent);
    }
    const visible = await access.visibleAmong(call, inside);
    const parent = visible.find((each) => !isSystemId(each.noteId)) ?? inside[0];
    if (!parent) break;
    if (visible.includes(parent)) titles.unshift(parent.title);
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
  /** It lies in another place too that the caller can see. */
  isClone: boolean;
  isArchived: boolean;
}

/** A note and its descendants down to `depth`, in display order. A clone's children are listed once. */
export async function treeOf(call: TriliumCall, noteId: string, depth: number): Promise<TreeEntry[]> {
  const top = await access.visibleNote(call, noteId);
  const notes = new Map([[top.noteId, top]]);
  const asked = new Set([top.noteId]);
  let level = [top];
  for (let reached = 0; reached < depth && level.length > 0; reached++) {
    const ids = [...new Set(level.flatMap(childIdsOf))].filter((id) => !asked.has(id));
    for (const id of ids) asked.add(id);
    level = (await access.notesById(call, ids)).filter((note) => !access.isExcluded(note));
    for (const note of level) notes.set(note.noteId, note);
  }

  const entries: TreeEntry[] = [];
  const expanded = new Set<string>();
  const pending = [{ note: top, level: 0 }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { note, level } = next;
    const expands = level < depth && !expanded.has(note.noteId);
    const needsFilter = (!expands && note.childNoteIds.length > 0) || note.parentNoteIds.length > 1;
    const shown = needsFilter ? await access.shownNote(call, note) : note;
    const title = note.isProtected ? undefined : note.title;
    entries.push({
      noteId: note.noteId,
      title,
      type: note.type,
      level,
      childrenBelow: expands ? 0 : childIdsOf(shown).length,
      isClone: strongParentIds(shown).length > 1,
      isArchived: labelOf(note, "archived") !== undefined,
    });
    if (!expands) continue;
    expanded.add(note.noteId);
    for (const id of childIdsOf(note).toReversed()) {
      const child = notes.get(id);
      if (child) pending.push({ note: child, level: level + 1 });
    }
  }
  return entries;
}

export async function getBranch(call: TriliumCall, branchId: string): Promise<Branch> {
  return (await access.visibleBranch(call, branchId)).branch;
}

export async function getAttribute(call: TriliumCall, attributeId: string): Promise<Attribute> {
  return withoutPassword((await access.visibleAttribute(call, attributeId)).attribute);
}
