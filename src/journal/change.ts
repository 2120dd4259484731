import type { StoredOperation } from "./journal.ts";

/** One step of a write, as data: JSON values, and byte arrays at the top level. Each back end defines its own kinds. */
export interface Change {
  kind: string;
  /** Why it cannot be undone, if it cannot. */
  irreversible?: string;
}

/** `sent`: the request was about to leave or has left, and nothing has shown yet whether it was carried out. */
export type ChangeState = "sent" | "applied" | "undone";

/** A change as the journal keeps it. */
export interface ChangeRecord {
  seq: number;
  /** The note's id, or the page's whole name. */
  subject: string;
  state: ChangeState;
  change: Change;
}

/** A subject as one caller may see it. */
export interface ShownSubject {
  /** What the caller's tools call it: the note's id, or the page's name. */
  id: string;
  title?: string;
  /** Only its id may be shown, as for a note that the owner has deleted and may have hidden first. */
  isWithheld?: true;
}

/** Names for the things that a change alters, and for those that must be as it left them for `conflict` to judge it. */
export interface Footprint {
  touches: string[];
  needs: string[];
}

/** One row of a back end's table of changes: all that is known about one kind. */
export interface ChangeKind<Context, C extends Change> {
  /** What was done, in a few words, naming nothing that the caller may not see. */
  describe(call: Context, change: C): string | Promise<string>;
  /** The text before and after, as the caller would read it. */
  texts?(call: Context, change: C): Promise<[before: string, after: string] | undefined>;
  footprint(change: C): Footprint;
  /**
   * For a change whose operation broke off: the change as far as it was carried out, or undefined if the back end shows
   * no trace of it.
   */
  findApplied(call: Context, change: C): Promise<C | undefined>;
  /** Says what has changed since, if that forbids the undo. Throws where the caller may not undo it. */
  conflict(call: Context, change: C): Promise<string | undefined>;
  /** Takes the change back through the ordinary write path, so that an undo can be undone in turn. */
  revert(call: Context, change: C): Promise<unknown>;
  /** Whether the change leads from a state to the same one, so that there is never anything to take back. */
  isVoid?(change: C): boolean;
  /** A `revert` that broke off cannot go on from there, so what it left is taken back before the next one. */
  revertStartsOver?: true;
  /** Drops from the back end's caches whatever the change outdates. */
  invalidate?(call: Context, change: C): void;
}

/** A back end's side of the journal, bound to one call. */
export interface ChangeHandler {
  /** Names the notebook that answers at the back end's address now. */
  notebook(): Promise<string>;
  mayUpdate: boolean;
  mayDelete: boolean;
  /** Returns undefined where the caller may not see the record, by its rights at this moment. */
  shownSubject(record: ChangeRecord): Promise<ShownSubject | undefined>;
  /** Throws where undoing a change that the caller may see would touch what the caller may not. */
  assertMayUndo?(change: Change): Promise<void>;
  /** Adds to the records of an operation that broke off what it had no time to learn. Says whether there was any. */
  complete?(operation: StoredOperation): Promise<boolean>;
  /** Runs `use` with the row of the change's kind. */
  withKind<T>(change: Change, use: <Context>(kind: ChangeKind<Context, Change>, call: Context) => T): T;
}

export type BackendName = "trilium" | "silverbullet";

export function contentsOf(change: object): [string, Uint8Array][] {
  return Object.entries(change).filter(([, value]) => value instanceof Uint8Array);
}

export function bytesOf(change: Change): number {
  return contentsOf(change).reduce((sum, [, bytes]) => sum + bytes.length, 0);
}

export function withoutContents(change: Change): Change {
  return Object.fromEntries(Object.entries(change).filter(([, value]) => !(value instanceof Uint8Array))) as Change;
}

/** The conflict of a text in which a later edit overlaps the change. `passage` is that place as it reads now. */
export function overlapMessage(what: string, passage: string): string {
  const shown = JSON.stringify(passage.replace(/\s+/g, " ").trim().slice(0, 300));
  return `The same passage of ${what} has changed since, at ${shown}.`;
}
