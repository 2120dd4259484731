import type { Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { exclusionOf, reachingParentIds } from "./exclusion.ts";

// The rule of exclusion.ts, applied to one note in Trilium. It costs a request for each ancestor.

/** Every way up ends at Trilium's root, so calls in quick succession share one look at it. */
const ROOT_MAX_AGE_MS = 1_000;

const isKnownOpen = ({ backend }: TriliumCall, noteId: string): boolean =>
  noteId === "root" && Date.now() < backend.caches.rootIsOpenUntil;

/** Asks for a note and for the ancestors that it had last time, all at once, which saves a round trip for each level. */
export function prefetchAncestry(call: TriliumCall, noteId: string): void {
  const ids = new Set([noteId]);
  for (const id of ids) {
    // A failure is reported by whoever waits for that note.
    call.notes.get(id).catch(() => {});
    for (const parentId of call.backend.caches.parentIds.get(id) ?? []) {
      if (!isKnownOpen(call, parentId)) ids.add(parentId);
    }
  }
}

/** Looks for a way up to the root that passes no excluded note. */
export async function isExcludedInPlace(call: TriliumCall, note: Note): Promise<boolean> {
  const { caches } = call.backend;
  const startedAt = Date.now();
  const ancestry = new Map([[note.noteId, note]]);
  for (const [noteId, each] of ancestry) {
    const exclusion = exclusionOf(each);
    if (exclusion === "excluded") continue;
    if (noteId === "root") caches.rootIsOpenUntil = startedAt + ROOT_MAX_AGE_MS;
    const parentIds = exclusion === "exempt" ? [] : reachingParentIds(noteId, each);
    caches.parentIds.set(noteId, parentIds);
    if (parentIds.length === 0 || parentIds.some((id) => isKnownOpen(call, id))) return false;
    for (const id of parentIds) prefetchAncestry(call, id);
    for (const parent of await Promise.all(parentIds.map((id) => call.notes.get(id)))) {
      if (parent) ancestry.getOrInsert(parent.noteId, parent);
    }
  }
  return true;
}
