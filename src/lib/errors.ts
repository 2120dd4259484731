/** An expected failure. Its message goes to the caller as it is: what failed, on which value, and what would work. */
export class UserError extends Error {}

/** An answer was larger than its reader allows. */
export class TooLargeError extends UserError {}

/** The thing does not exist, or is hidden and so must look as if it did not. */
export class NotFoundError extends UserError {}

/** The stored content is no longer what the caller read. */
export class ConflictError extends UserError {
  constructor(message: string) {
    super(`CONFLICT: ${message}`);
  }
}

/** Someone else is still at work on the same thing. */
export class BusyError extends UserError {
  constructor(message: string) {
    super(`BUSY: ${message}`);
  }
}

/** A back end could not be reached, or answered with something other than its API's answer. */
export class BackendError extends UserError {
  /** The HTTP status, when there was an answer. */
  readonly status: number | undefined;
  /** The back end's own name for the error. */
  readonly code: string | undefined;
  /** False where the request is known never to have left. */
  readonly mayHaveArrived: boolean;

  constructor(message: string, details: { status?: number; code?: string; mayHaveArrived?: boolean } = {}) {
    super(message);
    this.status = details.status;
    this.code = details.code;
    this.mayHaveArrived = details.mayHaveArrived ?? true;
  }
}

/** A write was sent, and neither an answer nor a look at the back end shows that all of it was carried out. */
export class UnconfirmedError extends BackendError {
  /** The back end could be looked at afterwards, and did not show the change. */
  readonly lookedAbsent: boolean;

  constructor(cause: Error, { lookedAbsent }: { lookedAbsent: boolean }) {
    super(cause.message);
    this.lookedAbsent = lookedAbsent;
  }
}

/** Resolves to `undefined` where `lookup` finds nothing. */
export async function ifFound<T>(lookup: Promise<T>): Promise<T | undefined> {
  try {
    return await lookup;
  } catch (error) {
    if (error instanceof NotFoundError) return undefined;
    throw error;
  }
}

/** A caller's value, quoted and short enough for a message. */
export function quote(value: string): string {
  return JSON.stringify(value.length > 80 ? `${value.slice(0, 80)}…` : value);
}
