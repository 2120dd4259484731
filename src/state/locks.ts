import type { DatabaseSync, StatementResultingChanges, StatementSync } from "node:sqlite";
import { setTimeout as delay } from "node:timers/promises";
import { BusyError, UserError } from "../lib/errors.ts";
import type { Presence } from "./presence.ts";

const POLL_MS = 3;
const RETRY_DROP_MS = 1_000;
/** Longer than any one holder should take. It also ends a deadlock between two calls that each hold several keys. */
const MAX_WAIT_MS = 180_000;

/** Who asks for a lock. Every call is one: `operation` is its identity, and `signal` ends its wait. */
export interface Holder {
  operation: object;
  signal: AbortSignal;
}

/**
 * Locks by name, across all the processes that share the state folder. Each asker draws a ticket, and the oldest ticket
 * of a running process holds the lock. So nobody starves, and a holder's death releases its locks.
 */
export class Locks {
  readonly #database: DatabaseSync;
  readonly #presence: Presence;
  readonly #sql: Record<"draw" | "first" | "drop", StatementSync>;
  /** This process's tickets, each with the promise of its release. */
  readonly #own = new Map<number, Promise<void>>();
  readonly #holders = new Map<string, object>();

  constructor(database: DatabaseSync, presence: Presence) {
    this.#database = database;
    this.#presence = presence;
    database.exec("CREATE TABLE IF NOT EXISTS tickets (id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT, process TEXT)");
    this.#sql = {
      draw: database.prepare("INSERT INTO tickets (key, process) VALUES (?, ?)"),
      first: database.prepare("SELECT id, process FROM tickets WHERE key = ? ORDER BY id LIMIT 1"),
      drop: database.prepare("DELETE FROM tickets WHERE id = ?"),
    };
  }

  /** Runs `task` while nobody else holds `key`. A holder may take a key that it holds again. */
  async hold<T>({ operation, signal }: Holder, key: string, task: () => Promise<T>): Promise<T> {
    if (this.#holders.get(key) === operation) return await task();
    using ticket = this.#draw(key);
    const deadline = performance.now() + MAX_WAIT_MS;
    for (let first; (first = this.#firstInLine(key)) !== ticket.id;) {
      signal.throwIfAborted();
      if (performance.now() > deadline) throw new BusyError("Another call has been working on this for minutes.");
      const released = this.#own.get(first);
      await (released ? Promise.race([released, delay(100, undefined, { ref: false })]) : delay(POLL_MS));
    }
    this.#holders.set(key, operation);
    try {
      return await task();
    } finally {
      this.#holders.delete(key);
    }
  }

  #draw(key: string): Disposable & { id: number } {
    const id = Number(this.#write("draw", key, this.#presence.id).lastInsertRowid);
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#own.set(id, promise);
    return {
      id,
      [Symbol.dispose]: () => {
        this.#own.delete(id);
        resolve();
        this.#release(id);
      },
    };
  }

  /** A full disk must not fail a task that is done. Other processes wait for the ticket, so this keeps trying. */
  #release(id: number): void {
    try {
      if (this.#database.isOpen) this.#write("drop", id);
    } catch {
      void delay(RETRY_DROP_MS, undefined, { ref: false }).then(() => this.#release(id));
    }
  }

  #write(statement: "draw" | "drop", ...values: (string | number)[]): StatementResultingChanges {
    try {
      return this.#sql[statement].run(...values);
    } catch (error) {
      throw new UserError(
        `The state folder cannot be written (${(error as Error).message}). ` +
          "The owner can free some space, or run this server's `doctor` command.",
      );
    }
  }

  /** Drops the tickets in front that nobody holds any more. */
  #firstInLine(key: string): number {
    while (true) {
      const { id, process } = this.#sql.first.get(key) as { id: number; process: string };
      if (process === this.#presence.id ? this.#own.has(id) : this.#presence.isRunning(process)) return id;
      this.#write("drop", id);
    }
  }
}
