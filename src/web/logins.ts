// logins.db: the OAuth provider's records, the owner's sessions, and recent attempts. It holds no secret, only hashes.
import type { DatabaseSync } from "node:sqlite";
import { inTransaction, type StateFolder, type StoredFormat } from "../state/folder.ts";

/** Times are milliseconds since 1970. tests/fixtures holds a file of each version, which must keep opening. */
const FORMAT: StoredFormat = {
  name: "list of logins",
  migrations: [
    `CREATE TABLE records (key TEXT PRIMARY KEY, value TEXT NOT NULL, metadata TEXT, expires INTEGER);
     CREATE INDEX records_by_expiry ON records (expires);
     CREATE TABLE attempts (id INTEGER PRIMARY KEY, kind TEXT NOT NULL, address TEXT NOT NULL, time INTEGER NOT NULL);`,
    "-- A consent may now hold an `offer`. An earlier program would ignore those limits, so it must refuse the file.",
  ],
};

/** How often something may be tried within `windowMs`. */
export interface RateLimit {
  kind: string;
  windowMs: number;
  perAddress: number;
  /** For all addresses together, since a stranger can have many. */
  total: number;
}

type Attempt = { forgive(): void } | { retryAfterSeconds: number };
type PutOptions = { expiration?: number; expirationTtl?: number; metadata?: unknown };
type Page = { keys: { name: string; metadata?: unknown }[]; list_complete: boolean; cursor?: string };

const LIVE = "(expires IS NULL OR expires > ?)";

/**
 * A key-value store with the methods of Cloudflare's, which the provider library expects. Nothing is cached, so every
 * process sees a change at once.
 */
export class Logins {
  readonly #database: DatabaseSync;

  static async open(folder: StateFolder): Promise<Logins> {
    return new Logins(await folder.openVersioned("logins.db", FORMAT));
  }

  private constructor(database: DatabaseSync) {
    this.#database = database;
  }

  get(key: string, as?: "json" | "text" | { type?: string }): Promise<unknown> {
    const row = this.#database.prepare(`SELECT value FROM records WHERE key = ? AND ${LIVE}`).get(key, Date.now());
    const isJson = (typeof as === "object" ? as.type : as) === "json";
    return Promise.resolve(!row ? null : isJson ? JSON.parse(row.value as string) : row.value);
  }

  /** `expiration` and `expirationTtl` are in seconds. */
  put(key: string, value: string, { expiration, expirationTtl, metadata }: PutOptions = {}): Promise<void> {
    const expires = expirationTtl ? Date.now() + expirationTtl * 1000 : expiration ? expiration * 1000 : null;
    this.#database.prepare("DELETE FROM records WHERE expires <= ?").run(Date.now());
    this.#database.prepare("REPLACE INTO records VALUES (?, ?, ?, ?)")
      .run(key, value, metadata === undefined ? null : JSON.stringify(metadata), expires);
    return Promise.resolve();
  }

  delete(key: string): Promise<void> {
    this.#database.prepare("DELETE FROM records WHERE key = ?").run(key);
    return Promise.resolve();
  }

  list(
    { prefix = "", limit = 1000, cursor = "" }: { prefix?: string; limit?: number; cursor?: string },
  ): Promise<Page> {
    const rows = this.#database
      .prepare(`SELECT key, metadata FROM records WHERE instr(key, ?) = 1 AND key > ? AND ${LIVE} ORDER BY key LIMIT ?`)
      .all(prefix, cursor, Date.now(), limit) as { key: string; metadata: string | null }[];
    const keys = rows.map(({ key, metadata }) => ({
      name: key,
      metadata: metadata ? JSON.parse(metadata) : undefined,
    }));
    const isLast = rows.length < limit;
    return Promise.resolve({ keys, list_complete: isLast, cursor: isLast ? undefined : rows.at(-1)!.key });
  }

  /** Counts one attempt, unless the limit has been reached. `forgive` takes it off the count. */
  attempt({ kind, windowMs, perAddress, total }: RateLimit, address: string): Attempt {
    const [database, now] = [this.#database, Date.now()];
    return inTransaction(database, () => {
      database.prepare("DELETE FROM attempts WHERE kind = ? AND time <= ?").run(kind, now - windowMs);
      const all = database.prepare("SELECT address, time FROM attempts WHERE kind = ? ORDER BY time").all(kind);
      const own = all.filter((row) => row.address === address);
      const oldest = own.length >= perAddress ? own[0] : all.length >= total ? all[0] : undefined;
      if (oldest) return { retryAfterSeconds: Math.ceil((oldest.time as number + windowMs - now) / 1000) };
      const added = database.prepare("INSERT INTO attempts VALUES (NULL, ?, ?, ?)").run(kind, address, now);
      return { forgive: () => void database.prepare("DELETE FROM attempts WHERE id = ?").run(added.lastInsertRowid) };
    });
  }

  close(): void {
    this.#database.close();
  }
}
