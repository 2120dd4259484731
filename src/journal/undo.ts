import { ConflictError, quote, UserError } from "../lib/errors.ts";
import { UNDO_OPERATIONS } from "../lib/limits.ts";
import type { Locks } from "../state/locks.ts";
import type { Call } from "./call.ts";
import type { ChangeHandler, ChangeRecord } from "./change.ts";
import type { Journal } from "./journal.ts";

export interface UndoCall extends Call {
  journal: Journal;
  locks: Locks;
  handlers: Partial<Record<ChangeRecord["backend"], ChangeHandler>>;
}

export interface UndoOutcome {
  /** The notes or pages that are back as they were. */
  undone: string[];
  /** The others, each with its reason. Their changes stay in the journal. */
  skipped: string[];
}

/** Takes an operation back, newest change first, leaving alone each subject that has changed since. */
export function undoOperation(call: UndoCall, id: string): Promise<UndoOutcome> {
  return call.locks.hold(call, `operation ${id}`, async () => {
    const subjects = Map.groupBy(call.journal.remaining(call.grant, id).toReversed(), ({ subject }) => subject);
    if (subjects.size === 0) {
      throw new UserError(
        `There is no operation ${quote(id)} to undo: it was undone already, is older than the latest ` +
          `${UNDO_OPERATIONS}, or is from before this server's last start.`,
      );
    }
    const outcome: UndoOutcome = { undone: [], skipped: [] };
    for (const [subject, records] of subjects) {
      call.cancelled.throwIfAborted();
      try {
        await undoSubject(call, id, records);
        outcome.undone.push(subject);
      } catch (error) {
        if (!(error instanceof UserError) || subjects.size === 1) throw error;
        outcome.skipped.push(`${subject}: ${error.message}`);
      }
      call.progress(outcome.undone.length + outcome.skipped.length, subjects.size);
    }
    if (outcome.undone.length === 0) throw new UserError(`Nothing could be undone. ${outcome.skipped.join(" ")}`);
    return outcome;
  });
}

async function undoSubject({ journal, handlers }: UndoCall, id: string, records: ChangeRecord[]): Promise<void> {
  for (const { backend, change } of records) {
    const conflict = await handlers[backend]!.conflict(change);
    if (conflict) throw new ConflictError(`${conflict} Undoing would overwrite that; undo later operations first.`);
  }
  for (const record of records) {
    await handlers[record.backend]!.revert(record.change);
    journal.markUndone(id, record);
  }
}
