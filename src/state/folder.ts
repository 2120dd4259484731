import { join } from "node:path";
import type { DatabaseSync } from "node:sqlite";
import { setTimeout as delay } from "node:timers/promises";
import { UserError } from "../lib/errors.ts";
import { once } from "../lib/once.ts";

const loadSqlite = once(() => import("node:sqlite"));

/** How long a statement waits for another process's transaction. */
const BUSY_TIMEOUT_MS = 10_000;

export interface StoredFormat {
  /** What the file holds, for a message: "journal". */
  name: string;
  /** SQL that takes the file from version N to N + 1, at index N. A released entry is never changed. */
  migrations: string[];
}

/** The folder that all of a user's processes share. Without a path, the same databases are kept in memory. */
export class StateFolder {
  readonly path: string | undefined;

  constructor(path: string | undefined) {
    this.path = path;
  }

  /** Opens or creates a database that only its owner can read, for use beside other processes. */
  async openDatabase(file: string, check?: (database: DatabaseSync) => void): Promise<DatabaseSync> {
    const { DatabaseSync } = await loadSqlite();
    if (this.path === undefined) return new DatabaseSync(":memory:");
    const path = join(this.path, file);
    try {
      // SQLite would make the file readable by everyone. Its side files take this one's mode.
      Deno.writeFileSync(path, new Uint8Array(), { createNew: true, mode: 0o600 });
    } catch (error) {
      if (!(error instanceof Deno.errors.AlreadyExists)) throw error;
    }
    const database = new DatabaseSync(path, { timeout: BUSY_TIMEOUT_MS });
    try {
      check?.(database);
      await switchToWal(database);
      // A commit then survives the death of the process at no cost, and a power cut cannot damage the file.
      database.exec("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON");
      return database;
    } catch (error) {
      database.close();
      throw error;
    }
  }

  /** For users' data: an older format is migrated, and a newer one is refused untouched. */
  async openVersioned(file: string, { name, migrations }: StoredFormat): Promise<DatabaseSync> {
    const versionOf = (database: DatabaseSync): number => {
      const version = database.prepare("PRAGMA user_version").get()!.user_version as number;
      if (version <= migrations.length) return version;
      throw new UserError(
        `The ${name} in ${this.path} has format ${version}, from a newer trilium-mcp; this one reads up to ` +
          `${migrations.length}. Upgrade it, or give it another MCP_STATE_DIR.`,
      );
    };
    const database = await this.openDatabase(file, versionOf);
    if (versionOf(database) === migrations.length) return database;
    inTransaction(database, () => {
      for (const sql of migrations.slice(versionOf(database))) database.exec(sql);
      database.exec(`PRAGMA user_version = ${migrations.length}`);
    });
    return database;
  }
}

/** Two processes can meet while they make the switch, and SQLite does not wait by itself there. */
async function switchToWal(database: DatabaseSync): Promise<void> {
  for (let attempt = 1;; attempt++) {
    try {
      // The first takes effect only in a new file. It lets a file shrink without VACUUM, which Deno's permissions forbid.
      return database.exec("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL");
    } catch (error) {
      if (attempt === 100 || !/locked|busy/.test((error as Error).message)) throw error;
      await delay(Math.random() * 50);
    }
  }
}

/** Runs synchronous `work` as one write transaction. */
export function inTransaction<T>(database: DatabaseSync, work: () => T): T {
  database.exec("BEGIN IMMEDIATE");
  try {
    const result = work();
    database.exec("COMMIT");
    return result;
  } catch (error) {
    // A full disk ends the transaction by itself.
    if (database.isTransaction) database.exec("ROLLBACK");
    throw error;
  }
}
