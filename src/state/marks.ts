import type { DatabaseSync, StatementSync } from "node:sqlite";
import { log } from "../lib/log.ts";

const KEPT = 5_000;

/** Short-lived facts that one process leaves for the others. Only the latest are kept, and losing one does no harm. */
export class Marks {
  readonly #sql: Record<"set" | "prune" | "has", StatementSync>;

  constructor(database: DatabaseSync) {
    database.exec("CREATE TABLE IF NOT EXISTS marks (id INTEGER PRIMARY KEY AUTOINCREMENT, mark TEXT UNIQUE)");
    this.#sql = {
      set: database.prepare("INSERT OR REPLACE INTO marks (mark) VALUES (?)"),
      prune: database.prepare("DELETE FROM marks WHERE id < ?"),
      has: database.prepare("SELECT 1 FROM marks WHERE mark = ?"),
    };
  }

  set(mark: string): void {
    try {
      const id = Number(this.#sql.set.run(mark).lastInsertRowid);
      if (id % 100 === 0) this.#sql.prune.run(id - KEPT);
    } catch (error) {
      log(`The state folder cannot be written (${(error as Error).message}).`);
    }
  }

  has(mark: string): boolean {
    return this.#sql.has.get(mark) !== undefined;
  }
}
