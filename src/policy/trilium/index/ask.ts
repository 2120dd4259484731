import type { Term } from "../../../search/query.ts";
import type { Match } from "../../../search/text_index.ts";
import type { Query } from "../../../trilium/query/types.ts";
import type { Note } from "../../../trilium/types.ts";
import { hiddenNotes } from "../access/hidden.ts";
import { isConcealed, visibleNote } from "../access/visibility.ts";
import { sortNotes } from "../read/order.ts";
import { depthTest, type SearchScope } from "../read/search.ts";
import type { Session } from "../session.ts";
import { briefly, type Feed } from "./feed.ts";
import { IDS_AT_ONCE } from "./listing.ts";

/** The hits from `start` up to but not including `end`. */
export interface Range {
  start: number;
  end: number;
}

export interface Hits {
  /** Those in the range, with their current metadata, unfiltered. */
  hits: { note: Note; missing?: string[] }[];
  total: number;
}

export interface Question {
  query: Query;
  terms: Term[];
  scope: SearchScope;
  range: Range;
}

/** A subtree of this size costs less to list whole than the latest edits of all notes, and then nothing in it is stale. */
const SMALL_SUBTREE = 1_000;
/** How long a note that has left the configured root may still be counted in a total. */
const MAX_COUNT_AGE_MS = 30_000;

/** The index's answer, or nothing where it cannot give a complete one. */
export async function askIndex(session: Session, feed: Feed, question: Question): Promise<Hits | undefined> {
  try {
    if (!await feed.isComplete()) return undefined;
    const { noteId: ancestorId } = await visibleNote(session, question.scope.ancestorNoteId ?? "root");
    const isRoot = ancestorId === session.connection.root;
    const isSmall = !isRoot && feed.mirror.depthsBelow(ancestorId).size <= SMALL_SUBTREE;
    // The index holds what lies in the tree, and Trilium's hidden subtree does not.
    if (!isRoot && !feed.mirror.get(ancestorId)) return undefined;
    await feed.listing.catchUp(session, isSmall ? ancestorId : undefined);
    const found = await checkedHits(session, feed, question, ancestorId);
    if (isSmall || !found || (found.total > 0 && !found.hits[0]?.missing)) return found;
    // Before saying that no note has the words, let a sweep that is due look for one that came by sync.
    const { changes } = feed.mirror;
    await briefly(feed.work());
    return feed.mirror.changes === changes ? found : await checkedHits(session, feed, question, ancestorId);
  } catch (error) {
    if (feed.failed(error)) return undefined;
    throw error;
  }
}

/** Searches, has Trilium confirm the matches, and searches again for as long as that shows the mirror to be behind. */
async function checkedHits(
  session: Session,
  feed: Feed,
  { query, terms, scope, range }: Question,
  ancestorId: string,
): Promise<Hits | undefined> {
  const { mirror, listing } = feed;
  const { root } = session.connection;
  const atDepth = scope.ancestorDepth === undefined ? undefined : depthTest(scope.ancestorDepth);
  const search = (): Match[] => {
    const depths = ancestorId !== root || atDepth ? mirror.depthsBelow(ancestorId) : undefined;
    const accept = depths && ((id: string) => depths.has(id) && (atDepth?.(depths.get(id)!) ?? true));
    return mirror.search(terms, { ...scope, accept });
  };
  const current = new Map<string, Note>();
  for (let round = 0; await feed.isComplete(); round++) {
    const { changes } = mirror;
    const matches = search();
    let checksAll = matches.length <= IDS_AT_ONCE || query.order.length > 0 || round > 2;
    if (!checksAll) {
      // Too many to confirm one by one, yet the total must count no hidden note.
      const hidden = await hiddenNotes(session);
      checksAll = matches.some(({ key }) => hidden.has(key) && !current.has(key));
      if (root !== "root") await feed.work(MAX_COUNT_AGE_MS);
    }
    const keys = matches.map(({ key }) => key);
    const shown = keys.slice(range.start, range.end);
    // Their ancestors say where the hits lie now, and are needed for the paths anyway.
    const ids = mirror.withAncestors(query.order.length > 0 ? keys : shown).union(new Set(checksAll ? keys : []));
    for (const note of await listing.recheck(session, [...ids].filter((id) => !current.has(id)))) {
      current.set(note.noteId, note);
    }
    if (mirror.changes !== changes) continue;

    const notesOf = (ids: string[]): Note[] => ids.map((id) => current.get(id)!).filter((note) => !isConcealed(note));
    const end = Math.min(range.end, query.limit ?? Infinity);
    const notes = query.order.length > 0
      ? (await sortNotes(session, notesOf(keys), query.order)).slice(range.start, end)
      : notesOf(keys.slice(range.start, end));
    const missing = new Map(matches[0]?.missing ? matches.map((match) => [match.key, match.missing]) : []);
    return {
      hits: notes.map((note) => ({ note, missing: missing.get(note.noteId) })),
      total: Math.min(matches.length, query.limit ?? Infinity),
    };
  }
  return undefined;
}
