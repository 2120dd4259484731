import type { ChangeRecord } from "../../journal/change.ts";
import type { Journal, StoredOperation } from "../../journal/journal.ts";
import { ifFound } from "../../lib/errors.ts";
import * as access from "../access/mod.ts";
import type { Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { EDITED_SINCE, fingerprintOf } from "../operations/fingerprint.ts";
import { templateCopy } from "./template_copy.ts";
import type { TriliumChange } from "./types.ts";

// Some of a record is learnt only after its write: a new note's fingerprint, and what a template brought along. Where an
// operation broke off before that, only Trilium's dates tell its work from later edits. Our own later writes would spoil
// those dates for good, even once undone, so such records are completed before the next operation writes.

/** Between a request leaving us and Trilium dating it, with the error of a clock that comes in whole seconds. */
const CLOCK_SLACK_MS = 2_500;
/** Every operation looks back, so this need only cover those that ran at the same time. */
const RECENT_OPERATIONS = 10;

export async function completeRecent(call: TriliumCall, journal: Journal, notebook: string): Promise<void> {
  for (const operation of journal.list({ notebooks: [notebook], offset: 0, limit: RECENT_OPERATIONS })) {
    if (operation.status !== "done") await completeRecords(call, journal, operation);
  }
}

/** Says whether any record was unfinished. */
export async function completeRecords(
  call: TriliumCall,
  journal: Journal,
  operation: StoredOperation,
): Promise<boolean> {
  if (operation.status === "running") return false;
  const isOurs = ({ utcDateModified }: Note): boolean =>
    Date.parse(utcDateModified.replace(" ", "T")) <=
      operation.lastWriteTime + (call.etapi.serverTime() - Date.now()) + CLOCK_SLACK_MS;
  const records = journal.recordsOf(operation.seq);
  const covered = new Set<ChangeRecord>();
  for (const [index, record] of records.entries()) {
    const change = record.change as TriliumChange;
    if (record.state === "undone" || covered.has(record) || !isUnfinished(change)) continue;
    // Not from the call's cache, since `isOurs` goes by the time of the latest answer.
    const note = await ifFound(call.etapi.note(change.noteId));
    if (!note) continue;
    if (change.kind === "attribute") {
      for (const copy of await templateCopy(call, note, change.unfilled!, isOurs)) {
        const added = { subject: copy.noteId, change: copy, covered: [], reverts: null };
        journal.add(operation.seq, { ...added, state: "applied" });
      }
      journal.update({ ...record, change: { ...change, unfilled: undefined } as TriliumChange });
      continue;
    }
    const subtree = await access.subtreeOf(call, note);
    const fingerprint = subtree.every(isOurs) ? await fingerprintOf(call, note) : EDITED_SINCE;
    // As for a finished note, undoing its creation covers its uploads and attributes.
    const ids = new Set(fingerprint === EDITED_SINCE ? [] : subtree.map(({ noteId }) => noteId));
    const parts = records.slice(index + 1).filter(({ subject }) => change.kind === "creation" && ids.has(subject));
    for (const part of parts) covered.add(part);
    journal.remove(parts);
    const attachments = change.kind === "creation" && ids.size > 0 ? await call.etapi.attachments(note.noteId) : [];
    const leftoverIds = attachments.length > 0 ? attachments.map(({ attachmentId }) => attachmentId) : undefined;
    journal.update({ ...record, change: { ...change, fingerprint, leftoverIds } as TriliumChange });
  }
  return records.some(({ change }) => isUnfinished(change as TriliumChange));
}

export function isUnfinished(change: TriliumChange): boolean {
  if (change.kind === "attribute") return change.unfilled !== undefined;
  return (change.kind === "creation" || change.kind === "undeletion") && change.fingerprint === undefined;
}
