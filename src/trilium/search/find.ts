import { quote } from "../../lib/errors.ts";
import { counted } from "../../lib/text.ts";
import { tokensOf } from "../../search/fold.ts";
import { bestPassage } from "../../search/passage.ts";
import { FEW_WORDS, type Term } from "../../search/query.ts";
import * as access from "../access/mod.ts";
import { formatAttribute, labelOf } from "../api/attributes.ts";
import { parseOrderKey, parseQuery } from "../api/query/parse.ts";
import { type Condition, containsAny, isContentTest, type Query, testsOf } from "../api/query/types.ts";
import { writeQuery } from "../api/query/write.ts";
import type { Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { pathOf } from "../operations/read_notes.ts";
import { type Answer, askIndex } from "./index/ask.ts";
import { isDescriptiveLabel } from "./index/entry.ts";
import { type Excerpt, type Question, termGroupsOf } from "./index/matches.ts";
import { searchInTrilium, type SearchScope } from "./search.ts";
import { textOf } from "./words.ts";

export interface FindRequest extends SearchScope {
  search: string;
  orderBy?: string;
  orderDirection?: "asc" | "desc";
  offset?: number;
  limit?: number;
}

type Facts = { type: string; dateModified: string; labels?: string; inheritedLabels?: string };

/** Word hits carry a passage; condition hits carry type, date and labels. */
export type Hit = { noteId: string; title: string; path: string; missing?: string[] } & Excerpt & Partial<Facts>;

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

/** The query for the index, or undefined where Trilium can answer it without reading any content. */
function forIndex(call: TriliumCall, query: Query): Query | undefined {
  access.assertNoPasswordTest(query);
  const hasWords = (query.anyOf ?? query.words).length > 0;
  if (!call.backend.indexes.isOn || !(hasWords || testsOf(query.condition).some(isContentTest))) return undefined;
  if (!hasWords || termGroupsOf(query).length > 0) return query;
  // Signs such as → are no words, and are looked for as they stand.
  return { ...containing(query, query.anyOf ?? [query.words]), words: [], anyOf: undefined };
}

/** The query, for only the notes whose title or text holds all the strings of any group. */
function containing(query: Query, groups: string[][]): Query {
  const of = [containsAny(groups), ...query.condition ? [query.condition] : []];
  return { ...query, condition: { kind: "and", of } };
}

/** The index has no signs, and without its own `milk ✓` would select every note with milk. */
function withSigns(query: Query): Query {
  const isSign = (word: string): boolean => /\p{S}/u.test(word) && tokensOf(word).length === 0;
  const groups = (query.anyOf ?? [query.words]).map((words) => words.filter(isSign));
  return groups.every((signs) => signs.length > 0) ? containing(query, groups) : query;
}

/** `tea -green` and `tea NOT green` find the very notes that they are meant to leave out. */
export function warningAboutNegation({ words, anyOf, quoted }: Query): string | undefined {
  const typed = (anyOf?.flat() ?? words).slice(1)
    .find((word) => /^(?:NOT$|-\p{L}{3})/u.test(word) && !quoted.includes(word));
  const advice = "for that, end with not(note.text *=* word). To search for it, put it in quotes.";
  return typed && `${quote(typed)} leaves nothing out; ${advice}`;
}

/** Whether a condition asks for archived notes: `#archived`, `note.isArchived = true`, or the same of a parent. */
function asksForArchived(condition: Condition | undefined): boolean {
  if (!condition || condition.kind === "not") return false;
  if (condition.kind !== "test") return condition.of.some(asksForArchived);
  const { path, operator, value = "" } = condition;
  if (path.at(-2) === "labels") return path.at(-1) === "archived";
  return path.at(-1) === "isarchived" && (operator === "!=") === /^false$/i.test(value);
}

const scopeFor = ({ condition }: Query, scope: SearchScope): SearchScope => ({
  ...scope,
  includeArchivedNotes: scope.includeArchivedNotes ?? asksForArchived(condition),
});

function ask<T>(call: TriliumCall, question: Question, use: (answer: Answer) => T): Promise<T> {
  const ancestorNoteId = question.scope.ancestorNoteId ?? "root";
  return call.backend.indexes.use(call, ancestorNoteId, async (index) => use(await askIndex(call, index, question)));
}

/** Every visible note that meets the conditions, and whose own text has all the words as they were typed. */
export async function matchingNotes(call: TriliumCall, typed: Query, given: SearchScope): Promise<Note[]> {
  const scope = scopeFor(typed, given);
  const query = forIndex(call, typed);
  if (!query) return await searchInTrilium(call, typed, scope);
  const range = { start: 0, end: Infinity };
  return await ask(call, { query: withSigns(query), scope, range, isBulk: true }, ({ notes }) => notes);
}

/** One page of hits, ready to show. */
export async function findNotes(call: TriliumCall, request: FindRequest): Promise<Found> {
  const { search: text, orderBy = "", orderDirection, offset: start = 0, limit, ...given } = request;
  const query = parseQuery(text);
  const scope = scopeFor(query, given);
  if (!/^\s*(?:relevan(?:ce|cy))?\s*$/i.test(orderBy)) {
    query.order = [{ key: parseOrderKey(orderBy), descending: orderDirection === "desc" }];
  }
  const range = { start, end: start + Math.min(limit ?? query.limit ?? DEFAULT_HITS, MAX_HITS) };
  const terms = termGroupsOf(query).flat();
  const hasPassages = terms.length > 0 && !scope.fastSearch;
  const indexQuery = forIndex(call, query);

  let found: { page: ({ note: Note } & Partial<Hit>)[]; total: number; archived: number; sentToTrilium?: string };
  if (indexQuery) {
    found = await ask(call, { query: indexQuery, scope, range }, (answer) => {
      explainWords(call, answer, query);
      const page = answer.notes.map((note) => {
        const missing = answer.missingFrom(note.noteId);
        const excerpt = hasPassages ? answer.excerptOf(note.noteId) : {};
        return { note, ...excerpt, missing: missing.length > 0 ? missing : undefined };
      });
      return { page, total: answer.noteIds.length, archived: answer.archivedIds.length };
    });
  } else {
    const all = await searchInTrilium(call, { ...query, limit: undefined }, { ...scope, includeArchivedNotes: true });
    const shown = all.filter((note) => scope.includeArchivedNotes || !labelOf(note, "archived"));
    const notes = shown.slice(0, query.limit);
    const page = await access.inParallel(notes.slice(range.start, range.end), async (note) => ({
      note,
      ...hasPassages && await passageOf(call, note, terms),
    }));
    found = { page, total: notes.length, archived: all.length - shown.length, sentToTrilium: writeQuery(query) };
  }
  if (found.archived > 0) {
    const verb = found.archived === 1 ? "matches" : "match";
    call.notices.add(`${counted(found.archived, "archived note")} ${verb}; set includeArchivedNotes.`);
  } else if (found.total === 0) explainLabels(call, text, query);
  const warning = warningAboutNegation(query);
  if (warning) call.notices.add(warning);

  const hits = await access.inParallel(found.page, async ({ note, ...excerpt }): Promise<Hit> => ({
    noteId: note.noteId,
    title: note.title,
    path: await pathOf(call, note),
    ...(query.condition || terms.length === 0) && await factsOf(call, note),
    ...excerpt,
  }));
  return { hits, total: found.total, sentToTrilium: found.sentToTrilium };
}

function explainWords({ notices }: TriliumCall, { noteIds, archivedIds, isMiss, terms }: Answer, query: Query): void {
  if (noteIds.length > 0) {
    if (isMiss && terms.length <= FEW_WORDS) notices.add("No note has all the words; these come closest.");
  } else if (terms.length > 0 && !query.condition && archivedIds.length + notices.size === 0) {
    notices.add("Words match from their beginning. To look inside words, use note.text *=* x.");
  }
}

/** `issue #42` and `#ff8800` are more likely meant as text. */
function explainLabels({ notices }: TriliumCall, text: string, { condition }: Query): void {
  const bare = testsOf(condition).find(({ path, operator }) => path[0] === "labels" && !operator);
  const typed = bare && new RegExp(`#${RegExp.escape(bare.path[1]!)}`, "i").exec(text)?.[0];
  if (typed) notices.add(`${typed} was read as a label. To find it in notes' text, put it in quotes: "${typed}".`);
}

async function passageOf(call: TriliumCall, note: Note, terms: Term[]): Promise<Excerpt> {
  const passage = bestPassage(await textOf(call, note), terms);
  return { heading: passage?.heading, passage: passage?.text };
}

async function factsOf(call: TriliumCall, note: Note): Promise<Facts> {
  const shown = await access.shownAttributes(call, { ...note, attributes: note.attributes.filter(isDescriptiveLabel) });
  const labelsWhere = (isOwned: boolean): string | undefined => {
    const labels = shown.filter(({ noteId }) => (noteId === note.noteId) === isOwned);
    const text = [...new Set(labels.map((label) => formatAttribute({ ...label, isInheritable: false })))].join(" ");
    return text.length > LABEL_CHARS ? `${text.slice(0, LABEL_CHARS).toWellFormed()}…` : text || undefined;
  };
  return {
    type: note.type,
    dateModified: note.dateModified.slice(0, "2000-01-01 00:00".length),
    labels: labelsWhere(true),
    inheritedLabels: labelsWhere(false),
  };
}
