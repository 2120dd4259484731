// What the index says about a query, as it stands. Nothing here sends a request.
import { Collection } from "../../../search/collection.ts";
import { bestPassage, type Passage } from "../../../search/passage.ts";
import { type Term, termsOf } from "../../../search/query.ts";
import { bestOf, rank, type RankOptions, type Scored } from "../../../search/ranking.ts";
import type { Query } from "../../api/query/types.ts";
import { byTitle } from "../order.ts";
import { depthTest, type SearchScope } from "../search.ts";
import { documentsOf, type Entry, type IndexedAttachment, isSearchable } from "./entry.ts";
import type { OpenIndex } from "./mod.ts";

export interface Question {
  query: Query;
  scope: SearchScope;
  /** The hits from `start` up to but not including `end`. */
  range: { start: number; end: number };
  /** For a change: only notes whose own text has all the words as typed, and only once all notes are read. */
  isBulk?: boolean;
}

export interface Matches {
  /** Best first, up to the end of the question's range. */
  noteIds: string[];
  /** The archived notes that were left out although they have all the words. */
  archivedIds: string[];
  /** No note has all the words. */
  isMiss: boolean;
  terms: Term[];
  missingFrom(noteId: string): string[];
  excerptOf(noteId: string): Excerpt;
}

export interface Excerpt {
  file?: string;
  attachmentId?: string;
  /** Such as "page 3". */
  place?: string;
  heading?: string;
  passage?: string;
}

/** Up to this many notes, naming their documents is cheaper than scoring all the others. */
const FEW_NOTES = 4_000;
/** Attachments of one note that are looked through for its passage. */
const MAX_FILES = 3;

/** The words of each alternative that `OR` separates. Most queries have one. */
export function termGroupsOf({ words, anyOf, quoted, exact }: Query): Term[][] {
  return (anyOf ?? [words]).map((group) =>
    termsOf(group.map((text) => ({ text, quoted: exact || quoted.includes(text) })))
  )
    .filter((terms) => terms.length > 0);
}

/** The visible notes in scope, archived ones included. */
export function entriesInScope({ feed, top }: OpenIndex, { ancestorDepth }: SearchScope): Entry[] {
  const { tree } = feed.mirror;
  const [depths, atDepth] = [tree.depthsBelow(top), ancestorDepth === undefined ? undefined : depthTest(ancestorDepth)];
  return tree.entriesBelow(top).filter((each) => isSearchable(each) && (atDepth?.(depths.get(each.noteId)!) ?? true));
}

function collectionFor(index: OpenIndex, { scope, isBulk }: Question, allowed?: Set<string>): Collection<Entry> {
  const withoutFiles = ({ names, content, readAs }: Entry): number[] =>
    [names, readAs === "files" ? undefined : content].filter((id) => id !== undefined);
  const create = (): Collection<Entry> => {
    const entries = entriesInScope(index, scope);
    return new Collection(
      allowed ? entries.filter(({ noteId }) => allowed.has(noteId)) : entries,
      isBulk ? withoutFiles : documentsOf,
    );
  };
  return allowed || isBulk
    ? create()
    : index.feed.mirror.tree.derived(`search ${index.top} ${scope.ancestorDepth}`, create);
}

