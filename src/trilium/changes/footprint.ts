import type { Footprint } from "../../journal/change.ts";

// `note ID` is a note's existence, and `within ID` anything that its fingerprint covers. Other names are single parts.

/** For a change to one part of a note, such as its content or an attribute. `parentIds` gain, lose or reorder a child. */
export function partOf(noteId: string, part: string, parentIds: string[] = []): Footprint {
  return {
    touches: [`${part} ${noteId}`, ...[noteId, ...parentIds].map((id) => `within ${id}`)],
    needs: [`${part} ${noteId}`, ...[noteId, ...parentIds].map((id) => `note ${id}`)],
  };
}

/** For notes that came or went as a whole. */
export function wholeNotes(noteIds: string[], parentIds: string[] = []): Footprint {
  return {
    touches: [...noteIds.map((id) => `note ${id}`), ...parentIds.map((id) => `within ${id}`)],
    needs: noteIds.flatMap((id) => [`note ${id}`, `within ${id}`]),
  };
}
