import { BackendError, BusyError, ConflictError, UserError } from "../lib/errors.ts";
import { counted } from "../lib/text.ts";
import type { Change, ChangeHandler, ChangeRecord } from "./change.ts";
import { findOperation, type JournalCall, type VisibleRecord } from "./history.ts";
import type { Journal, StoredOperation } from "./journal.ts";

export interface UndoOutcome {
  /** The notes or pages that are back as they were. */
  undone: string[];
  /** What was never reversible, and was said to be so when it was done. */
  stays: string[];
}

/** One undo at work. */
interface Undo {
  call: JournalCall;
  journal: Journal;
  handler: ChangeHandler;
  operation: StoredOperation;
}

const ADVICE = "Undoing would overwrite that; undo later operations first, or edit it by hand.";

/**
 * Takes an operation back, newest change first. A note or page with a conflict is left as it is, and the others are
 * undone unless the operation is indivisible. Succeeds only if nothing that could be undone remains.
 */
export function undoOperation(call: JournalCall, id: string): Promise<UndoOutcome> {
  return call.locks.hold(call, `operation ${id.trim().toLowerCase()}`, async () => {
    let found = await findOperation(call, id);
    if (await found.handler.complete?.(found.operation)) found = await findOperation(call, id);
    const { operation, handler, records, visible } = found;
    const isPending = ({ state, change }: ChangeRecord): boolean => state !== "undone" && !change.irreversible;
    const pending = visible.filter(({ record }) => isPending(record)).reverse();
    const outOfReach = records.filter(isPending).length - pending.length;
    const stays = [...new Set(visible.flatMap(({ record }) => record.change.irreversible ?? []))];
    assertUndoable(operation, handler, { pending: pending.length, outOfReach, stays, records });
    const { deletes, undoDeletes, isIndivisible } = operation;
    call.operation.purpose = { tool: "undo", undoes: operation.id, deletes: undoDeletes, undoDeletes: deletes };
    call.operation.isIndivisible = isIndivisible;

    const undo = { call, journal: await call.journal(), handler, operation };
    const failures = await findConflicts(undo, pending);
    if (!isIndivisible || failures.size === 0) await revertAll(undo, pending, failures);

    const subjects = [...new Set(pending.map(({ subject }) => subject.id))];
    if (failures.size === 0 && outOfReach === 0) return { undone: subjects, stays };
    const [firstFailure] = failures.values();
    if (firstFailure && (subjects.length === 1 || (isIndivisible && !call.operation.hasBegun))) throw firstFailure;
    throw new UserError(describeRemainder(operation.id, subjects.length, failures, outOfReach));
  });
}

function assertUndoable(
  { id, status, undoDeletes, isIndivisible }: StoredOperation,
  { mayUpdate, mayDelete }: ChangeHandler,
  found: { pending: number; outOfReach: number; stays: string[]; records: ChangeRecord[] },
): void {
  if (status === "running") throw new BusyError(`Operation ${id} is still running. Undo it when it has ended.`);
  if (!mayUpdate) throw new UserError("Changes are switched off there, and an undo is a change.");
  if (found.outOfReach > 0 && (isIndivisible || found.pending === 0)) {
    throw new UserError(`Operation ${id} also changed what is out of your reach. The owner can undo it.`);
  }
  if (found.pending === 0) {
    const wasUndone = found.records.some(({ state }) => state === "undone");
    throw new UserError(
      `Operation ${id} ${wasUndone ? "was undone already." : `cannot be undone. ${found.stays.join(" ")}`}`,
    );
  }
  // Undoing the rest of a merge would take away the only copy of what it moved.
  const lost = found.records.find(({ change }) => change.kind === "deletion" && change.irreversible);
  if (isIndivisible && lost) throw new UserError(`Operation ${id} cannot be undone. ${lost.change.irreversible}`);
  if (undoDeletes && !mayDelete) {
    throw new UserError(`Undoing ${id} would delete again. The owner can allow that with DELETING_DISABLED=false.`);
  }
}

/** The change as the back end holds it. Returns undefined if it was never carried out. */
async function appliedChange({ journal, handler, operation }: Undo, record: ChangeRecord): Promise<Change | undefined> {
  const change = journal.load(record);
  if (record.state === "applied" && operation.status === "done") return change;
  return await handler.withKind(change, (kind, call) => kind.findApplied(call, change));
}

