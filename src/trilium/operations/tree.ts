import { RESULT_TOKENS } from "../../lib/limits.ts";
import { estimateTokens } from "../../lib/paging.ts";
import * as access from "../access/mod.ts";
import { labelOf } from "../api/attributes.ts";
import { childIdsOf, strongParentIds } from "../api/ids.ts";
import type { Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { childIdsInOrder } from "./child_order.ts";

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

/** `size` counts the node and all below it. */
type TreeNode = { note: Note; entry: TreeEntry; children: TreeNode[]; size: number };

/** One request for each level. */
async function notesDownTo(call: TriliumCall, top: Note, depth: number): Promise<Map<string, Note>> {
  const notes = new Map([[top.noteId, top]]);
  const asked = new Set([top.noteId]);
  let level = [top];
  for (let reached = 0; reached < depth && level.length > 0; reached++) {
    const ids = [...new Set(level.flatMap(childIdsOf))].filter((id) => !asked.has(id));
    for (const id of ids) asked.add(id);
    level = (await access.notesById(call, ids)).filter((note) => !access.isExcluded(note));
    for (const note of level) notes.set(note.noteId, note);
  }
  return notes;
}

async function nodesOf(call: TriliumCall, top: Note, depth: number): Promise<TreeNode> {
  const notes = await notesDownTo(call, top, depth);
  const expanded = new Set<string>();
  const nodeOf = async (note: Note, level: number): Promise<TreeNode> => {
    const expands = level < depth && !expanded.has(note.noteId);
    if (expands) expanded.add(note.noteId);
    const needsFilter = (!expands && note.childNoteIds.length > 0) || note.parentNoteIds.length > 1;
    const shown = needsFilter ? await access.shownNote(call, note) : note;
    const entry: TreeEntry = {
      noteId: note.noteId,
      title: note.isProtected ? undefined : note.title,
      type: note.type,
      level,
      childrenBelow: expands ? 0 : childIdsOf(shown).length,
      isClone: strongParentIds(shown).length > 1,
      isArchived: labelOf(note, "archived") !== undefined,
    };
    const children: TreeNode[] = [];
    for (const child of expands ? childIdsOf(note).flatMap((id) => notes.get(id) ?? []) : []) {
      children.push(await nodeOf(child, level + 1));
    }
    return { note, entry, children, size: children.reduce((sum, { size }) => sum + size, 1) };
  };
  return await nodeOf(top, 0);
}

/**
 * A note and its descendants down to `depth`. A clone's children are listed once. Display order takes a request for each
 * note, so only the page from `offset` is put in it.
 */
export async function treeOf(call: TriliumCall, noteId: string, depth: number, offset: number): Promise<TreeEntry[]> {
  const entries: TreeEntry[] = [];
  let tokensLeft = RESULT_TOKENS;
  const pending = [await nodesOf(call, await access.visibleNote(call, noteId), depth)];
  for (let node = pending.pop(); node; node = pending.pop()) {
    const { note, entry, children, size } = node;
    if (tokensLeft > 0 && entries.length + size > offset && children.length > 1) {
      const ranks = new Map((await childIdsInOrder(call, note)).map((id, rank) => [id, rank]));
      const rankOf = (child: TreeNode): number => ranks.get(child.note.noteId) ?? ranks.size;
      children.sort((a, b) => rankOf(a) - rankOf(b));
    }
    if (entries.length >= offset && tokensLeft > 0) tokensLeft -= estimateTokens(entry.noteId) + 1;
    entries.push(entry);
    for (const child of children.toReversed()) pending.push(child);
  }
  return entries;
}
