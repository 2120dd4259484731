import { effectiveName, isLabelOn, labelOf } from "../api/attributes.ts";
import { isSystemId, strongParentIds } from "../api/ids.ts";
import type { Attribute, Note } from "../api/types.ts";

// The rule of #excludeFromLlm, with no request: a note is excluded if it has the label, or if all its parents are
// excluded and it is not exempt. ancestry.ts applies the rule to Trilium's current state.

export const EXCLUDE_LABEL = "excludeFromLlm";

/** What a note's label says. `exempt` is `#excludeFromLlm=false`. */
export type Exclusion = "excluded" | "exempt";

/** All that the rule needs of a note. */
export interface PlacedNote {
  parentNoteIds: string[];
  exclusion?: Exclusion;
}

/** The attribute hides its note, or new children. */
export function isExclusion({ type, name }: Pick<Attribute, "type" | "name">): boolean {
  return type === "label" && effectiveName(name) === EXCLUDE_LABEL.toLowerCase();
}

/** By the note's label alone, be it owned or inherited. A note without it may still lie in an excluded folder. */
export function isExcluded(note: Pick<Note, "attributes">): boolean {
  return isLabelOn(note, EXCLUDE_LABEL);
}

export function exclusionOf(note: Pick<Note, "noteId" | "attributes" | "parentNoteIds">): Exclusion | undefined {
  if (isExcluded(note)) return "excluded";
  // A `false` that is inherited from higher up does not reach past an excluded folder in between.
  const ownerId = labelOf(note, EXCLUDE_LABEL)?.noteId;
  return ownerId === note.noteId || note.parentNoteIds.some((id) => id === ownerId) ? "exempt" : undefined;
}

/** The parents through which a note is reached. Sharing or bookmarking a note gives it no such parent. */
export function reachingParentIds(noteId: string, note: Pick<Note, "parentNoteIds">): string[] {
  return noteId === "root" || isSystemId(noteId) ? [] : strongParentIds(note);
}

/**
 * The ids of the excluded notes in a tree, given by id. A parent that is not in `notes` is ignored, so a note none of whose
 * parents is there counts as a top of the tree.
 */
export function excludedIdsIn(notes: ReadonlyMap<string, PlacedNote>): Set<string> {
  const reached = new Set<string>();
  const children = new Map<string, string[]>();
  for (const [noteId, note] of notes) {
    if (note.exclusion === "excluded") continue;
    const parentIds = reachingParentIds(noteId, note).filter((id) => notes.has(id));
    if (note.exclusion === "exempt" || parentIds.length === 0) reached.add(noteId);
    for (const id of parentIds) children.getOrInsert(id, []).push(noteId);
  }
  for (const noteId of reached) for (const id of children.get(noteId) ?? []) reached.add(id);
  return new Set(notes.keys().filter((id) => !reached.has(id)));
}
