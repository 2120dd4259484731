// A search in the index: rank, have Trilium confirm the hits, and rank again if that showed the index to be behind.
import { setTimeout as delay } from "node:timers/promises";
import { BackendError } from "../../../lib/errors.ts";
import { counted } from "../../../lib/text.ts";
import { FEW_WORDS } from "../../../search/query.ts";
import * as access from "../../access/mod.ts";
import { isContentTest, testsOf } from "../../api/query/types.ts";
import type { Note } from "../../api/types.ts";
import type { TriliumCall } from "../../backend.ts";
import { fieldsFor, needsAttributes, type Sortable, sortNotes } from "../order.ts";
import { notesMeeting } from "./content.ts";
import { isSearchable } from "./entry.ts";
import { catchUp } from "./listing.ts";
import { type Matches, matchesFor, type Question } from "./matches.ts";
import type { OpenIndex } from "./mod.ts";
import { IDS_AT_ONCE } from "./update.ts";

export interface Answer extends Matches {
  /** The hits in the question's range, with their current metadata, unfiltered. */
  notes: Note[];
}

const MAX_ROUNDS = 6;
/** A search waits for the index for this long, or for less when more notes than `BACKLOG_NOTES` are left to read. */
const WAIT_MS = 3_000;
const BACKLOG_WAIT_MS = 500;
const BACKLOG_NOTES = 1_500;
const SWEEP_WAIT_MS = 1_500;

/** Waits for background work, but not past `ms`. If Trilium fails meanwhile, the search goes on with what there is. */
async function waitAtMost(ms: number, work: Promise<void>): Promise<void> {
  const timer = new AbortController();
  try {
    await Promise.race([work, delay(ms, undefined, { signal: timer.signal })]);
  } catch (error) {
    if (!(error instanceof BackendError)) throw error;
  } finally {
    timer.abort();
  }
}

/** Waits until every note below the top has been read. */
export async function readAll(call: TriliumCall, { feed, top }: OpenIndex): Promise<void> {
  const total = feed.pending("text", top).length;
  for (let left = total; left > 0; left = feed.pending("text", top).length) {
    call.signal.throwIfAborted();
    if (left < total) call.progress(total - left, total);
    await Promise.race([feed.readTexts(call, top), delay(1_000, undefined, { ref: false })]);
  }
}

const needsText = ({ query, scope }: Question): boolean =>
  !scope.fastSearch || testsOf(query.condition).some(isContentTest);

function waitForReading(call: TriliumCall, index: OpenIndex, question: Question): Promise<void> | undefined {
  const { feed, top } = index;
  if (!needsText(question)) return;
  if (question.isBulk) return readAll(call, index);
  const [texts, attachments] = [feed.pending("text", top).length, feed.pending("attachments", top).length];
  if (texts + attachments + feed.pending("files", top).length === 0) return;
  const work = feed.readTexts(call, top).then(() => feed.readFiles(call, top));
  if (texts > BACKLOG_NOTES) return waitAtMost(BACKLOG_WAIT_MS, work);
  work.catch(() => {});
  return waitAtMost(WAIT_MS, attachments > BACKLOG_NOTES ? feed.readTexts(call, top) : work);
}

function reportProgress(call: TriliumCall, { feed, top }: OpenIndex, { isBulk }: Question): void {
  const { tree } = feed.mirror;
  const failed = [...feed.failed.text ?? []].filter((id) =>
    isSearchable(tree.get(id)) && tree.depthsBelow(top).has(id)
  );
  if (failed.length > 0) {
    call.notices.add(`Trilium failed to give the text of ${counted(failed.length, "note")}, such as ${failed[0]}.`);
  }
  if (isBulk) return;
  const unread = feed.pending("text", top).length;
  const unfiled = new Set([...feed.pending("files", top), ...feed.pending("attachments", top)]).size;
  if (unread > 0) {
    const total = tree.entriesBelow(top).filter(isSearchable).length;
    call.notices.add(
      `The index is still being built: the text of ${total - unread} of ${total} notes was searched, and all titles ` +
        "and labels. Search again shortly for the rest.",
    );
  } else if (unfiled > 0) {
    call.notices.add(`All notes were searched, but the files of ${counted(unfiled, "note")} are still being indexed.`);
  }
}

