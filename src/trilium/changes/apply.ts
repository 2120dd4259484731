import { clientOf } from "../../journal/call.ts";
import type { ChangeRecord } from "../../journal/change.ts";
import { UnconfirmedError } from "../../lib/errors.ts";
import * as access from "../access/mod.ts";
import { type EtapiWriter, etapiWriter } from "../api/writer.ts";
import { notebookIdOf, type TriliumCall } from "../backend.ts";
import { kindOf } from "./kinds.ts";
import type { TriliumChange } from "./types.ts";
import { completeRecent, isUnfinished } from "./unfinished.ts";

// Every request that changes Trilium is sent from this file, after its record has gone into the journal.

type Send<T> = (writer: EtapiWriter) => Promise<T>;

const FOUND_NOTICE = "An answer from Trilium was lost on the way. Trilium shows that the change was made, once.";

async function beginOperation(call: TriliumCall): Promise<void> {
  access.assertMayUpdate(call);
  if (call.operation.id === undefined) {
    const [journal, notebook] = await Promise.all([call.backend.journal(), notebookIdOf(call.backend)]);
    await completeRecent(call, journal, notebook);
    call.operation.begin(journal, { backend: "trilium", notebook, client: clientOf(call) });
  }
  call.signal.throwIfAborted();
}

async function send<T>(call: TriliumCall, requests: Send<T>): Promise<T> {
  call.operation.hasBegun = true;
  try {
    return await requests(etapiWriter(call.backend.endpoint, () => call.notices.add(FOUND_NOTICE)));
  } finally {
    call.notes.clear();
  }
}

function record(call: TriliumCall, change: TriliumChange, state: "sent" | "applied"): void {
  call.operation.add(change.noteId, change, state, change.kind === "deletion" ? Object.keys(change.titles) : []);
  call.backend.caches.erased.delete(change.noteId);
}

function invalidate(call: TriliumCall, change: TriliumChange): void {
  kindOf(change).invalidate?.(call, change);
  call.backend.indexes.noteChanged(change.noteId);
}

/** For a write that needs no record: it leaves the notes as they are, or completes a change that is recorded already. */
export async function sendUnrecorded<T>(call: TriliumCall, requests: Send<T>): Promise<T> {
  await beginOperation(call);
  call.operation.markWrite();
  return await send(call, requests);
}

/** Records a change and sends it. `learnt` returns the fields of the record that only Trilium's answer tells. */
export async function applyChange<C extends TriliumChange, T>(
  call: TriliumCall,
  change: C,
  requests: Send<T>,
  learnt?: (answer: T) => Partial<C>,
): Promise<T> {
  await beginOperation(call);
  record(call, change, "sent");
  if (isUnfinished(change)) call.operation.markWrite();
  let answer: T;
  try {
    answer = await send(call, requests);
  } catch (error) {
    if (error instanceof UnconfirmedError) invalidate(call, change);
    else call.operation.withdraw(change);
    throw error;
  }
  call.operation.confirm(change, learnt?.(answer));
  invalidate(call, change);
  return answer;
}

/** Records a change that Trilium has made by itself, in answer to one of ours. */
export function recordChange(call: TriliumCall, change: TriliumChange): void {
  record(call, change, "applied");
  invalidate(call, change);
}

/** Adds to a recorded change what was learnt only afterwards. */
export function amendChange<C extends TriliumChange>(call: TriliumCall, change: C, fields: Partial<C>): void {
  call.operation.confirm(change, fields);
}

/** Refuses a bulk change before it starts if the journal could not hold `bytes` of its earlier and new contents. */
export async function assertJournalHasRoom(call: TriliumCall, bytes: number): Promise<void> {
  call.operation.assertRoom(await call.backend.journal(), bytes);
}

/** Runs `task`. If it fails, the changes that it has recorded are taken back, newest first. */
export async function withRollback<T>(call: TriliumCall, task: () => Promise<T>): Promise<T> {
  const { operation } = call;
  const start = operation.records.length;
  try {
    return await task();
  } catch (error) {
    const made = operation.records.slice(start);
    // A write with an unknown outcome may need the changes before it, so all of them are left for undo.
    const isUnknown = ({ state, change }: ChangeRecord): boolean =>
      state === "sent" || (change as TriliumChange<"attribute">).unfilled !== undefined;
    if (made.some(isUnknown)) throw error;
    try {
      for (const [index, record] of [...made.entries()].reverse()) {
        const change = operation.load(record) as TriliumChange;
        if (change.irreversible) break;
        await kindOf(change).revert(call, change);
        operation.discardFrom(start + index);
      }
    } catch {
      // What remains stays in the operation, for undo. The first error says why.
    }
    throw error;
  }
}
