import { Buffer } from "node:buffer";
import type { DatabaseSync, SQLInputValue, StatementSync } from "node:sqlite";
import { UserError } from "../lib/errors.ts";
import { formatBytes, JOURNAL_BYTES, MEMORY_JOURNAL_BYTES } from "../lib/limits.ts";
import { inTransaction } from "../state/folder.ts";
import type { State } from "../state/mod.ts";
import {
  type BackendName,
  bytesOf,
  type Change,
  type ChangeRecord,
  type ChangeState,
  contentsOf,
  withoutContents,
} from "./change.ts";
import { JOURNAL_FILE, JOURNAL_FORMAT } from "./format.ts";

const DAY_MS = 86_400_000;

/** What is known of an operation before its first write. */
export interface NewOperation {
  backend: BackendName;
  notebook: string;
  client: string;
  tool: string;
  isIndivisible: boolean;
  /** The operation that this one takes back. */
  undoes: string | null;
  /** Whether it, and whether undoing it, removes something of the user's and so needs the right to delete. */
  deletes: boolean;
  undoDeletes: boolean;
}

export interface StoredOperation extends NewOperation {
  seq: number;
  id: string;
  time: number;
  lastWriteTime: number;
  /** `failed` stopped with an error; `interrupted` was running when its process died. */
  status: "running" | "done" | "failed" | "interrupted";
}

export interface OperationFilter {
  notebooks: string[];
  since?: number;
  subject?: string;
  client?: string;
  offset: number;
  limit: number;
}

/** The stored operations and their changes, shared by all of a user's processes. It applies no access rule. */
export class Journal {
  /** Half of the journal, so that one operation never pushes out all the others. */
  readonly operationBytes: number;
  readonly #database: DatabaseSync;
  readonly #state: State;
  readonly #days: number;
  readonly #statements = new Map<string, StatementSync>();

  static async open(state: State, days: number): Promise<Journal> {
    if (state.failure) {
      throw new UserError(
        `${state.failure} Without its journal, this server changes nothing. The owner can mend that and restart it.`,
      );
    }
    try {
      return new Journal(await state.folder.openVersioned(JOURNAL_FILE, JOURNAL_FORMAT), state, days);
    } catch (error) {
      throw error instanceof UserError ? error : cannotUse(error);
    }
  }

