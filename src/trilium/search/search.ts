import { quote, UserError } from "../../lib/errors.ts";
import { isSystemId } from "../api/ids.ts";
import { type Query, testsOf } from "../api/query/types.ts";
import type { Note } from "../api/types.ts";
import { isAnythingHidden, shownAttributes } from "../access/hidden.ts";
import { depthBelow, isConcealed, visibleNote } from "../access/visibility.ts";
import type { Session } from "../session.ts";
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

/** A condition on a neighbour's id tells nothing, as long as that neighbour is visible and is only one step away. */
async function assertNoWalk(session: Session, query: Query): Promise<void> {
  const walks = testsOf(query.condition).filter(({ path }) =>
    ["parents", "children", "ancestors"].includes(path[0]!) || (path[0] === "relations" && path.length > 2)
  );
  if (walks.length === 0 || !await isAnythingHidden(session)) return;
  for (const { path, operator, value = "" } of walks) {
    const byId = path.at(-1) === "noteid" && path.length === (path[0] === "relations" ? 3 : 2) && operator === "=";
    if (!byId || !/^\w+$/.test(value)) {
      throw new UserError(
        "Conditions on parents, children, ancestors and relation targets are limited on this server to " +
          "`.noteId = ID`. Find that note first and use its id, or use ancestorNoteId and ancestorDepth.",
      );
    }
    await visibleNote(session, value);
  }
}

/** Drops the notes for which a hidden attribute could have decided a condition, whichever way it did. */
async function withoutHiddenEvidence(session: Session, notes: Note[], query: Query): Promise<Note[]> {
  const named = new Set([
    ...testsOf(query.condition).flatMap(({ path }) => path[0] === "labels" || path[0] === "relations" ? [path[1]] : []),
    ...query.order.flatMap(({ key }) => key.startsWith("#") ? [key.slice(1)] : []),
  ]);
  if (named.size === 0) return notes;
  const kept: Note[] = [];
  for (const note of notes) {
    const attributes = note.attributes.filter(({ name }) => named.has(name.toLowerCase()));
    const shown = await shownAttributes(session, { ...note, attributes });
    // A relation of the note's own may be hidden beside one that is shown: a test on a visible target needs only that.
    const decisive = attributes.filter((each) =>
      !shown.includes(each) && (each.type === "label" || shown.length === 0)
    );
    if (decisive.length === 0) kept.push(note);
  }
  return kept;
}

/**
 * Every visible note that matches, as Trilium's own search finds them: in the query's order, or else best first. The
 * notes are unfiltered; pass them through `present` or `shownAttributes` before showing more than a title.
 */
export async function search(session: Session, query: Query, scope: SearchScope = {}): Promise<Note[]> {
  const wanted = scope.ancestorDepth === undefined ? undefined : depthTest(scope.ancestorDepth);
  const { noteId: ancestorNoteId } = await visibleNote(session, scope.ancestorNoteId ?? "root");
  await assertNoWalk(session, query);
  for (const test of testsOf(query.condition)) {
    if (test.path.at(-1) === "noteid" && test.value === "root") test.value = session.connection.root;
  }
  const { fastSearch, includeArchivedNotes } = scope;
  const hits = await hitsFor(session, query, { ancestorNoteId, fastSearch, includeArchivedNotes });
  session.remember(hits);

  let notes = [...new Map(hits.map((note) => [note.noteId, note])).values()]
    .filter((note) => !isConcealed(note) && (!isSystemId(note.noteId) || isSystemId(ancestorNoteId)));
  // Trilium ignores its own depth parameter for the root.
  if (wanted) {
    const placed: Note[] = [];
    for (const note of notes) {
      const depth = await depthBelow(session, note, ancestorNoteId);
      if (depth !== undefined && wanted(depth)) placed.push(note);
    }
    notes = placed;
  }
  notes = await withoutHiddenEvidence(session, notes, query);
  notes = await withAllWords(session, notes, query.words, { readContent: !fastSearch });
  return (await sortNotes(session, notes, query.order)).slice(0, query.limit);
}
