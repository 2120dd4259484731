/** One tool call, as the layers below the tools see it. */
export interface Call {
  /** Aborts when the client cancels. Reads stop at once; a write that has begun is finished. */
  signal: AbortSignal;
  operation: Operation;
  progress(done: number, total: number): void;
}

/** How to take one change back. */
export interface UndoStep {
  /** The note or page. An operation's steps for one subject are undone together or not at all. */
  subject: string;
  /** How much content the step keeps in memory. */
  bytes?: number;
  /** Says what has changed since, if that forbids the undo. */
  conflict(call: Call): Promise<string | undefined>;
  /** Writes through `call`, so that an undo can be undone in turn. */
  revert(call: Call): Promise<void>;
}

/** What one call has changed. The confined clients fill it in, and the call wrapper reports it. */
export class Operation {
  readonly steps: UndoStep[] = [];
  /** Things the caller should know although the call worked. */
  readonly notices: Set<string> = new Set();
  /** Why some or all of it cannot be undone. */
  readonly irreversible: Set<string> = new Set();
  /** A request that changes something was sent and not plainly refused. */
  touched = false;
}
