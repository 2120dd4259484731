import { findAll } from "../access/lookup.ts";
import { type Condition, type Query, type Test, testsOf } from "../api/query/types.ts";
import { writeQuery } from "../api/query/write.ts";
import type { Note, SearchRequest } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";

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
    const ids = new Set((await findAll(call, search, call.grant.trilium.root)).map((note) => note.noteId));
    return (note) => ids.has(note.noteId);
  }
  const tests: ((note: Note) => boolean)[] = [];
  for (const part of [condition.of].flat()) tests.push(await testFor(call, part));
  if (condition.kind === "not") return (note) => !tests[0]!(note);
  return (note) => condition.kind === "and" ? tests.every((test) => test(note)) : tests.some((test) => test(note));
}

/** Trilium's hits for a query, unfiltered, with each comparison of an attribute asked on its own. */
export async function hitsFor(
  call: TriliumCall,
  query: Query,
  options: Omit<SearchRequest, "search">,
): Promise<Note[]> {
  const { condition } = query;
  const search = writeQuery({ ...query, condition: condition && widened(condition) });
  let notes = await call.etapi.search({ ...options, search });
  for (const part of condition?.kind === "and" ? condition.of : condition ? [condition] : []) {
    if (notes.length > 0 && !isSafe(part)) notes = notes.filter(await testFor(call, part));
  }
  return notes;
}
