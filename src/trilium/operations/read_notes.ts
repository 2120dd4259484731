import * as access from "../access/mod.ts";
import { withoutPassword } from "../api/attributes.ts";
import type { AppInfo } from "../api/etapi.ts";
import { isSystemId } from "../api/ids.ts";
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

export async function getBranch(call: TriliumCall, branchId: string): Promise<Branch> {
  return (await access.visibleBranch(call, branchId)).branch;
}

export async function getAttribute(call: TriliumCall, attributeId: string): Promise<Attribute> {
  return withoutPassword((await access.visibleAttribute(call, attributeId)).attribute);
}
