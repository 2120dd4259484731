import { quote, UserError } from "../../lib/errors.ts";
import * as access from "../access/mod.ts";
import { isSystemId } from "../api/ids.ts";
import { listInSlices } from "../api/query/slices.ts";
import { type Query, testsOf } from "../api/query/types.ts";
import { writeQuery } from "../api/query/write.ts";
import type { Note, SearchRequest } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { type ContentFilter, isSafe, notesWhere, widened } from "./conditions.ts";
import { byTitle, sortNotes } from "./order.ts";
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
 * Every visible note that matches, as Trilium's own search finds them: in the query's order, or else best first for words and by title for conditions. The
 * notes are unfiltered; pass them through `shownNote` or `shownAttributes` before showing more than a title.
 */
export async function searchInTrilium(
  call: TriliumCall,
  query: Query,
  scope: SearchScope = {},
  content?: ContentFilter,
): Promise<Note[]> {
  const wanted = scope.ancestorDepth === undefined ? undefined : depthTest(scope.ancestorDepth);
  const { noteId: ancestorNoteId } = await access.visibleNote(call, scope.ancestorNoteId ?? "root");
  access.assertNoPasswordTest(query);
  await access.assertNoHiddenNeighbours(call, query);
  for (const test of testsOf(query.condition)) {
    if (test.path.at(-1) === "noteid" && test.value === "root") test.value = call.grant.trilium.root;
  }
  const { fastSearch, includeArchivedNotes } = scope;
  const hits = await hitsFor(call, query, { ancestorNoteId, fastSearch, includeArchivedNotes }, content);
  call.notes.add(hits);

  let notes = [...new Map(hits.map((note) => [note.noteId, note])).values()]
    .filter((note) => !isSystemId(note.noteId) || isSystemId(ancestorNoteId));
  notes = await access.visibleAmong(call, notes);
  // Trilium ignores its own depth parameter for the root.
  if (wanted) {
    const placed: Note[] = [];
    for (const note of notes) {
      const depth = await access.depthBelow(call, note, ancestorNoteId);
      if (depth !== undefined && wanted(depth)) placed.push(note);
    }
    notes = placed;
  }
  notes = await access.withoutHiddenEvidence(call, notes, query);
  notes = await withAllWords(call, notes, { words: query.words, fastSearch });
  return (await sortNotes(call, notes, query.order)).slice(0, query.limit);
}

type SearchOptions = Omit<SearchRequest, "search">;

/** Trilium's hits for a query, unfiltered. Each part that it would get wrong is asked on its own or worked out here. */
export async function hitsFor(
  call: TriliumCall,
  query: Query,
  options: SearchOptions,
  content?: ContentFilter,
): Promise<Note[]> {
  const { condition, words } = query;
  const request = { ...options, search: writeQuery({ ...query, condition: condition && widened(condition, content) }) };
  const notes = words.length > 0
    ? await call.etapi.search(request)
    : (await listInSlices(call.etapi, request)).sort(byTitle);
  const parts = condition?.kind === "and" ? condition.of : condition ? [condition] : [];
  const of = parts.filter((part) => !isSafe(part, content));
  return of.length > 0 ? await notesWhere(call, { kind: "and", of }, notes, content) : notes;
}
