import type { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import pMap from "p-map";
import type { Call } from "../../journal/call.ts";
import { BackendError, quote, UserError } from "../../lib/errors.ts";
import { EDIT_BYTES } from "../../lib/limits.ts";
import type { Settings } from "../../lib/settings.ts";
import { counted, toText } from "../../lib/text.ts";
import { indexCache } from "../../search/idle.ts";
import { IndexFullError, TextIndex } from "../../search/text_index.ts";
import type { Folder } from "../access/folder.ts";
import type { FileEntry } from "../api/files.ts";
import { isMetaPage } from "../api/meta.ts";

/** The text of the folder's pages. */
export interface Indexed {
  index: TextIndex;
  pages: Map<string, { version: string; meta: boolean }>;
  close(): void;
}

const PARALLEL_READS = 8;
/** A page read this soon after a write could be written again without getting another time. */
const CLOCK_TICK_MS = 20;

const versionOf = ({ lastModified, size }: Pick<FileEntry, "lastModified" | "size">): string =>
  `${lastModified} ${size}`;

/** SilverBullet's own manual and library, which would crowd out the user's pages. */
const isBuiltIn = (path: string, { perm }: FileEntry): boolean =>
  perm === "ro" && /^(?:Library|Repositories)\/Std[/.]/.test(path);

async function openIndexed(): Promise<Indexed> {
  const index = await TextIndex.open();
  return { index, pages: new Map(), close: () => index.close() };
}

/** Keeps the index in step with the file list, reading only the pages whose time or size has changed. */
export class PageIndex {
  readonly #folder: Folder;
  readonly #kept: boolean;
  readonly #held: LRUCache<string, Promise<Indexed>>;
  readonly #queue = pLimit(1);
  readonly #written = new Set<string>();

  constructor(folder: Folder, settings: Settings) {
    this.#folder = folder;
    this.#kept = settings.searchIndex;
    this.#held = indexCache(settings);
  }

  /** Our own write is read again whatever the list says. */
  pageChanged(wholeName: string): void {
    this.#written.add(wholeName);
  }

  /** Runs `task` on the pages as `entries` lists them. Pages that could not be read are named in a notice. */
  use<T>(entries: FileEntry[], call: Call, task: (indexed: Indexed) => T): Promise<T> {
    return this.#queue(async () => {
      try {
        if (!this.#held.has("")) this.#held.set("", openIndexed());
        const indexed = await this.#held.get("")!;
        await this.#refresh(indexed, entries, call);
        return task(indexed);
      } finally {
        if (!this.#kept) this.#held.clear();
      }
    });
  }

  close(): void {
    this.#held.clear();
  }

  async #refresh({ index, pages }: Indexed, entries: FileEntry[], call: Call): Promise<void> {
    const listed = new Map(
      entries
        .filter((entry) => entry.name.endsWith(".md") && !isBuiltIn(this.#folder.prefix + entry.name, entry))
        .map((entry) => [entry.name.slice(0, -3), entry]),
    );
    for (const [name, { version }] of pages) {
      const entry = listed.get(name);
      if (entry && version === versionOf(entry) && !this.#written.has(this.#folder.prefix + name)) continue;
      pages.delete(name);
      index.remove(name);
    }
    this.#written.clear();

    const missing = [...listed].filter(([name]) => !pages.has(name));
    const skipped: string[] = [];
    let full: IndexFullError | undefined;
    await pMap(missing, async ([name, entry], done) => {
      if (full || entry.size > EDIT_BYTES) return void skipped.push(name);
      if (done % 100 === 99) call.progress(done, missing.length);
      try {
        const recent = Math.abs(Date.now() - entry.lastModified) < CLOCK_TICK_MS;
        const file = await this.#folder.read(name, { signal: call.signal, listed: entry });
        if (!file) return;
        const text = toText(file.bytes);
        index.put(name, { title: name, text });
        pages.set(name, { version: recent ? "" : versionOf(file), meta: isMetaPage(text) });
      } catch (error) {
        const serverIsGone = error instanceof BackendError && error.status !== 500 && error.status !== 403;
        if (!(error instanceof UserError) || serverIsGone) throw error;
        if (error instanceof IndexFullError) full = error;
        skipped.push(name);
      }
    }, { concurrency: PARALLEL_READS });
    if (skipped.length === 0) return;
    const names = skipped.slice(0, 5).map(quote).join(", ");
    const reason = full ? `${full.message} SB_PREFIX narrows what it holds.` : "They are too large or unreadable.";
    call.notices.add(`Not searched: ${counted(skipped.length, "page")} (${names}). ${reason}`);
  }
}
