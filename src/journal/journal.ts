import type { Call, UndoStep } from "./call.ts";
import { ConflictError, quote, UserError } from "../lib/errors.ts";
import { UNDO_BYTES, UNDO_OPERATIONS } from "../lib/limits.ts";
import { KeyedQueue } from "../lib/queue.ts";

export interface UndoOutcome {
  /** The notes or pages that are back as they were. */
  undone: string[];
  /** The others, each with its reason. Their steps stay in the log. */
  skipped: string[];
}

const bytesOf = (steps: UndoStep[]): number => steps.reduce((sum, step) => sum + (step.bytes ?? 0), 0);

/** The latest operations of this process, oldest first. */
export class UndoLog {
  readonly #operations = new Map<string, UndoStep[]>();
  readonly #queue = new KeyedQueue();

  /** Gives the operation's id, or nothing when it alone is larger than the log. */
  add(steps: UndoStep[]): string | undefined {
    if (bytesOf(steps) > UNDO_BYTES) return undefined;
    // Random, so that an id from before a restart cannot name another operation. Digits cost the fewest tokens.
    const id = `op${String(crypto.getRandomValues(new Uint32Array(1))[0]! % 1e9).padStart(9, "0")}`;
    this.#operations.set(id, steps);
    let bytes = [...this.#operations.values()].reduce((sum, kept) => sum + bytesOf(kept), 0);
    for (const [oldId, oldSteps] of this.#operations) {
      if (this.#operations.size <= UNDO_OPERATIONS && bytes <= UNDO_BYTES) break;
      this.#operations.delete(oldId);
      bytes -= bytesOf(oldSteps);
    }
    return id;
  }

  /** Takes an operation back, newest step first, leaving alone each subject that has changed since. */
  undo(id: string, call: Call): Promise<UndoOutcome> {
    return this.#queue.run(id, async () => {
      const steps = this.#operations.get(id);
      if (!steps) {
        throw new UserError(
          `There is no operation ${quote(id)} to undo: it was undone already, is older than the latest ` +
            `${UNDO_OPERATIONS}, or is from before this server's last start.`,
        );
      }
      const subjects = Map.groupBy(steps.toReversed(), (step) => step.subject);
      const outcome: UndoOutcome = { undone: [], skipped: [] };
      for (const [subject, own] of subjects) {
        try {
          await revertAll(own, call, (step) => steps.splice(steps.indexOf(step), 1));
          outcome.undone.push(subject);
        } catch (error) {
          if (!(error instanceof UserError) || subjects.size === 1) throw error;
          outcome.skipped.push(`${subject}: ${error.message}`);
        }
        call.progress(outcome.undone.length + outcome.skipped.length, subjects.size);
      }
      if (steps.length === 0) this.#operations.delete(id);
      if (outcome.undone.length === 0) throw new UserError(`Nothing could be undone. ${outcome.skipped.join(" ")}`);
      return outcome;
    });
  }
}

async function revertAll(steps: UndoStep[], call: Call, reverted: (step: UndoStep) => void): Promise<void> {
  call.signal.throwIfAborted();
  for (const step of steps) {
    const conflict = await step.conflict(call);
    if (conflict) throw new ConflictError(`${conflict} Undoing would overwrite that; undo later operations first.`);
  }
  for (const step of steps) {
    await step.revert(call);
    reverted(step);
  }
}
