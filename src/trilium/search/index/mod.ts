import { UserError } from "../../../lib/errors.ts";
import { log } from "../../../lib/log.ts";
import type { Settings } from "../../../lib/settings.ts";
import { IndexHolder } from "../../../search/index_file.ts";
import type { State } from "../../../state/mod.ts";
import * as access from "../../access/mod.ts";
import type { Note } from "../../api/types.ts";
import { notebookIdOf, type TriliumBackend, type TriliumCall } from "../../backend.ts";
import type { HiddenNotes } from "../../caches.ts";
import { Feed } from "./feed.ts";
import type { Scope } from "./listing.ts";
import { MIRROR_SCHEMA } from "./mirror.ts";
import { Update } from "./update.ts";

/** The index, opened for one search. `update` has seen the top and its ancestors. */
export interface OpenIndex extends Scope {
  feed: Feed;
  update: Update;
}

/** One index for each notebook, shared by all processes and grants. Each search filters it by the caller's root. */
export class Indexes {
  readonly isOn: boolean;
  readonly #holder: IndexHolder<Feed>;
  /** Notes that this process has written to, and has not yet marked in the file. */
  readonly #written = new Set<string>();
  #open: Feed | undefined;
  #isClosed = false;

  constructor(settings: Pick<Settings, "searchIndex">, { folder }: State) {
    this.isOn = settings.searchIndex;
    this.#holder = new IndexHolder(folder, MIRROR_SCHEMA, (file) => this.#open = new Feed(file));
  }

  /** Runs `task` on the index, with every note's title and labels in it, and then starts the work that is due. */
  async use<T>(call: TriliumCall, ancestorNoteId: string, task: (index: OpenIndex) => Promise<T>): Promise<T> {
    const [name, top] = await Promise.all([
      fileNameOf(call.backend),
      access.visibleNote(call, ancestorNoteId),
    ]);
    let { root } = call.grant.trilium;
    // A large total needs these, and Trilium can list them while this process loads the index.
    if (!this.#open && top.noteId === root) access.hiddenNotes(call).catch(() => {});
    const result = await this.#holder.use(name, async (feed) => {
      feed.searches++;
      try {
        const index = await this.#enter(call, feed, top);
        root = index.root;
        return await task(index);
      } finally {
        feed.searches--;
      }
    });
    // Only now, so that this search's own requests do not queue behind it.
    this.#holder.use(name, (feed) => feed.work(call, root)).catch((error) => this.#report(error));
    return result;
  }

  noteChanged(noteId: string): void {
    if (this.isOn) this.#written.add(noteId);
    try {
      if (this.#open) this.#markWritten(this.#open);
    } catch {
      // The write has been made. The next search meets this fault of the index, and marks the note then.
    }
  }

  /** Takes notes that any call has found to be protected or excluded out of the index, if there is one. */
  async forget(backend: TriliumBackend, hidden: HiddenNotes): Promise<void> {
    try {
      if (hidden.size === 0 || !this.#holder.mayExist(FILE_PREFIX)) return;
      const name = await fileNameOf(backend);
      if (!this.#holder.mayExist(name)) return;
      await this.#holder.use(name, ({ mirror }) => Promise.resolve(mirror.conceal(hidden)));
    } catch (error) {
      this.#report(error);
    }
  }

  close(): void {
    this.#isClosed = true;
    this.#holder.close();
  }

  #markWritten({ mirror }: Feed): void {
    mirror.markSuspect(this.#written);
    this.#written.clear();
  }

  async #enter(call: TriliumCall, feed: Feed, top: Note): Promise<OpenIndex> {
    const { mirror } = feed;
    let { root } = call.grant.trilium;
    mirror.sync();
    if (!mirror.root(root)?.sweptAt) await feed.sweepIfDue(call, root);

    const update = new Update(call, mirror);
    const ancestry = new Map([[top.noteId, top]]);
    for (const note of ancestry.values()) {
      for (const id of note.noteId === root ? [] : note.parentNoteIds) {
        const parent = await call.notes.get(id);
        if (parent && await access.isInRoot(call, parent)) ancestry.set(id, parent);
      }
    }
    update.add([...ancestry.values()]);
    this.#markWritten(feed);
    const rows = mirror.file.sql("SELECT id, noteId FROM suspects").all();
    const suspects = rows.map(({ noteId }) => String(noteId));
    update.want(suspects);
    await update.commit();
    if (rows.length > 0) mirror.markAttachmentsDue(suspects);
    for (const { id } of rows) mirror.file.sql("DELETE FROM suspects WHERE id = ?").run(id!);

    // Trilium's hidden subtree is not part of the tree, so a note in it becomes a root of its own.
    if (!mirror.tree.depthsBelow(root).has(top.noteId)) await feed.sweepIfDue(call, root = top.noteId);
    return { feed, update, root, top: top.noteId };
  }

  /** The next search tries again. Only our own messages are logged, since another could quote a note. */
  #report(error: unknown): void {
    if (this.#isClosed) return;
    log(`Indexing has paused. ${error instanceof UserError ? error.message : (error as Error).name}`);
  }
}

const FILE_PREFIX = "index-trilium-";

async function fileNameOf(backend: TriliumBackend): Promise<string> {
  return `${FILE_PREFIX}${await notebookIdOf(backend)}.db`;
}
