import { quote, UserError } from "../../lib/errors.ts";
import { assertNoHiddenNeighbours, withoutHiddenEvidence } from "../access/queries.ts";
import { depthBelow, isConcealed, visibleNote } from "../access/visibility.ts";
import { isSystemId } from "../api/ids.ts";
import { type Query, testsOf } from "../api/query/types.ts";
import type { Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { hitsFor } from "./conditions.ts";
import { sortNotes } from "./order.ts";
import { withAllWords } from "./words.ts";

export interface SearchScope {
  ancestorNoteId?: string;
  /** `eq1`, `lt3` or `gt2`. */
  ancestorDepth?: string;
  includeArchivedNotes?: boolean;
  /** Leaves content out. */
  fastSearch?: boolean;
}

/** Whether a note that lies `depth` below the ancestor is asked for. */
export function depthTest(ancestorDepth: string): (depth: number) => boolean {
  const [, relation, digits] = /^(eq|lt|gt)?\s*(\d{1,3})$/.exec(ancestorDepth.trim().toLowerCase()) ?? [];
  if (!digits) throw new UserError(`ancestorDepth ${quote(ancestorDepth)} should be like eq1, lt3 or gt2.`);
  const bound = Number(digits);
  return (depth) => relation === "lt" ? depth < bound : relation === "gt" ? depth > bound : depth === bound;
}

/**
 * Every visible note that matches, as Trilium's own search finds them: in the query's order, or else best first. The
 * notes are unfiltered; pass them through `shownNote` or `shownAttributes` before showing more than a title.
 */
export async function searchInTrilium(call: TriliumCall, query: Query, scope: SearchScope = {}): Promise<Note[]> {
  const wanted = scope.ancestorDepth === undefined ? undefined : depthTest(scope.ancestorDepth);
  const { noteId: ancestorNoteId } = await visibleNote(call, scope.ancestorNoteId ?? "root");
  await assertNoHiddenNeighbours(call, query);
  for (const test of testsOf(query.condition)) {
    if (test.path.at(-1) === "noteid" && test.value === "root") test.value = call.grant.trilium.root;
  }
  const { fastSearch, includeArchivedNotes } = scope;
  const hits = await hitsFor(call, query, { ancestorNoteId, fastSearch, includeArchivedNotes });
  call.notes.add(hits);

  let notes = [...new Map(hits.map((note) => [note.noteId, note])).values()]
    .filter((note) => !isConcealed(note) && (!isSystemId(note.noteId) || isSystemId(ancestorNoteId)));
  // Trilium ignores its own depth parameter for the root.
  if (wanted) {
    const placed: Note[] = [];
    for (const note of notes) {
      const depth = await depthBelow(call, note, ancestorNoteId);
      if (depth !== undefined && wanted(depth)) placed.push(note);
    }
    notes = placed;
  }
  notes = await withoutHiddenEvidence(call, notes, query);
  notes = await withAllWords(call, notes, query.words, { readContent: !fastSearch });
  return (await sortNotes(call, notes, query.order)).slice(0, query.limit);
}
