import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import pMap from "p-map";
import { decodeText } from "../../lib/decode.ts";
import { BackendError, quote, UserError } from "../../lib/errors.ts";
import { EDIT_BYTES } from "../../lib/limits.ts";
import type { Settings } from "../../lib/settings.ts";
import { counted, toText } from "../../lib/text.ts";
import { type IndexFile, IndexHolder, UNUSED_MS } from "../../search/index_file.ts";
import { StateFolder } from "../../state/folder.ts";
import type { State } from "../../state/mod.ts";
import type { FileEntry } from "../api/files.ts";
import { isMetaPage } from "../api/meta.ts";
import type { SilverBulletCall } from "../backend.ts";

/** A page of the caller's folder. `names` and `text` are ids of documents in the index. */
export interface IndexedPage {
  name: string;
  version: string;
  isMeta: 0 | 1;
  names: number;
  text: number;
}

/** Each prefix has its own pages, since a page's name is searched as its callers see it. */
const SCHEMA = `
  CREATE TABLE pages (
    prefix TEXT, name TEXT, version TEXT, isMeta INTEGER, names INTEGER, text INTEGER, PRIMARY KEY (prefix, name)
  );
  CREATE TABLE prefixes (prefix TEXT PRIMARY KEY, usedAt INTEGER)`;

const PARALLEL_READS = 8;
const BATCH_PAGES = 100;
/** A page read this soon after a write could be written again without getting another time. */
const CLOCK_TICK_MS = 20;

const versionOf = ({ lastModified, size }: Pick<FileEntry, "lastModified" | "size">): string =>
  `${lastModified} ${size}`;

/** SilverBullet's own manual and library, which would crowd out the user's pages. */
const isBuiltIn = (path: string, { perm }: FileEntry): boolean =>
  perm === "ro" && /^(?:Library|Repositories)\/Std[/.]/.test(path);

function pagesIn(file: IndexFile, prefix: string): IndexedPage[] {
  const page = "json_object('name', name, 'version', version, 'isMeta', isMeta, 'names', names, 'text', text)";
  const { pages } = file.sql(`SELECT json_group_array(${page} ORDER BY name) AS pages FROM pages WHERE prefix = ?`).get(
    prefix,
  )!;
  return JSON.parse(String(pages));
}

/** `condition` is SQL with one parameter. */
function removePages(file: IndexFile, condition: string, value: string | number): void {
  const rows = file.sql(`DELETE FROM pages WHERE ${condition} RETURNING names, text`).all(value);
  file.remove(rows.flatMap(({ names, text }) => [Number(names), Number(text)]));
  if (rows.length > 0) file.eraseLog();
}

const NAMED = "prefix || name IN (SELECT value FROM json_each(?))";

type Task<T> = (index: IndexFile, pages: IndexedPage[]) => T | Promise<T>;

/** Keeps the space's index in step with the file list, reading only the pages whose time or size has changed. */
export class PageIndex {
  /** Absent where the owner has switched the index off. Each search then makes one in memory. */
  readonly #holder: IndexHolder<IndexFile> | undefined;
  readonly #name: string;
  readonly #written = new Set<string>();

  constructor({ searchIndex, silverbullet }: Settings, { folder }: State) {
    this.#holder = searchIndex ? new IndexHolder(folder, SCHEMA, (file) => file) : undefined;
    // A space has no id. Another one at this address gets no page either, since each must be in the current list.
    const hash = createHash("sha256").update(silverbullet!.url).digest("hex");
    this.#name = `index-silverbullet-${hash.slice(0, 20)}.db`;
  }

  /** Our own write is read again whatever the list says. */
  pageChanged(wholeName: string): void {
    this.#written.add(wholeName);
  }

  /** Runs `task` on the caller's pages as `entries` lists them, sorted by name. Pages that could not be read are named in a notice. */
  async use<T>(call: SilverBulletCall, entries: FileEntry[], task: Task<T>): Promise<T> {
    const holder = this.#holder ?? new IndexHolder(new StateFolder(undefined), SCHEMA, (file) => file);
    try {
      return await call.backend.state.locks.hold(
        call,
        this.#name,
        () => holder.use(this.#name, async (file) => await task(file, await this.#refresh(call, file, entries))),
      );
    } finally {
      if (holder !== this.#holder) holder.close();
    }
  }

  close(): void {
    this.#holder?.close();
  }

  async #refresh(call: SilverBulletCall, file: IndexFile, entries: FileEntry[]): Promise<IndexedPage[]> {
    const { prefix } = call.folder;
    const unread = new Map(
      entries
        .filter((entry) => entry.name.endsWith(".md") && !isBuiltIn(prefix + entry.name, entry))
        .map((entry) => [entry.name.slice(0, -3), entry]),
    );
    file.write(() => {
      file.sql("REPLACE INTO prefixes VALUES (?, ?)").run(prefix, Date.now());
      removePages(file, "prefix IN (SELECT prefix FROM prefixes WHERE usedAt < ?)", Date.now() - UNUSED_MS);
      if (this.#written.size > 0) removePages(file, NAMED, JSON.stringify([...this.#written]));
    });
    this.#written.clear();
    const pages = pagesIn(file, prefix);
    const outdated: string[] = [];
    for (const { name, version } of pages) {
      if (unread.has(name) && version === versionOf(unread.get(name)!)) unread.delete(name);
      else outdated.push(prefix + name);
    }
    if (outdated.length + unread.size === 0) return pages;
    file.write(() => removePages(file, NAMED, JSON.stringify(outdated)));
    await readPages(call, file, [...unread]);
    return pagesIn(file, prefix);
  }
}

async function readPages(call: SilverBulletCall, file: IndexFile, unread: [string, FileEntry][]): Promise<void> {
  const skipped: string[] = [];
  const read = async ([name, entry]: [string, FileEntry]) => {
    try {
      if (entry.size > EDIT_BYTES) return void skipped.push(name);
      const isRecent = Math.abs(Date.now() - entry.lastModified) < CLOCK_TICK_MS;
      const page = await call.folder.read(name, { signal: call.signal, listed: entry });
      if (!page) return undefined;
      const text = isUtf8(page.bytes) ? toText(page.bytes) : await decodeText(page.bytes);
      return { name, text, version: isRecent ? "" : versionOf(page) };
    } catch (error) {
      const serverIsGone = error instanceof BackendError && error.status !== 500 && error.status !== 403;
      if (!(error instanceof UserError) || serverIsGone) throw error;
      skipped.push(name);
    }
  };
  for (let done = 0; done < unread.length; done += BATCH_PAGES) {
    if (done > 0) call.progress(done, unread.length);
    const pages = await pMap(unread.slice(done, done + BATCH_PAGES), read, { concurrency: PARALLEL_READS });
    file.write(() => {
      for (const { name, text, version } of pages.filter((page) => page !== undefined)) {
        const documents = [file.add({ field: "names", text: name }), file.add({ field: "texts", text })];
        file.sql("INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?)")
          .run(call.folder.prefix, name, version, Number(isMetaPage(text)), ...documents);
      }
    });
  }
  if (skipped.length === 0) return;
  const names = skipped.slice(0, 5).map(quote).join(", ");
  call.notices.add(`Not searched: ${counted(skipped.length, "page")} (${names}). They are too large or unreadable.`);
}
