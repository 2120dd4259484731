import { quote, UserError } from "../../lib/errors.ts";
import * as access from "../access/mod.ts";
import { isSystemId } from "../api/ids.ts";
import { type Condition, type Query, type Test, testsOf } from "../api/query/types.ts";
import { writeQuery } from "../api/query/write.ts";
import type { Note, SearchRequest } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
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
  const { noteId: ancestorNoteId } = await access.visibleNote(call, scope.ancestorNoteId ?? "root");
  access.assertNoPasswordTest(query);
  await access.assertNoHiddenNeighbours(call, query);
  for (const test of testsOf(query.condition)) {
    if (test.path.at(-1) === "noteid" && test.value === "root") test.value = call.grant.trilium.root;
  }
  const { fastSearch, includeArchivedNotes } = scope;
  const hits = await hitsFor(call, query, { ancestorNoteId, fastSearch, includeArchivedNotes });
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

// Trilium compares an attribute on the note that owns it, and then answers with all that inherit it. So beside words, an
// ancestor or another condition, it both misses heirs and returns heirs that fail the rest. Alone, a comparison is right.

const comparesAttribute = ({ path, operator }: Test): boolean =>
  operator !== undefined && (path[0] === "labels" || path[0] === "relations");

const isSafe = (condition: Condition): boolean => !testsOf(condition).some(comparesAttribute);

/** A safe condition that holds wherever this one does. Returns undefined when that is always true. */
function widened(condition: Condition): Condition | undefined {
  if (isSafe(condition)) return condition;
  if (condition.kind === "test") return { kind: "test", path: condition.path.slice(0, 2) };
  if (condition.kind === "not") return undefined;
  const of = condition.of.map(widened).filter((part) => part !== undefined);
  if (of.length === 0 || (condition.kind === "or" && of.length < condition.of.length)) return undefined;
  return of.length === 1 ? of[0] : { kind: condition.kind, of };
}

async function testFor(call: TriliumCall, condition: Condition): Promise<(note: Note) => boolean> {
  if (condition.kind === "test" || isSafe(condition)) {
    const search = writeQuery({ words: [], exact: false, condition });
    const ids = new Set((await access.findAll(call, search, call.grant.trilium.root)).map((note) => note.noteId));
    return (note) => ids.has(note.noteId);
  }
  const tests: ((note: Note) => boolean)[] = [];
  for (const part of [condition.of].flat()) tests.push(await testFor(call, part));
  if (condition.kind === "not") return (note) => !tests[0]!(note);
  return (note) => condition.kind === "and" ? tests.every((test) => test(note)) : tests.some((test) => test(note));
}

type SearchOptions = Omit<SearchRequest, "search">;

/** Trilium's hits for a query, unfiltered, with each comparison of an attribute asked on its own. */
export async function hitsFor(call: TriliumCall, query: Query, options: SearchOptions): Promise<Note[]> {
  const { condition } = query;
  const search = writeQuery({ ...query, condition: condition && widened(condition) });
  let notes = await call.etapi.search({ ...options, search });
  for (const part of condition?.kind === "and" ? condition.of : condition ? [condition] : []) {
    if (notes.length > 0 && !isSafe(part)) notes = notes.filter(await testFor(call, part));
  }
  return notes;
}
