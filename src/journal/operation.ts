import { UserError } from "../lib/errors.ts";
import { formatBytes } from "../lib/limits.ts";
import { log } from "../lib/log.ts";
import { bytesOf, type Change, type ChangeRecord, type ChangeState, withoutContents } from "./change.ts";
import type { Journal, NewOperation } from "./journal.ts";

/** What one call changes. Each change goes into the journal before its request is sent. */
export class Operation {
  /** Oldest first, and without their byte arrays, which a bulk change could not keep in memory. */
  readonly records: ChangeRecord[] = [];
  /** Set once the operation is in the journal. */
  id: string | undefined;
  /** A write has been sent, so the call can no longer be cancelled. */
  hasBegun = false;
  /** Set by a job whose changes depend on each other, such as a merge: a conflict in one note refuses all of its undo. */
  isIndivisible = false;
  /** What the tool, or for an undo the operation that it takes back, says about this one. */
  purpose: Pick<NewOperation, "tool" | "undoes" | "deletes" | "undoDeletes"> = {
    tool: "",
    undoes: null,
    deletes: false,
    undoDeletes: false,
  };
  /** During an undo, the `seq` of the record that is being reverted. */
  reverting: number | null = null;
  #entry: { journal: Journal; seq: number } | undefined;
  readonly #recordOf = new WeakMap<Change, ChangeRecord>();
  #bytes = 0;

  /** Enters the operation in the journal, unless it is there already. */
  begin(journal: Journal, header: Pick<NewOperation, "backend" | "notebook" | "client">): void {
    if (this.#entry) return;
    const { id, seq } = journal.begin({ ...header, ...this.purpose, isIndivisible: this.isIndivisible });
    this.id = id;
    this.#entry = { journal, seq };
  }

  /** Refuses where `bytes` more of earlier and new content would not fit. A bulk change asks before it starts. */
  assertRoom(journal: Journal, bytes: number): void {
    if (this.#bytes + bytes <= journal.operationBytes) return;
    throw new UserError(
      `Undoing this would take ${formatBytes(this.#bytes + bytes)} of the journal, and one operation may take ` +
        `${formatBytes(journal.operationBytes)}. Do it in smaller steps, or in the app itself.`,
    );
  }

  add(subject: string, change: Change, state: ChangeState, covered: string[] = []): void {
    const { journal, seq: operation } = this.#entry!;
    this.assertRoom(journal, bytesOf(change));
    const seq = journal.add(operation, { subject, state, change, covered, reverts: this.reverting });
    this.#bytes += bytesOf(change);
    const record = { seq, subject, state, change: withoutContents(change) };
    this.records.push(record);
    this.#recordOf.set(change, record);
  }

  /** Marks a change as applied, with the fields that only its outcome could tell. */
  confirm<C extends Change>(change: C, learnt: Partial<C> = {}): void {
    const record = this.#recordOf.get(change)!;
    Object.assign(record, { state: "applied", change: withoutContents(Object.assign(change, learnt)) });
    this.#afterWrite(({ journal }) => journal.update(record, learnt));
  }

  /** Forgets a change that the back end refused. */
  withdraw(change: Change): void {
    const removed = this.records.splice(this.records.indexOf(this.#recordOf.get(change)!), 1);
    this.#afterWrite(({ journal }) => journal.remove(removed));
  }

  /** Forgets the records from `start` on, because they were rolled back or an earlier record covers them. */
  discardFrom(start: number): void {
    const removed = this.records.splice(start);
    if (removed.length > 0) this.#afterWrite(({ journal }) => journal.remove(removed));
  }

  /** The record's change with its byte arrays. */
  load(record: ChangeRecord): Change {
    return this.#entry!.journal.load(record);
  }

  /** For a write without a record of its own. */
  markWrite(): void {
    if (this.records.length > 0) this.#afterWrite(({ journal, seq }) => journal.markWrite(seq));
  }

  /** Runs the whole of the call's work, and marks the operation as ended however that ends. */
  async run<T>(work: () => Promise<T>): Promise<T> {
    let status: "done" | "failed" = "failed";
    try {
      const result = await work();
      status = "done";
      return result;
    } finally {
      this.#afterWrite(({ journal, seq }) => journal.end(seq, status, this.isIndivisible));
    }
  }

  /** A failure here must not fail a write that was made. Its record stays `sent`, and an undo looks what became of it. */
  #afterWrite(update: (entry: { journal: Journal; seq: number }) => void): void {
    try {
      if (this.#entry) update(this.#entry);
    } catch (error) {
      log((error as Error).message);
    }
  }
}
