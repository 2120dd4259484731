import type { Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { exclusionOf, reachingParentIds } from "./exclusion.ts";

// The rule of exclusion.ts, applied to one note in Trilium. It costs a request for each ancestor.

/** Every way up ends at Trilium's root, so calls in quick succession share one look at it. */
const ROOT_MAX_AGE_MS = 1_000;
/** This many reads, none more than `maxGapMs` after the last, are a program going through the notebook. */
const RUN = { reads: 30, maxGapMs: 250, maxAgeMs: 5_000 };

/** Counts a read, and says how old its knowledge of ancestors may be: 0, except in a run, which would keep Trilium busy. */
export function ancestorMaxAgeForRead({ backend: { caches } }: TriliumCall): number {
  const at = Date.now();
  caches.reads = { at, count: at - caches.reads.at <= RUN.maxGapMs ? caches.reads.count + 1 : 1 };
  return caches.reads.count > RUN.reads ? RUN.maxAgeMs : 0;
}

/** When the note was last found not to be excluded, if that is recent enough to count. */
function recentlyOpenAt({ backend }: TriliumCall, noteId: string, maxAgeMs: number): number | undefined {
  const at = backend.caches.openAt.get(noteId) ?? -Infinity;
  const age = Date.now() - at;
  return age >= 0 && age < Math.max(maxAgeMs, noteId === "root" ? ROOT_MAX_AGE_MS : 0) ? at : undefined;
}

/** Asks for a note and for the ancestors that it had last time, all at once, which saves a round trip for each level. */
export function prefetchAncestry(call: TriliumCall, noteId: string, maxAgeMs = 0): void {
  const ids = new Set([noteId]);
  for (const id of ids) {
    // A failure is reported by whoever waits for that note.
    call.notes.get(id).catch(() => {});
    for (const parentId of call.backend.caches.parentIds.get(id) ?? []) {
      if (recentlyOpenAt(call, parentId, maxAgeMs) === undefined) ids.add(parentId);
    }
  }
}

/** Looks for a way up to the root that passes no excluded note. */
export async function isExcludedInPlace(call: TriliumCall, note: Note, maxAgeMs = 0): Promise<boolean> {
  const { caches } = call.backend;
  const startedAt = Date.now();
  // `way` holds the ancestors that were passed to get to a note.
  const ancestry = new Map([[note.noteId, { note, way: [] as string[] }]]);
  for (const [noteId, { note: each, way }] of ancestry) {
    const exclusion = exclusionOf(each);
    if (exclusion === "excluded") continue;
    const parentIds = exclusion === "exempt" ? [] : reachingParentIds(noteId, each);
    caches.parentIds.set(noteId, parentIds);
    const openAt = parentIds.length === 0
      ? startedAt
      : parentIds.map((id) => recentlyOpenAt(call, id, maxAgeMs)).find((at) => at !== undefined);
    if (openAt !== undefined) {
      for (const id of way) caches.openAt.set(id, openAt);
      return false;
    }
    for (const id of parentIds) prefetchAncestry(call, id, maxAgeMs);
    for (const parent of await Promise.all(parentIds.map((id) => call.notes.get(id)))) {
      if (parent) ancestry.getOrInsert(parent.noteId, { note: parent, way: [...way, parent.noteId] });
    }
  }
  return true;
}
