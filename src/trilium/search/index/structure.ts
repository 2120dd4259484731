// Deleting, moving and labelling a note change no date, so asking for the latest edits misses them. But each of them shows
// in the structure: the notes that have children or labels, which are mostly a small part of all.
import { isSystemId } from "../../api/ids.ts";
import type { Note } from "../../api/types.ts";
import type { Mirror } from "./mirror.ts";

const PARENTS = "note.childrenCount > 0";
const LABELLED = "note.ownedLabelCount > 0";

export interface Structure {
  reach: "whole" | "parents" | "none";
  /** Trilium lists it for any of these. */
  conditions: string[];
  /** Its notes as the mirror knows them. */
  noteIds: string[];
}

/** As much of the structure of these notes as has no more than `limit` notes. */
export function structureOf(mirror: Mirror, noteIds: string[], limit: number): Structure {
  const whole = noteIds.filter((id) => {
    const entry = mirror.get(id);
    return entry?.hasChildren || entry?.hasLabels;
  });
  if (whole.length <= limit) return { reach: "whole", conditions: [PARENTS, LABELLED], noteIds: whole };
  const parents = whole.filter((id) => mirror.get(id)!.hasChildren);
  if (parents.length <= limit) return { reach: "parents", conditions: [PARENTS], noteIds: parents };
  return { reach: "none", conditions: [], noteIds: [] };
}

/** The notes that have left the structure, and the children that a parent has gained or lost. */
export function displaced(mirror: Mirror, structure: Structure, listed: Note[]): string[] {
  const listedIds = new Set(listed.map((note) => note.noteId));
  const unlisted = structure.noteIds.filter((id) => !listedIds.has(id));
  const ids = unlisted.concat(unlisted.flatMap((id) => mirror.childrenOf(id)));
  for (const { noteId, childNoteIds } of listed) {
    const known = mirror.childrenOf(noteId);
    if (known.toSorted().join() === childNoteIds.toSorted().join()) continue;
    for (const id of new Set(known).symmetricDifference(new Set(childNoteIds))) ids.push(id);
  }
  return [...new Set(ids)].filter((id) => !isSystemId(id));
}