  private constructor(database: DatabaseSync, state: State, days: number) {
    this.#database = database;
    this.#state = state;
    this.#days = days;
    this.operationBytes = (state.folder.path ? JOURNAL_BYTES : MEMORY_JOURNAL_BYTES) / 2;
    if (this.#get("SELECT 1 FROM operations WHERE expires < ?", Date.now())) this.#write(() => this.#makeRoom(0));
  }

  begin({ backend, notebook, client, tool, undoes, ...flags }: NewOperation): { seq: number; id: string } {
    return this.#write(() => {
      let id: string;
      // Random, so that an id from another journal is unlikely to name anything here. Digits cost the fewest tokens.
      do id = `op${String(crypto.getRandomValues(new Uint32Array(1))[0]! % 1e9).padStart(9, "0")}`; while (
        this.#get("SELECT 1 FROM operations WHERE id = ?", id)
      );
      const now = Date.now();
      const values = [
        id,
        backend,
        notebook,
        now,
        now,
        now + this.#days * DAY_MS,
        client,
        tool,
        this.#state.presence.id,
      ];
      const rest = ["running", Number(flags.isIndivisible), undoes, Number(flags.deletes), Number(flags.undoDeletes)];
      return {
        id,
        seq: this.#run("INSERT INTO operations VALUES (NULL,?,?,?,?,?,?,?,?,?,?,?,?,?,?)", ...values, ...rest),
      };
    });
  }

  /** An operation without changes is forgotten. */
  end(seq: number, status: "done" | "failed", isIndivisible: boolean): void {
    this.#write(() => {
      this.#run(
        "UPDATE operations SET status = ?, isIndivisible = ? WHERE seq = ?",
        status,
        Number(isIndivisible),
        seq,
      );
      this.#run(
        "DELETE FROM operations WHERE seq = ?1 AND NOT EXISTS (SELECT 1 FROM changes WHERE operation = ?1)",
        seq,
      );
    });
  }

  markWrite(seq: number): void {
    this.#write(() => this.#run("UPDATE operations SET lastWriteTime = ? WHERE seq = ?", Date.now(), seq));
  }

  /** `covered` are further subjects, such as the descendants of a deleted note. Returns the record's `seq`. */
  add(operation: number, record: Omit<ChangeRecord, "seq"> & { covered: string[]; reverts: number | null }): number {
    const { subject, state, change, covered, reverts } = record;
    return this.#write(() => {
      this.#makeRoom(bytesOf(change));
      const sql = "INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?)";
      const seq = this.#run(sql, operation, subject, state, reverts, jsonOf(change));
      this.#putContents(seq, change);
      for (const each of new Set([subject, ...covered])) this.#run("INSERT INTO subjects VALUES (?, ?)", each, seq);
      return seq;
    });
  }

  /** Stores the record's state and its change's JSON, and those byte arrays that `changed` holds. */
  update({ seq, state, change }: ChangeRecord, changed: object = {}): void {
    this.#write(() => {
      this.#run("UPDATE changes SET state = ?, json = ? WHERE seq = ?", state, jsonOf(change), seq);
      this.#putContents(seq, changed);
    });
  }

  remove(records: ChangeRecord[]): void {
    this.#write(() => records.forEach(({ seq }) => this.#run("DELETE FROM changes WHERE seq = ?", seq)));
  }

  /** Undoing an undo brings the original change back to life, and so on down the chain. */
  setState(seq: number, state: ChangeState): void {
    this.#write(() => {
      for (let next: [number, ChangeState] | undefined = [seq, state]; next;) {
        const [current, newState]: [number, ChangeState] = next;
        const row = this.#get("UPDATE changes SET state = ? WHERE seq = ? RETURNING reverts", newState, current);
        const original = row?.reverts as number | null | undefined;
        if (!original || newState === "sent") break;
        const stands = this.#get("SELECT 1 FROM changes WHERE reverts = ? AND state != 'undone'", original);
        const was = this.#get("SELECT state FROM changes WHERE seq = ?", original)?.state;
        // An original that is still `sent` was being reverted when its undo broke off, and will be looked at.
        next = was === "sent" ? undefined : [original, stands ? "undone" : "applied"];
      }
    });
  }

  find(id: string): StoredOperation | undefined {
    const row = this.#get("SELECT * FROM operations WHERE id = ? AND expires >= ?", id, Date.now());
    return row && this.#operationOf(row);
  }

  /** Newest first. */
  list({ notebooks, since, subject, client, offset, limit }: OperationFilter): StoredOperation[] {
    const conditions = [
      "notebook IN (SELECT value FROM json_each(:notebooks)) AND expires >= :now",
      since !== undefined && "seq >= (SELECT seq FROM operations WHERE time >= :since ORDER BY time LIMIT 1)",
      subject &&
      "seq IN (SELECT operation FROM subjects JOIN changes ON seq = change WHERE subjects.subject = :subject)",
      client && "client = :client",
    ].filter(Boolean).join(" AND ");
    // The index on `expires` fits every row, and would only make SQLite sort them all.
    const sql =
      `SELECT * FROM operations NOT INDEXED WHERE ${conditions} ORDER BY seq DESC LIMIT :limit OFFSET :offset`;
    const values = { notebooks: JSON.stringify(notebooks), now: Date.now(), since, subject, client, limit, offset };
    const used = Object.entries(values).filter(([name]) => sql.includes(`:${name}`)) as [string, SQLInputValue][];
    return this.#statement(sql).all(Object.fromEntries(used)).map((row) => this.#operationOf(row));
  }

  /** Oldest first, and without their byte arrays. */
  recordsOf(operation: number): ChangeRecord[] {
    return this.#statement("SELECT * FROM changes WHERE operation = ? ORDER BY seq").all(operation).map(recordOf);
  }

  /** The records by which a change was being taken back, and which still stand, newest first. */
  recordsReverting({ seq }: ChangeRecord): ChangeRecord[] {
    const sql = "SELECT * FROM changes WHERE reverts = ? AND state != 'undone' ORDER BY seq DESC";
    return this.#statement(sql).all(seq).map(recordOf);
  }

  /** The records that concern a subject, newest first. */
  recordsAbout(notebook: string, subject: string, limit: number = -1): ChangeRecord[] {
    const sql = `SELECT changes.* FROM subjects JOIN changes ON changes.seq = change
      JOIN operations ON operations.seq = operation WHERE subjects.subject = ? AND notebook = ? ORDER BY change DESC LIMIT ?`;
    return this.#statement(sql).all(subject, notebook, limit).map(recordOf);
  }

  /** The record's change as it is stored now, with its byte arrays. */
  load({ seq }: ChangeRecord): Change {
    const row = this.#get("SELECT * FROM changes WHERE seq = ?", seq);
    if (!row) throw new UserError("The journal has just dropped this operation to make room.");
    const contents = this.#statement("SELECT field, bytes FROM contents WHERE change = ?").all(seq);
    return { ...recordOf(row).change, ...Object.fromEntries(contents.map(({ field, bytes }) => [field, bytes])) };
  }

  renameNotebook(oldId: string, newId: string): void {
    if (!this.#get("SELECT 1 FROM operations WHERE notebook = ?", oldId)) return;
    this.#write(() => this.#run("UPDATE operations SET notebook = ? WHERE notebook = ?", newId, oldId));
  }

  /** Puts `newId` for `oldId` in a subject's records, after the thing that it names has come back under a new id. */
  renameId(notebook: string, subject: string, oldId: string, newId: string): void {
    for (const record of this.recordsAbout(notebook, subject)) {
      const change = this.load(record);
      const contents = contentsOf(change).flatMap(([field, bytes]) => {
        const text = Buffer.from(bytes).toString("latin1");
        return text.includes(oldId) ? [[field, Buffer.from(text.replaceAll(oldId, newId), "latin1")]] : [];
      });
      const json = JSON.parse(jsonOf(change).replaceAll(oldId, newId));
      this.update({ ...record, change: json }, Object.fromEntries(contents));
    }
  }

  /** Replaces all that is stored about a subject with `blank`, and wipes the earlier bytes from the files. */
  erase(notebook: string, subject: string, blank: Change): void {
    const records = this.recordsAbout(notebook, subject).filter(({ change }) => jsonOf(change) !== jsonOf(blank));
    if (records.length === 0) return;
    this.#write(() => {
      for (const { seq } of records) {
        this.#run("DELETE FROM contents WHERE change = ?", seq);
        this.#run("UPDATE changes SET json = ? WHERE seq = ?", jsonOf(blank), seq);
      }
    });
    this.#database.exec("PRAGMA wal_checkpoint(TRUNCATE)");
  }

  close(): void {
    this.#database.close();
  }

  #operationOf(row: Record<string, unknown>): StoredOperation {
    const isDead = row.status === "running" && !this.#state.presence.isRunning(row.process as string);
    const { isIndivisible, deletes, undoDeletes } = row;
    const flags = { isIndivisible: isIndivisible === 1, deletes: deletes === 1, undoDeletes: undoDeletes === 1 };
    return { ...row, ...flags, ...isDead && { status: "interrupted" } } as StoredOperation;
  }

  /** Drops what has expired, then the oldest operations until `bytes` more fit. */
  #makeRoom(bytes: number): void {
    this.#run("DELETE FROM operations WHERE expires < ?", Date.now());
    const pragma = (name: string): number => this.#get(`PRAGMA ${name}`)![name] as number;
    const used = (): number => (pragma("page_count") - pragma("freelist_count")) * pragma("page_size");
    while (used() + bytes > this.operationBytes * 2) {
      const oldest = this.#statement("SELECT * FROM operations ORDER BY seq LIMIT 100").all()
        .map((row) => this.#operationOf(row)).find(({ status }) => status !== "running");
      if (!oldest) {
        throw new UserError(`The journal's ${formatBytes(this.operationBytes * 2)} are taken by running calls.`);
      }
      this.#run("DELETE FROM operations WHERE seq = ?", oldest.seq);
    }
    if (pragma("freelist_count") > 10_000) this.#database.exec("PRAGMA incremental_vacuum");
  }

  #putContents(seq: number, change: object): void {
    for (const [field, bytes] of contentsOf(change)) {
      // An empty array would be bound as NULL.
      this.#run("INSERT OR REPLACE INTO contents VALUES (?, ?, coalesce(?, x''))", seq, field, bytes);
    }
  }

  #write<T>(work: () => T): T {
    try {
      return inTransaction(this.#database, work);
    } catch (error) {
      throw error instanceof UserError ? error : cannotUse(error);
    }
  }

  #statement(sql: string): StatementSync {
    return this.#statements.getOrInsertComputed(sql, () => this.#database.prepare(sql));
  }

  #get(sql: string, ...values: SQLInputValue[]): Record<string, unknown> | undefined {
    return this.#statement(sql).get(...values);
  }

  #run(sql: string, ...values: SQLInputValue[]): number {
    return Number(this.#statement(sql).run(...values).lastInsertRowid);
  }
}

function cannotUse(error: unknown): UserError {
  return new UserError(
    `The journal in the state folder cannot be written (${(error as Error).message}), and no change is made that ` +
      "could not be undone. The owner can free some space, or run this server's `doctor` command.",
  );
}

function jsonOf(change: Change): string {
  return JSON.stringify(withoutContents(change));
}

function recordOf({ seq, subject, state, json }: Record<string, unknown>): ChangeRecord {
  return { seq, subject, state, change: JSON.parse(json as string) } as ChangeRecord;
}
