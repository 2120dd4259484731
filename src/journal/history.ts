import { NotFoundError, quote } from "../lib/errors.ts";
import { loadRichtext } from "../richtext/lazy.ts";
import type { Locks } from "../state/locks.ts";
import type { Call } from "./call.ts";
import type { BackendName, ChangeHandler, ChangeRecord, ShownSubject } from "./change.ts";
import type { Journal, StoredOperation } from "./journal.ts";
import type { UndoOutcome } from "./undo.ts";

// The journal as one caller may see it.

export interface JournalCall extends Call {
  journal(): Promise<Journal>;
  locks: Locks;
  /** One for each back end that the grant covers. */
  handlers: Partial<Record<BackendName, ChangeHandler>>;
}

export interface ShownChange {
  subject: ShownSubject;
  description: string;
  isUndone: boolean;
  /** Lines that start with `-`, `+` or two spaces, and `…` between passages. Only where diffs were asked for. */
  diff?: string;
}

export interface ShownOperation extends Pick<StoredOperation, "id" | "time" | "client" | "tool"> {
  /** Absent for an operation that went through and still stands. */
  status?: "running" | "interrupted" | "failed part-way" | "undone" | "partly undone" | "cannot be undone";
  canBeUndone: boolean;
  undoes?: string;
  changes: ShownChange[];
  /** Changes that the caller may see, beyond those in `changes`. */
  moreChanges: number;
}

export interface HistoryQuery {
  since?: number;
  /** A note's id. */
  subject?: string;
  client?: string;
  offset?: number;
  limit?: number;
  /** How many changes to describe for each operation. */
  changes?: number;
  diffs?: boolean;
}

/** A caller who may see little of a long journal gets a `nextOffset` after this many operations. */
const MAX_SCANNED = 1_000;

/** What tools, the commands and the owner's pages can do with the journal. */
export interface History {
  list(query: HistoryQuery): Promise<{ operations: ShownOperation[]; nextOffset?: number }>;
  show(operationId: string): Promise<ShownOperation>;
  undo(operationId: string): Promise<UndoOutcome>;
}

export interface VisibleRecord {
  record: ChangeRecord;
  subject: ShownSubject;
}

export async function visibleAmong(handler: ChangeHandler, records: ChangeRecord[]): Promise<VisibleRecord[]> {
  const visible: VisibleRecord[] = [];
  for (const record of records) {
    const subject = await handler.shownSubject(record);
    if (subject) visible.push({ record, subject });
  }
  return visible;
}

/** An operation of which the caller may see at least a part. Any other is answered like one that never was. */
export async function findOperation(
  call: JournalCall,
  id: string,
): Promise<{ operation: StoredOperation; handler: ChangeHandler; records: ChangeRecord[]; visible: VisibleRecord[] }> {
  const journal = await call.journal();
  const operation = journal.find(id.trim().toLowerCase());
  const handler = operation && call.handlers[operation.backend];
  if (operation && handler && await handler.notebook() === operation.notebook) {
    const records = journal.recordsOf(operation.seq);
    const visible = await visibleAmong(handler, records);
    if (visible.length > 0) return { operation, handler, records, visible };
  }
  throw new NotFoundError(
    `There is no operation ${quote(id)}, or it is older than the journal reaches. list_changes gives the ids.`,
  );
}

function statusOf(
  operation: StoredOperation,
  visible: VisibleRecord[],
): Pick<ShownOperation, "status" | "canBeUndone"> {
  const reversible = visible.filter(({ record }) => !record.change.irreversible);
  const standing = reversible.filter(({ record }) => record.state !== "undone").length;
  if (operation.status === "running") return { status: "running", canBeUndone: false };
  if (standing === 0) return { status: reversible.length > 0 ? "undone" : "cannot be undone", canBeUndone: false };
  if (standing < reversible.length) return { status: "partly undone", canBeUndone: true };
  const status = operation.status === "failed" ? "failed part-way" : operation.status;
  return { status: status === "done" ? undefined : status, canBeUndone: true };
}

async function show(
  call: JournalCall,
  { operation, records, visible }: { operation: StoredOperation; records: ChangeRecord[]; visible: VisibleRecord[] },
  { changes: count = Infinity, diffs = false }: HistoryQuery,
): Promise<ShownOperation> {
  const { id, time, client, tool, undoes, backend } = operation;
  const { withKind } = call.handlers[backend]!;
  // A merge or split carries text from note to note, so the diff of one could show what is hidden in another.
  const withDiffs = diffs &&
    (!operation.isIndivisible || records.length === visible.length);
  const changes: ShownChange[] = [];
  for (const { record, subject } of visible.slice(0, count)) {
    const isUndone = record.state === "undone";
    if (subject.isWithheld) {
      changes.push({ subject, description: "changed; it has since been deleted in the app", isUndone });
      continue;
    }
    const change = withDiffs ? (await call.journal()).load(record) : record.change;
    const said = await withKind(change, (kind, context) => kind.describe(context, change));
    const texts = withDiffs && await withKind(change, (kind, context) => kind.texts?.(context, change));
    const diff = texts ? (await loadRichtext()).lineDiff(...texts) : undefined;
    changes.push({ subject, description: record.state === "sent" ? `${said} (not confirmed)` : said, isUndone, diff });
  }
  const moreChanges = visible.length - changes.length;
  return { id, time, client, tool, undoes: undoes ?? undefined, ...statusOf(operation, visible), changes, moreChanges };
}

/** One operation with all its changes and their diffs. */
export async function showOperation(call: JournalCall, id: string): Promise<ShownOperation> {
  return await show(call, await findOperation(call, id), { diffs: true });
}

/** Newest first. */
export async function listOperations(
  call: JournalCall,
  query: HistoryQuery,
): Promise<{ operations: ShownOperation[]; nextOffset?: number }> {
  const { since, subject, client, offset = 0, limit = 20 } = query;
  const journal = await call.journal();
  const notebooks = await Promise.all(Object.values(call.handlers).flatMap((handler) => handler?.notebook() ?? []));
  const operations: ShownOperation[] = [];
  for (let next = offset;;) {
    const batch = journal.list({ notebooks, since, subject, client, offset: next, limit: limit + 1 });
    for (const operation of batch) {
      if (operations.length === limit || next - offset >= MAX_SCANNED) return { operations, nextOffset: next };
      next++;
      const records = journal.recordsOf(operation.seq);
      // The changes to the note that was asked about come first.
      if (subject) records.sort((a, b) => Number(b.subject === subject) - Number(a.subject === subject));
      const visible = await visibleAmong(call.handlers[operation.backend]!, records);
      // A bulk change must not be listed for a hidden note because of the other notes in it.
      const isAbout = !subject || visible.length === records.length || visible[0]?.record.subject === subject;
      if (visible.length > 0 && isAbout) {
        operations.push(await show(call, { operation, records, visible }, { changes: 5, ...query }));
      }
    }
    if (batch.length <= limit) return { operations };
  }
}
