import { bestPassage } from "../../search/passage.ts";
import { type Term, termsOf } from "../../search/query.ts";
import * as access from "../access/mod.ts";
import { formatAttribute } from "../api/attributes.ts";
import { parseOrderKey, parseQuery } from "../api/query/parse.ts";
import { isPlainQuery, type Query } from "../api/query/types.ts";
import { writeQuery } from "../api/query/write.ts";
import type { Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { pathOf } from "../operations/read_notes.ts";
import { askIndex } from "./index/ask.ts";
import { waitBriefly } from "./index/feed.ts";
import { textOf } from "./index/mod.ts";
import { isDescriptiveLabel } from "./index/note_text.ts";
import { searchInTrilium, type SearchScope } from "./search.ts";

export interface FindRequest extends SearchScope {
  search: string;
  orderBy?: string;
  orderDirection?: "asc" | "desc";
  offset?: number;
  limit?: number;
}

type Excerpt = { heading?: string; passage?: string };
type Facts = { type: string; dateModified: string; labels?: string };

/** Word hits carry a passage; condition hits carry type, date and labels. */
export type Hit = { noteId: string; title: string; path: string } & ((Excerpt & { missing?: string[] }) | Facts);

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

/** Every visible note that search_notes counts for the query, unless it could give partial matches only. */
export async function matchingNotes(call: TriliumCall, query: Query, scope: SearchScope): Promise<Note[]> {
  const terms = plainTerms(query);
  const feed = terms.length > 0 ? await call.backend.indexes.existing(call) : undefined;
  // A change is made once, so it cannot leave a note that came by sync to the next search.
  const current = await feed?.sweepIfOlder() ? feed : undefined;
  const found = current && await askIndex(call, current, { query, terms, scope, range: { start: 0, end: Infinity } });
  return found?.hits.filter(({ missing }) => !missing).map(({ note }) => note) ??
    await searchInTrilium(call, query, scope);
}

/** One page of hits, ready to show: from the index for plain words once it is built, and otherwise from Trilium. */
export async function findNotes(call: TriliumCall, request: FindRequest): Promise<Found> {
  const { search: text, orderBy = "", orderDirection, offset: start = 0, limit, ...scope } = request;
  const query = parseQuery(text);
  if (!/^\s*(?:relevan(?:ce|cy))?\s*$/i.test(orderBy)) {
    query.order = [{ key: parseOrderKey(orderBy), descending: orderDirection === "desc" }];
  }
  access.assertNoPasswordTest(query);
  const range = { start, end: start + Math.min(limit ?? query.limit ?? DEFAULT_HITS, MAX_HITS) };
  const terms = plainTerms(query);
  const question = { query, terms, scope, range };
  const feed = terms.length > 0 ? await call.backend.indexes.open(call) : undefined;

  let found = feed && await askIndex(call, feed, question);
  let sentToTrilium: string | undefined;
  if (!found) {
    const notes = await searchInTrilium(call, query, scope);
    if (feed && notes.length === 0) {
      // A small collection is indexed in a moment, and may then give partial matches in place of nothing.
      await waitBriefly(feed.work());
      found = await askIndex(call, feed, question);
    }
    if (!found) sentToTrilium = writeQuery(query);
    found ??= { hits: notes.slice(range.start, range.end).map((note) => ({ note })), total: notes.length };
  }

  const hits = await access.inParallel(found.hits, async ({ note, missing }): Promise<Hit> => ({
    noteId: note.noteId,
    title: note.title,
    path: await pathOf(call, note),
    ...(terms.length === 0 ? await factsOf(call, note) : scope.fastSearch ? {} : await passageOf(call, note, terms)),
    ...(missing && { missing }),
  }));
  if (feed?.full) {
    call.notices.add(`${feed.full.message} Trilium answered instead; a narrower TRILIUM_ROOT would fit.`);
  } else if (feed && sentToTrilium && feed.isBuilding) {
    call.notices.add("Trilium answered; the index is still being built.");
  } else if (found.hits[0]?.missing) {
    call.notices.add("No note has all the words; these come closest.");
  } else if (feed && !sentToTrilium && found.total === 0) {
    call.notices.add("Words match from their beginning. To look inside words, use note.text *=* x.");
  }
  // Only now, so that this search's own requests do not queue behind it.
  void feed?.work();
  return { hits, total: found.total, sentToTrilium };
}

async function passageOf(call: TriliumCall, note: Note, terms: Term[]): Promise<Excerpt> {
  const passage = bestPassage(await textOf(call, note) ?? "", terms);
  return { heading: passage?.heading, passage: passage?.text };
}

async function factsOf(call: TriliumCall, note: Note): Promise<Facts> {
  const shown = await access.shownAttributes(call, { ...note, attributes: note.attributes.filter(isDescriptiveLabel) });
  const labels = [...new Set(shown.map((label) => formatAttribute({ ...label, isInheritable: false })))].join(" ");
  return {
    type: note.type,
    dateModified: note.dateModified.slice(0, "2000-01-01 00:00".length),
    labels: labels.length > LABEL_CHARS ? `${labels.slice(0, LABEL_CHARS).toWellFormed()}…` : labels || undefined,
  };
}
