import { BackendError, NotFoundError } from "../../lib/errors.ts";
import * as access from "../access/mod.ts";
import { Transport } from "../api/transport.ts";
import { type EtapiWriter, etapiWriter } from "../api/writer.ts";
import type { TriliumCall } from "../backend.ts";
import { kindOf } from "./kinds.ts";
import type { TriliumChange } from "./types.ts";

// Every request that changes Trilium is sent from this file.

/** Trilium runs a request in a transaction, so an error of its own means that nothing changed. */
function isRefusal(error: unknown): boolean {
  return error instanceof NotFoundError ||
    (error instanceof BackendError && (error.code !== undefined || (error.status ?? 500) < 500));
}

/** For a write that needs no record: it leaves the notes as they are, or completes a change that is recorded already. */
export async function sendUnrecorded<T>(call: TriliumCall, send: (writer: EtapiWriter) => Promise<T>): Promise<T> {
  access.assertMayUpdate(call);
  call.signal.throwIfAborted();
  call.operation.hasBegun = true;
  try {
    return await send(etapiWriter(new Transport(call.backend.endpoint)));
  } finally {
    call.notes.clear();
  }
}

/** Sends a change and records it. `learnt` returns the fields of the record that only Trilium's answer tells. */
export async function applyChange<C extends TriliumChange, T>(
  call: TriliumCall,
  change: C,
  send: (writer: EtapiWriter) => Promise<T>,
  learnt?: (answer: T) => Partial<C>,
): Promise<T> {
  const answer = await sendUnrecorded(call, (writer) =>
    send(writer).catch((error) => {
      call.operation.isInDoubt ||= !isRefusal(error);
      throw error;
    }));
  recordChange(call, Object.assign(change, learnt?.(answer)));
  return answer;
}

/** Records a change that has been made, and drops what it outdates from the caches. */
export function recordChange(call: TriliumCall, change: TriliumChange): void {
  call.operation.add({ backend: "trilium", subject: change.noteId, change });
  kindOf(change).invalidate?.(call, change);
  call.backend.indexes.noteChanged(change.noteId);
}

/** Adds to a recorded change what was learnt only afterwards. */
export function amendChange<C extends TriliumChange>(_call: TriliumCall, change: C, fields: Partial<C>): void {
  Object.assign(change, fields);
}

/** Runs `task`. If it fails, the changes that it has recorded are taken back, newest first. */
export async function withRollback<T>(call: TriliumCall, task: () => Promise<T>): Promise<T> {
  const { operation } = call;
  const start = operation.records.length;
  try {
    return await task();
  } catch (error) {
    // After a write with an unknown outcome, the earlier changes may be needed by it.
    if (operation.isInDoubt) throw error;
    const made = operation.records.slice(start).map(({ change }) => change as TriliumChange);
    try {
      for (const change of made.toReversed()) {
        await kindOf(change).revert(call, change);
        operation.discardFrom(start + made.indexOf(change));
      }
    } catch {
      // What remains stays in the operation, for undo. The first error says why.
    }
    throw error;
  }
}
