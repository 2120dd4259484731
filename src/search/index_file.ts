import { join } from "node:path";
import type { DatabaseSync } from "node:sqlite";
import { UserError } from "../lib/errors.ts";
import { log } from "../lib/log.ts";
import { inTransaction, type StateFolder } from "../state/folder.ts";
import { TEXT_INDEX_SCHEMA, TextIndex } from "./text_index.ts";

/** Raise it whenever a table, folding or the text taken from a note changes. An index of another version is rebuilt. */
const VERSION = 4;

/** What nobody has searched for this long leaves the index: a root, a prefix or a whole notebook. */
export const UNUSED_MS = 30 * 24 * 60 * 60_000;

/** Goes by the message, since `exec` gives no code. */
const isSqliteError = (error: unknown, message: RegExp): boolean =>
  error instanceof Error && "code" in error && error.code === "ERR_SQLITE_ERROR" && message.test(error.message);

/** What a back end stores in the file cannot be read. */
export class DamageError extends Error {}

const isDamage = (error: unknown): boolean =>
  error instanceof DamageError || isSqliteError(error, /malformed|not a database|corrupt|no such|file format|vtable/);

function statOf(path: string | undefined): Deno.FileInfo | undefined {
  try {
    return path === undefined ? undefined : Deno.statSync(path);
  } catch {
    return undefined;
  }
}

const inodeOf = (path: string | undefined): number | null | undefined => statOf(path)?.ino;

function removeDatabase(path: string): void {
  for (const file of [`${path}-wal`, `${path}-shm`, path]) if (statOf(file)) Deno.removeSync(file);
}

/** An open index file: the full-text index, beside a back end's own tables. */
export class IndexFile extends TextIndex {
  readonly name: string;
  readonly #database: DatabaseSync;
  #mustEraseLog = false;

  constructor(name: string, database: DatabaseSync) {
    super(database);
    this.name = name;
    this.#database = database;
  }

  /** Runs many small reads under one lock on the file, which takes half the time. */
  read<T>(work: () => T): T {
    this.sql("BEGIN").run();
    try {
      return work();
    } finally {
      if (this.#database.isTransaction) this.sql("ROLLBACK").run();
    }
  }

  write<T>(work: () => T): T {
    const result = inTransaction(this.#database, work);
    if (this.#mustEraseLog) {
      this.#database.exec("PRAGMA incremental_vacuum");
      // This fails while another process reads for long, and is then tried again after the next write.
      this.#mustEraseLog = this.sql("PRAGMA wal_checkpoint(TRUNCATE)").get()!.busy === 1;
    }
    return result;
  }

  /** Has this write also empty the write-ahead log, which holds the earlier state of what was removed. */
  eraseLog(): void {
    this.#mustEraseLog = true;
  }
}

interface Opened<T> {
  name: string;
  inode: ReturnType<typeof inodeOf>;
  database: DatabaseSync;
  index: T;
}

/** Opens a back end's index when it is first used, and starts it afresh when it is damaged or of another version. */
export class IndexHolder<T extends object> {
  readonly #folder: StateFolder;
  readonly #schema: string;
  readonly #create: (file: IndexFile) => T;
  #opening: Promise<Opened<T>> | undefined;
  #isClosed = false;

  constructor(folder: StateFolder, schema: string, create: (file: IndexFile) => T) {
    this.#folder = folder;
    this.#schema = schema;
    this.#create = create;
  }

  /** Runs `task` on the index in the file `name`, and once more if that has to be replaced meanwhile. */
  async use<R>(name: string, task: (index: T) => Promise<R>): Promise<R> {
    for (let attempt = 1;; attempt++) {
      if (this.#isClosed) throw new UserError("The server is shutting down.");
      const opening = this.#opening ??= this.#open(name);
      let opened: Opened<T> | undefined;
      let damaged = false;
      try {
        opened = await opening;
        // Another notebook may have taken the address, or another process may have replaced the file.
        if (opened.name === name && opened.inode === inodeOf(this.#pathOf(name))) return await task(opened.index);
      } catch (error) {
        if (!opened && this.#opening === opening) this.#opening = undefined;
        if (isSqliteError(error, /is full/)) throw new UserError("The disk that holds the search index is full.");
        damaged = isDamage(error);
        if (!opened || attempt > 2 || (!damaged && opened.database.isOpen)) throw error;
      }
      if (this.#opening !== opening) continue;
      this.#opening = undefined;
      close(opened);
      if (damaged) this.#remove(opened.name, opened.inode);
    }
  }

  /** Whether an index is open, or the folder holds a file whose name starts so. */
  mayExist(start: string): boolean {
    return this.#opening !== undefined || this.#names().some((name) => name.startsWith(start));
  }

  close(): void {
    this.#isClosed = true;
    this.#opening?.then(close, () => {});
  }

  #pathOf(name: string): string | undefined {
    return this.#folder.path && join(this.#folder.path, name);
  }

  async #open(name: string, isRetry = false): Promise<Opened<T>> {
    this.#removeUnused(name);
    const inodeBefore = inodeOf(this.#pathOf(name));
    let database: DatabaseSync | undefined;
    try {
      const opened = database = await this.#folder.openDatabase(name);
      // Sorting and prefix searches would otherwise make files outside the state folder.
      opened.exec("PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 8000000");
      const version = (): unknown => opened.prepare("PRAGMA user_version").get()!.user_version;
      if (version() === 0) {
        const schema = `${TEXT_INDEX_SCHEMA} ${this.#schema}; PRAGMA user_version = ${VERSION}`;
        inTransaction(opened, () => version() === 0 && opened.exec(schema));
      }
      if (version() !== VERSION) throw new DamageError();
      return { name, inode: inodeOf(this.#pathOf(name)), database, index: this.#create(new IndexFile(name, opened)) };
    } catch (error) {
      database?.close();
      if (isRetry || !isDamage(error)) throw error;
      this.#remove(name, inodeBefore);
      return await this.#open(name, true);
    }
  }

  /** Removes the indexes of other notebooks and spaces that have not been written to for long. */
  #removeUnused(inUse: string): void {
    for (const name of this.#names().filter((name) => /^index-.*\.db$/.test(name) && name !== inUse)) {
      const times = [name, `${name}-wal`].map((each) => statOf(this.#pathOf(each))?.mtime?.getTime() ?? 0);
      if (Math.max(...times) < Date.now() - UNUSED_MS) removeDatabase(this.#pathOf(name)!);
    }
  }

  #names(): string[] {
    const { path } = this.#folder;
    return path ? [...Deno.readDirSync(path)].map(({ name }) => name) : [];
  }

  /** Leaves the file alone if another process has replaced it already. */
  #remove(name: string, inode: Opened<T>["inode"]): void {
    const path = this.#pathOf(name);
    if (inodeOf(path) !== inode) return;
    log("The search index is damaged or of another version, and is built again.");
    if (path) removeDatabase(path);
  }
}

function close({ index, database }: Opened<object>): void {
  if ("close" in index && typeof index.close === "function") index.close();
  if (database.isOpen) database.close();
}