/** `allowed` are the notes that meet the query's conditions. */
export async function matchesFor(index: OpenIndex, question: Question, allowed?: Set<string>): Promise<Matches> {
  const { query, scope, range, isBulk } = question;
  const { mirror } = index.feed;
  const { tree, file } = mirror;
  const collection = collectionFor(index, question, allowed);
  const entries = collection.notes;
  const isShown = ({ place }: Entry): boolean => scope.includeArchivedNotes || !place.isArchived;
  const attachmentIds = tree.derived("attachments", () => {
    const owners = [...tree.entries.values()].filter(({ attachments }) => attachments);
    return new Set(owners.flatMap(({ attachments }) => attachments!.map(({ content }) => content)));
  });
  const matchCounts = new Map<number, number>();
  const options: RankOptions = {
    namesOnly: scope.fastSearch,
    literal: isBulk,
    documentIds: entries.length <= Math.min(FEW_NOTES, tree.entries.size / 2)
      ? entries.flatMap(documentsOf)
      : undefined,
    onMatch: (id) => attachmentIds.has(id) && matchCounts.set(id, (matchCounts.get(id) ?? 0) + 1),
  };
  const rankings = [];
  for (const terms of termGroupsOf(query)) rankings.push(await rank(file, terms, collection, options));

  const terms = rankings.flatMap((ranking) => ranking.terms);
  const [only] = rankings.length === 1 ? rankings : [];
  let scored = only?.scored ?? anyOf(rankings.flatMap((ranking) => ranking.scored));
  if (isBulk || query.exact) scored = scored.filter(({ hasAllWords }) => hasAllWords);
  if (rankings.length === 0) {
    const titles = mirror.allDetails("title");
    scored = entries.map((key) => ({ key, title: titles.get(key.noteId)?.title ?? "", score: 0, hasAllWords: true }))
      .sort(byTitle);
  }
  const [shown, archived] = [[], []] as [Scored<Entry>[], Scored<Entry>[]];
  for (const each of scored) (isShown(each.key) ? shown : archived).push(each);
  // Under another order, the rank of every hit may settle a tie.
  const hits = bestOf(shown, terms.length, query.order.length > 0 ? Infinity : range.end);
  let noteIds = hits.map(({ key }) => key.noteId);
  // As in Trilium, an id finds its note.
  const byId = query.words.length === 1 && query.words[0] !== "root" ? tree.get(query.words[0]!) : undefined;
  if (byId && entries.includes(byId) && isShown(byId)) noteIds = [...new Set([byId.noteId, ...noteIds])];

  const partial = new Map(hits.filter((hit) => !hit.hasAllWords).map(({ key }) => [key.noteId, key]));
  return {
    noteIds,
    archivedIds: archived.filter(({ hasAllWords }) => hasAllWords).map(({ key }) => key.noteId),
    isMiss: partial.size === noteIds.length,
    terms,
    missingFrom: (noteId) => partial.has(noteId) ? only!.missingFrom(partial.get(noteId)!) : [],
    excerptOf: (noteId) => excerptOf(index, noteId, terms, matchCounts),
  };
}

/** The notes that have all the words of any alternative, with their scores added up. */
function anyOf(scored: Scored<Entry>[]): Scored<Entry>[] {
  return [...Map.groupBy(scored.filter(({ hasAllWords }) => hasAllWords), ({ key }) => key)]
    .map(([key, each]) => ({ key, hasAllWords: true, score: each.reduce((sum, { score }) => sum + score, 0) }));
}

/** The best passage of a note's text or of its files. A file whose name matches better is named with its own best. */
function excerptOf({ feed }: OpenIndex, noteId: string, terms: Term[], matchCounts: Map<number, number>): Excerpt {
  const { tree, file } = feed.mirror;
  const { content, attachments = [] } = tree.get(noteId) ?? {};
  const passageIn = (id: number | undefined): Passage | undefined =>
    id === undefined ? undefined : bestPassage(file.textOf(id), terms);
  const own = passageIn(content);
  let best: { passage?: Passage; attachment?: IndexedAttachment; score: number } = {
    passage: own,
    score: own?.score ?? 0,
  };
  const candidates = attachments
    .map((attachment) => ({
      attachment,
      byName: bestPassage(attachment.title, terms)?.score ?? 0,
      byText: matchCounts.get(attachment.content!) ?? 0,
    }))
    .filter(({ byName, byText }) => byName + byText > 0).sort((a, b) => b.byText - a.byText || b.byName - a.byName);
  for (const { attachment, byName } of candidates.slice(0, MAX_FILES)) {
    const passage = passageIn(attachment.content);
    // The note's text mostly shows the name too, as a link, and the file is then the better answer.
    const score = Math.max(byName * 1.01, passage?.score ?? 0);
    if (score > best.score) best = { passage, attachment, score };
  }
  const { passage, attachment } = best;
  return {
    file: attachment?.title,
    attachmentId: attachment?.attachmentId,
    place: passage?.place || undefined,
    heading: passage?.heading,
    passage: passage?.text,
  };
}