export async function askIndex(call: TriliumCall, index: OpenIndex, question: Question): Promise<Answer> {
  const { feed, update, root, top } = index;
  const { mirror } = feed;
  const { query, scope, range, isBulk } = question;
  const place = { root, top, dependsOnDepth: scope.ancestorDepth !== undefined };
  // A change is made once, so it cannot leave a note that came by sync to the next search.
  if (isBulk) await feed.sweepIfDue(call, root);

  let listed: "nothing" | "for hits" | "for a miss" = "nothing";
  let allowed: Set<string> | undefined;
  if (query.condition) {
    await catchUp(call, mirror, update, { ...place, isMiss: true, isLarge: true });
    listed = "for a miss";
    await waitForReading(call, index, question);
    allowed = await notesMeeting(call, index, question);
  }

  let matches: Matches;
  for (let round = 1;; round++) {
    const { version } = mirror;
    matches = await matchesFor(index, question, allowed);
    const needsAll = needsAttributes(query.order);
    if (!needsAll) matches.noteIds = await inOrder(call, index, question, matches.noteIds);
    const isLarge = matches.noteIds.length + matches.archivedIds.length > IDS_AT_ONCE;
    const { isMiss } = matches;

    // The ancestors of a hit say where it lies now, and are needed for its path anyway.
    const shown = needsAll ? matches.noteIds : matches.noteIds.slice(range.start, range.end);
    let countedIds = matches.noteIds.concat(matches.archivedIds);
    if (isLarge) {
      // Too many to confirm each time, yet the total must count no hidden note.
      const hidden = await access.hiddenNotes(call);
      countedIds = [...mirror.tree.withAncestors(hidden.size > 0 ? countedIds.filter((id) => hidden.has(id)) : [])];
    }
    const toConfirm = [...new Set([...mirror.tree.withAncestors(shown), ...countedIds])];

    let hasChanged: boolean;
    if (listed === "nothing" || (isMiss && listed === "for hits")) {
      listed = isMiss ? "for a miss" : "for hits";
      hasChanged = await catchUp(call, mirror, update, { ...place, isMiss, isLarge }, toConfirm);
      if (isMiss && !isBulk && matches.terms.length <= FEW_WORDS) {
        // Before saying that no note has the words, look for one that came by sync, and for a new attachment.
        await waitAtMost(SWEEP_WAIT_MS, feed.sweepIfDue(call, root));
        await feed.checkAttachmentCount(call, root);
      }
    } else {
      update.want(toConfirm);
      hasChanged = await update.commit();
    }
    const withFiles = isBulk || needsAll ? [] : shown.filter((id) => mirror.tree.get(id)?.attachments?.length);
    hasChanged = await feed.listAttachments(call, withFiles) || hasChanged;
    if (hasChanged || (round === 1 && !allowed)) await waitForReading(call, index, question);
    // After the first round, what the background adds is left to the next search.
    if (round < MAX_ROUNDS && (hasChanged || (round === 1 && mirror.version !== version))) continue;
    if (needsAll) matches.noteIds = await inOrder(call, index, question, matches.noteIds);
    break;
  }

  if (needsText(question)) reportProgress(call, index, question);
  const notes = matches.noteIds.slice(range.start, range.end).flatMap((id) => update.seen.get(id) ?? []);
  // The index may have been changed under this search, so the last word on each hit is the access rules'.
  const verdicts = await Promise.all(notes.map((note) => access.isVisible(call, note)));
  return { ...matches, notes: notes.filter((_, at) => verdicts[at]) };
}

async function inOrder(call: TriliumCall, index: OpenIndex, question: Question, ids: string[]): Promise<string[]> {
  const { order, limit } = question.query;
  if (order.length === 0) return ids.slice(0, limit);
  let notes: Sortable[];
  if (needsAttributes(order)) {
    const withAttributes = async (note: Note) => ({ ...note, attributes: await access.shownAttributes(call, note) });
    notes = await Promise.all(ids.flatMap((id) => index.update.seen.get(id) ?? []).map(withAttributes));
  } else {
    const details = index.feed.mirror.allDetails(...fieldsFor(order));
    notes = ids.map((id) => details.get(id)).filter((note) => note !== undefined);
  }
  return (await sortNotes(call, notes, order, question.range.end)).slice(0, limit).map(({ noteId }) => noteId);
}
