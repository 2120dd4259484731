import { mapPooled } from "../../lib/pool.ts";
import { type Term, termsOf } from "../../search/query.ts";
import { formatAttribute } from "../api/attributes.ts";
import { parseOrderKey, parseQuery } from "../api/query/parse.ts";
import { isPlainQuery, type Query } from "../api/query/types.ts";
import { writeQuery } from "../api/query/write.ts";
import type { Note } from "../api/types.ts";
import { shownAttributes } from "../access/hidden.ts";
import { REQUESTS_AT_ONCE } from "../access/lookup.ts";
import type { Hits, Question } from "./index/ask.ts";
import type { Feed } from "./index/feed.ts";
import { existingFeed, openFeed, textOf } from "./index/mod.ts";
import { isTellingLabel } from "./index/note_text.ts";
import type { Session } from "../session.ts";
import { pathOf } from "../operations/read_notes.ts";
import { search, type SearchScope } from "./search.ts";

export interface FindRequest extends SearchScope {
  search: string;
  orderBy?: string;
  orderDirection?: "asc" | "desc";
  offset?: number;
  limit?: number;
}

/** Words are answered with a passage, and conditions with what conditions are about. */
export type Hit =
  & { noteId: string; title: string; path: string }
  & ({ heading?: string; passage?: string; missing?: string[] } | {
    type: string;
    dateModified: string;
    labels?: string;
  });

export interface Found {
  hits: Hit[];
  total: number;
  /** The query as Trilium was sent it; absent where the index answered. */
  sentToTrilium?: string;
}

const DEFAULT_HITS = 10;
/** About as many as one result can hold. */
const MAX_HITS = 150;
const LABEL_CHARS = 300;

/** Empty unless the index can answer the query. */
function plainTerms(query: Query): Term[] {
  if (!isPlainQuery(query)) return [];
  return termsOf(query.words.map((text) => ({ text, quoted: query.quoted.includes(text) })));
}

async function fromIndex(session: Session, feed: Feed | undefined, question: Question): Promise<Hits | undefined> {
  return feed && await (await import("./index/ask.ts")).askIndex(session, feed, question);
}

/** Every visible note that search_notes counts for the query, unless it could give partial matches only. */
export async function matchingNotes(session: Session, query: Query, scope: SearchScope): Promise<Note[]> {
  const terms = plainTerms(query);
  const feed = terms.length > 0 ? await existingFeed(session) : undefined;
  // A change is made once, so it cannot leave a note that came by sync to the next search.
  const current = await feed?.sweepIfOlder() ? feed : undefined;
  const found = await fromIndex(session, current, { query, terms, scope, range: { start: 0, end: Infinity } });
  return found?.hits.filter(({ missing }) => !missing).map(({ note }) => note) ?? await search(session, query, scope);
}

/** One page of hits, ready to show: from the index for plain words once it is built, and otherwise from Trilium. */
export async function findNotes(session: Session, request: FindRequest): Promise<Found> {
  const { search: text, orderBy = "", orderDirection, offset: start = 0, limit, ...scope } = request;
  const query = parseQuery(text);
  if (!/^\s*(?:relevan(?:ce|cy))?\s*$/i.test(orderBy)) {
    query.order = [{ key: parseOrderKey(orderBy), descending: orderDirection === "desc" }];
  }
  const range = { start, end: start + Math.min(limit ?? query.limit ?? DEFAULT_HITS, MAX_HITS) };
  const terms = plainTerms(query);
  const question = { query, terms, scope, range };
  const feed = terms.length > 0 ? await openFeed(session) : undefined;

  let found = await fromIndex(session, feed, question);
  let sentToTrilium: string | undefined;
  if (!found) {
    const notes = await search(session, query, scope);
    if (feed && notes.length === 0) {
      // A small collection is indexed in a moment, and may then give partial matches in place of nothing.
      await (await import("./index/feed.ts")).briefly(feed.work());
      found = await fromIndex(session, feed, question);
    }
    if (!found) sentToTrilium = writeQuery(query);
    found ??= { hits: notes.slice(range.start, range.end).map((note) => ({ note })), total: notes.length };
  }

  const hits = await mapPooled(found.hits, REQUESTS_AT_ONCE, async ({ note, missing }): Promise<Hit> => ({
    noteId: note.noteId,
    title: note.title,
    path: await pathOf(session, note),
    ...(terms.length === 0 ? await factsOf(session, note) : scope.fastSearch ? {} : await quote(session, note, terms)),
    ...(missing && { missing }),
  }));
  if (feed?.full) {
    session.notice(`${feed.full.message} Trilium answered instead; a narrower TRILIUM_ROOT would fit.`);
  } else if (feed && sentToTrilium && feed.isBuilding) {
    session.notice("Trilium answered; the index is still being built.");
  } else if (found.hits[0]?.missing) {
    session.notice("No note has all the words; these come closest.");
  } else if (feed && !sentToTrilium && found.total === 0) {
    session.notice("Words match from their beginning. To look inside words, use note.text *=* x.");
  }
  // Only now, so that this search's own requests do not queue behind it.
  void feed?.work();
  return { hits, total: found.total, sentToTrilium };
}

async function quote(session: Session, note: Note, terms: Term[]): Promise<{ heading?: string; passage?: string }> {
  const { bestPassage } = await import("../../search/passage.ts");
  const passage = bestPassage(await textOf(session, note) ?? "", terms);
  return { heading: passage?.heading, passage: passage?.text };
}

async function factsOf(session: Session, note: Note): Promise<{ type: string; dateModified: string; labels?: string }> {
  const shown = await shownAttributes(session, { ...note, attributes: note.attributes.filter(isTellingLabel) });
  const labels = [...new Set(shown.map((label) => formatAttribute({ ...label, isInheritable: false })))].join(" ");
  return {
    type: note.type,
    dateModified: note.dateModified.slice(0, "2000-01-01 00:00".length),
    labels: labels.length > LABEL_CHARS ? `${labels.slice(0, LABEL_CHARS).toWellFormed()}…` : labels || undefined,
  };
}
