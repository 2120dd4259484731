/** One step of a write, as serialisable data. Each back end defines its own kinds. */
export interface Change {
  kind: string;
  /** Why it cannot be undone, if it cannot. */
  irreversible?: string;
}

/** A change as the journal keeps it. */
export interface ChangeRecord<C extends Change = Change> {
  backend: "trilium" | "silverbullet";
  /** The note or page. An operation's changes to one subject are undone together or not at all. */
  subject: string;
  change: C;
}

/** One row of a back end's table of changes: all that is known about one kind. */
export interface ChangeKind<Context, C extends Change> {
  /** What was done, in a few words. */
  describe(change: C): string;
  /** Says what has changed since, if that forbids the undo. Throws where the caller may not undo it. */
  conflict(call: Context, change: C): Promise<string | undefined>;
  /** Takes the change back through the ordinary write path, so that an undo can be undone in turn. */
  revert(call: Context, change: C): Promise<unknown>;
  /** Drops from the back end's caches whatever the change outdates. */
  invalidate?(call: Context, change: C): void;
}

/** A back end's table of changes, bound to one call. */
export interface ChangeHandler {
  describe(change: Change): string;
  conflict(change: Change): Promise<string | undefined>;
  revert(change: Change): Promise<unknown>;
}

export function handlerFor<Context>(call: Context, kinds: Record<string, ChangeKind<Context, never>>): ChangeHandler {
  return {
    describe: (change) => kinds[change.kind]!.describe(change as never),
    conflict: (change) => kinds[change.kind]!.conflict(call, change as never),
    revert: (change) => kinds[change.kind]!.revert(call, change as never),
  };
}
