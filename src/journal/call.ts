import type { Grant } from "../lib/grant.ts";
import type { ChangeRecord } from "./change.ts";

/** What one call has changed. The back ends fill it in, and the call wrapper hands it to the journal. */
export class Operation {
  /** Oldest first. */
  readonly records: ChangeRecord[] = [];
  /** A write has been sent, so the call can no longer be cancelled. */
  hasBegun = false;
  /** A write was sent, and no answer says whether it was carried out. */
  isInDoubt = false;
  /** Set by a job whose changes depend on each other, such as a merge: a conflict in one note refuses all of its undo. */
  isIndivisible = false;

  add(record: ChangeRecord): void {
    this.records.push(record);
  }

  /** Forgets the records from `start` on, because they were rolled back or an earlier record covers them. */
  discardFrom(start: number): void {
    this.records.length = start;
  }
}

/** One tool call, as the layers below the tools see it. Plain data: a back end adds its own fields to a copy. */
export interface Call {
  grant: Grant;
  /** The name that the client gives itself, where it is known. */
  client?: string;
  /** Aborts requests when the client cancels, until the first write. From then on the call's work is finished. */
  signal: AbortSignal;
  /** Aborts whenever the client cancels. A bulk change looks at it between two notes. */
  cancelled: AbortSignal;
  operation: Operation;
  /** What the caller should know although the call worked. */
  notices: Set<string>;
  progress(done: number, total: number): void;
}

export interface CallOptions {
  client?: string;
  signal?: AbortSignal;
  progress?: Call["progress"];
}

export function newCall(grant: Grant, options: CallOptions = {}): Call {
  const { client, signal: cancelled = new AbortController().signal, progress = () => {} } = options;
  const operation = new Operation();
  const requests = new AbortController();
  const abortUnlessBegun = (): void => operation.hasBegun ? undefined : requests.abort(cancelled.reason);
  if (cancelled.aborted) abortUnlessBegun();
  else cancelled.addEventListener("abort", abortUnlessBegun, { once: true });
  return { grant, client, signal: requests.signal, cancelled, operation, notices: new Set(), progress };
}

/** A table of functions whose first argument, the call, has been filled in. */
export type Bound<Table> = {
  [Name in keyof Table]: Table[Name] extends (call: never, ...rest: infer Args) => infer Result
    ? (...args: Args) => Result
    : never;
};

export function bindCall<C extends Call, Table extends Record<string, (call: C, ...rest: never[]) => unknown>>(
  call: C,
  table: Table,
): Bound<Table> {
  return Object.fromEntries(Object.entries(table).map(([name, task]) => [name, task.bind(null, call)])) as Bound<Table>;
}
