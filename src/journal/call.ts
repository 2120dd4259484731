import type { Grant } from "../lib/grant.ts";
import { Operation } from "./operation.ts";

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

/** What the journal calls the caller. */
export function clientOf({ grant, client }: Call): string {
  return (grant.name ?? client ?? "unnamed client").slice(0, 100).toWellFormed();
}