/** What an earlier undo of the record left when it broke off, where that has to go first. Newest first. */
function leftoversOf({ journal, handler }: Undo, record: ChangeRecord): ChangeRecord[] {
  const startsOver = record.state === "sent" && handler.withKind(record.change, (kind) => kind.revertStartsOver);
  return startsOver ? journal.recordsReverting(record) : [];
}

async function assertNoConflict({ handler }: Undo, change: Change): Promise<void> {
  await handler.assertMayUndo?.(change);
  const conflict = await handler.withKind(change, (kind, call) => kind.conflict(call, change));
  if (conflict) throw new ConflictError(`${conflict} ${ADVICE}`);
}

/** Looks before anything is written. A change that a newer one of the operation builds on can be judged only in its turn. */
async function findConflicts(undo: Undo, pending: VisibleRecord[]): Promise<Map<string, UserError>> {
  const failures = new Map<string, UserError>();
  const touchedLater = new Set<string>();
  for (const { record, subject } of pending) {
    const { change } = record;
    const { touches, needs } = undo.handler.withKind(change, (kind) => kind.footprint(change));
    const canBeJudged = !needs.some((name) => touchedLater.has(name));
    for (const name of touches) touchedLater.add(name);
    if (!canBeJudged || failures.has(subject.id)) continue;
    try {
      const applied = await appliedChange(undo, record);
      if (applied) await assertNoConflict(undo, applied);
    } catch (error) {
      if (!(error instanceof UserError) || error instanceof BackendError) throw error;
      failures.set(subject.id, error);
    }
  }
  return failures;
}

async function revertAll(undo: Undo, pending: VisibleRecord[], failures: Map<string, UserError>): Promise<void> {
  const { call, operation } = undo;
  let stop: UserError | undefined;
  const unfinished = new Set<string>();
  const oldest = new Map(pending.map(({ record, subject }) => [subject.id, record]));
  for (const [index, { record, subject }] of pending.entries()) {
    if (stop && !failures.has(subject.id)) failures.set(subject.id, stop);
    if (failures.has(subject.id)) continue;
    // Cancelling stops between two notes.
    if (unfinished.size === 0 && !operation.isIndivisible) call.cancelled.throwIfAborted();
    unfinished.add(subject.id);
    try {
      await revert(undo, record);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      failures.set(subject.id, error);
      const isUnreachable = error instanceof BackendError && error.code === undefined;
      if (isUnreachable || operation.isIndivisible) stop = new UserError("Not tried, after the failure before it.");
    }
    if (failures.has(subject.id) || oldest.get(subject.id) === record) unfinished.delete(subject.id);
    call.progress(index + 1, pending.length);
  }
}

async function revert(undo: Undo, record: ChangeRecord): Promise<void> {
  const { call: { operation }, journal, handler } = undo;
  for (const leftover of leftoversOf(undo, record)) await revert(undo, { ...leftover, state: "sent" });
  const change = await appliedChange(undo, record);
  const written = operation.records.length;
  if (change) {
    await assertNoConflict(undo, change);
    // Should the process die now, the next undo looks how far this one came.
    journal.setState(record.seq, "sent");
    operation.reverting = record.seq;
    try {
      await handler.withKind(change, (kind, call) => kind.revert(call, change));
    } catch (error) {
      if (operation.records.length === written) journal.update({ ...record, change: journal.load(record) });
      throw error;
    }
  }
  // Where later work has taken the change back already, undoing that work would bring it back, so it stays undoable.
  const isCoveredUp = record.state === "applied" && operation.records.length === written &&
    !(change && handler.withKind(change, (kind) => kind.isVoid?.(change)));
  journal.setState(record.seq, isCoveredUp ? "applied" : "undone");
}

function describeRemainder(id: string, subjects: number, failures: Map<string, UserError>, outOfReach: number): string {
  const byReason = Map.groupBy(failures, ([, error]) => error.message);
  const undone = subjects - failures.size;
  const count = failures.size > 0 ? `: ${undone} of ${subjects}` : "";
  return [
    undone > 0 ? `Only part of ${id} was undone${count}. These remain:` : `Nothing of ${id} was undone:`,
    ...[...byReason].map(([reason, failed]) => `${failed.map(([subject]) => subject).join(", ")}: ${reason}`),
    ...outOfReach > 0 ? [`${counted(outOfReach, "change")} out of your reach, which the owner can undo.`] : [],
    "Undoing it again tries only what remains.",
  ].join("\n");
}
