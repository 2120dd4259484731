import { quote, UserError } from "../../lib/errors.ts";
import { encodeSegment } from "../../lib/http.ts";

/** A branch id is two note ids joined by `_`. */
const ID = /^\w{1,257}$/;

function checkId(id: string): string {
  if (!ID.test(id)) throw new UserError(`${quote(id)} is not an id: ids hold only letters, digits and _.`);
  return id;
}

/** Builds a route in which every inserted value is a checked, encoded id. */
export function route(parts: TemplateStringsArray, ...ids: string[]): string {
  return String.raw(parts, ...ids.map((id) => encodeSegment(checkId(id))));
}

/** Trilium's built-in notes: the hidden subtree, options, help and the share root. */
export function isSystemId(noteId: string): boolean {
  return noteId.startsWith("_");
}

/** A note's children in display order. The root also lists the hidden subtree, which is no part of the user's tree. */
export function childIdsOf({ childNoteIds }: { childNoteIds: string[] }): string[] {
  return childNoteIds.filter((id) => id !== "_hidden");
}

export function branchIdOf(parentNoteId: string, noteId: string): string {
  return `${parentNoteId}_${noteId}`;
}

export const SHARE_ROOT = "_share";

/** The parents that keep a note alive. A branch under the share root or the bookmarks does not. */
export function strongParentIds({ parentNoteIds }: { parentNoteIds: string[] }): string[] {
  return parentNoteIds.filter((id) => id !== SHARE_ROOT && id !== "_lbBookmarks");
}
