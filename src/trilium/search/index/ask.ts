import { setTimeout as delay } from "node:timers/promises";
import type { Term } from "../../../search/query.ts";
import type { Match } from "../../../search/text_index.ts";
import * as access from "../../access/mod.ts";
import type { Query } from "../../api/query/types.ts";
import type { Note } from "../../api/types.ts";
import type { TriliumCall } from "../../backend.ts";
import { needsAttributes, type Sortable, sortNotes } from "../order.ts";
import { depthTest, type SearchScope } from "../search.ts";
import { type Feed, waitBriefly } from "./feed.ts";
import { IDS_AT_ONCE } from "./listing.ts";
import type { Mirror } from "./mirror.ts";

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

/** While notes keep changing under a search, it is left to Trilium. */
const MAX_ROUNDS = 20;

/** The index's answer, or undefined where it cannot give a complete one. */
export async function askIndex(call: TriliumCall, feed: Feed, question: Question): Promise<Hits | undefined> {
  try {
    if (!await feed.isComplete()) return undefined;
    const { noteId: ancestorId } = await access.visibleNote(call, question.scope.ancestorNoteId ?? "root");
    const { root } = call.grant.trilium;
    // The index holds what lies in the tree, and Trilium's hidden subtree does not.
    if (ancestorId !== root && !feed.mirror.get(ancestorId)) return undefined;
    const search = matcher(feed.mirror, question, ancestorId, ancestorId === root);
    // Mostly nothing has changed, so the ranking is done while Trilium lists. The pause lets that request leave first.
    const [{ reach, seen }] = await Promise.all([feed.listing.catchUp(call, ancestorId), delay(1).then(search)]);
    const found = await checkedHits(call, feed, question, search, seen);
    if (!found || reach === "everything") return found;

    const { changes } = feed.mirror;
    // Before saying that no note has the words, let a sweep that is due look for one that came by sync, and the structure for a label.
    const isMiss = found.total === 0 || found.hits[0]?.missing !== undefined;
    if (isMiss) await waitBriefly(feed.work());
    // A total that was too large to confirm must still count no note that has left the configured root.
    const mayLeak = reach === "none" && found.total > IDS_AT_ONCE && root !== "root";
    if (mayLeak || (isMiss && reach !== "whole")) {
      await feed.listing.catchUp(call, ancestorId, { wholeStructure: true });
    }
    return feed.mirror.changes === changes ? found : await checkedHits(call, feed, question, search, []);
  } catch (error) {
    if (feed.failed(error)) return undefined;
    throw error;
  }
}

/** Gives the matches below the ancestor, and works them out again only after the mirror has changed. */
function matcher(mirror: Mirror, { terms, scope }: Question, ancestorId: string, isRoot: boolean): () => Match[] {
  const atDepth = scope.ancestorDepth === undefined ? undefined : depthTest(scope.ancestorDepth);
  let last: { changes: number; matches: Match[] } | undefined;
  return () => {
    if (last?.changes === mirror.changes) return last.matches;
    const depths = !isRoot || atDepth ? mirror.depthsBelow(ancestorId) : undefined;
    const among = depths && new Set(depths.keys().filter((id) => atDepth?.(depths.get(id)!) ?? true));
    last = { changes: mirror.changes, matches: mirror.search(terms, { ...scope, among }) };
    return last.matches;
  };
}

/**
 * Searches, has Trilium confirm the matches that are not among those just `seen`, and searches again for as long as that
 * shows the mirror to be behind.
 */
async function checkedHits(
  call: TriliumCall,
  feed: Feed,
  { query, range }: Question,
  search: () => Match[],
  seen: Note[],
): Promise<Hits | undefined> {
  const { mirror, listing } = feed;
  const current = new Map(seen.map((note) => [note.noteId, note]));
  const confirm = async (ids: Iterable<string>): Promise<void> => {
    const unconfirmed = [...ids].filter((id) => !current.has(id));
    for (const note of await listing.recheck(call, unconfirmed)) current.set(note.noteId, note);
  };
  const sortable = async (id: string): Promise<Sortable> => {
    const note = current.get(id)!;
    return { ...note, attributes: await access.shownAttributes(call, note) };
  };

  for (let round = 0; round < MAX_ROUNDS && await feed.isComplete(); round++) {
    const { changes } = mirror;
    const matches = search();
    let keys = matches.map(({ key }) => key);
    let entries: Sortable[] = query.order.length > 0 ? keys.map((id) => mirror.get(id)!) : [];
    if (needsAttributes(query.order)) {
      await confirm(keys);
      if (mirror.changes !== changes) continue;
      entries = await Promise.all(keys.map(sortable));
    }
    if (entries.length > 0) keys = (await sortNotes(call, entries, query.order)).map((entry) => entry.noteId);
    keys = keys.slice(0, query.limit);

    const shown = keys.slice(range.start, range.end);
    let counted = keys;
    if (keys.length > IDS_AT_ONCE && round < 3) {
      // Too many to confirm each time, yet the total must count no hidden note.
      const hidden = await access.hiddenNotes(call);
      counted = keys.filter((id) => hidden.has(id));
    }
    // Their ancestors say where the hits lie now, and are needed for the paths anyway.
    await confirm(mirror.withAncestors(shown).union(new Set(counted)));
    if (mirror.changes !== changes) continue;

    const missing = new Map(matches[0]?.missing ? matches.map((match) => [match.key, match.missing]) : []);
    const notes = shown.map((id) => current.get(id)!).filter((note) => !access.isConcealed(note));
    return { hits: notes.map((note) => ({ note, missing: missing.get(note.noteId) })), total: keys.length };
  }
  return undefined;
}
