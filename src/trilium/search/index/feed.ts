import { setTimeout as delay } from "node:timers/promises";
import pMap from "p-map";
import { newCall } from "../../../journal/call.ts";
import { ifFound, NotFoundError } from "../../../lib/errors.ts";
import { MB } from "../../../lib/limits.ts";
import type { IndexFile } from "../../../search/index_file.ts";
import { type TriliumCall, triliumCall } from "../../backend.ts";
import type { Content } from "./contents.ts";
import { isFile, type Source } from "./entry.ts";
import { sweep } from "./listing.ts";
import { Mirror } from "./mirror.ts";
import { OutdatedError, readContent, searchableAttachments } from "./reading.ts";
import type { Tree } from "./tree.ts";
import { Update } from "./update.ts";

const SWEEP_INTERVAL_MS = 60_000;
const DAY_MS = 24 * 60 * 60_000;
/** Trilium has one thread, so its UI never waits for more than this many small reads. */
const READS_AT_ONCE = 2;
/** Notes that are read under one hold of the lock, and so at most lost to a kill. */
const BATCH_NOTES = 100;
const BATCH_BYTES = 2 * MB;
/** Listing all attachments again takes a request for each note, so each note past the first 500 makes it this much rarer. */
const ATTACHMENTS_MS_PER_NOTE = 100;

type Work = keyof Tree["pending"];

/**
 * Fills the mirror from Trilium. It has no timer: only a search sets it working, and it stops when it has caught up. Each
 * step holds a lock and then looks at what is left, so processes that share the file never do the same work twice.
 */
export class Feed {
  readonly mirror: Mirror;
  /** Searches that are running. A sweep that nobody waits for gives way to them. */
  searches = 0;
  readonly #stop = new AbortController();
  readonly #running = new Map<string, Promise<void>>();
  /** Notes whose content Trilium failed to give. They are tried again after the next sweep. */
  readonly failed: Partial<Record<Work, Set<string>>> = {};
  #isSweepAwaited = false;

  constructor(file: IndexFile) {
    this.mirror = new Mirror(file);
  }

  close(): void {
    this.#stop.abort();
  }

  /** The notes below `top` that still need this work. */
  pending(work: Work, top: string): string[] {
    return this.#pending(work, top).toArray();
  }

  hasPending(work: Work, top: string): boolean {
    return !this.#pending(work, top).next().done;
  }

  #pending(work: Work, top: string): IteratorObject<string> {
    const { tree } = this.mirror;
    const below = tree.depthsBelow(top);
    return tree.pending[work].values().filter((id) => below.has(id) && !this.failed[work]?.has(id));
  }

  /** Does all that is due below `root`. */
  async work(call: TriliumCall, root: string): Promise<void> {
    const { sweptAt } = this.mirror.root(root) ?? {};
    await this.sweepIfDue(call, root, { isAwaited: false });
    await this.readTexts(call, root);
    if (this.mirror.root(root)!.sweptAt !== sweptAt) await this.checkAttachmentCount(call, root);
    await this.readFiles(call, root);
  }

  async sweepIfDue(asker: TriliumCall, root: string, { isAwaited = true } = {}): Promise<void> {
    const isDue = (): boolean => Math.abs(Date.now() - (this.mirror.root(root)?.sweptAt ?? 0)) >= SWEEP_INTERVAL_MS;
    if (!isDue()) return;
    this.#isSweepAwaited ||= isAwaited;
    await this.#repeat(asker, "sweep", root, isDue, async (call) => {
      const isFirst = !this.mirror.root(root)?.sweptAt;
      this.mirror.setRoot(root, { usedAt: Date.now() });
      this.mirror.dropUnusedRoots();
      if (isFirst) await this.checkAttachmentCount(call, root);
      await sweep(call, this.mirror, root, () => this.#giveWay());
      this.failed.text = this.failed.files = undefined;
    }).finally(() => this.#isSweepAwaited = false);
  }

  readTexts(asker: TriliumCall, top: string): Promise<void> {
    return this.#repeat(asker, "text", top, () => this.hasPending("text", top), (call) => {
      // The latest first, so that an edit does not wait for the whole build.
      const sources = this.#unread(this.pending("text", top).slice(-BATCH_NOTES)).filter((each) => !isFile(each));
      return this.#read(call, sources);
    });
  }

  /** Lists attachments, and reads them and the file notes. */
  readFiles(asker: TriliumCall, top: string): Promise<void> {
    const isLeft = (): boolean => this.hasPending("files", top) || this.hasPending("attachments", top);
    return this.#repeat(asker, "files", top, isLeft, async (call) => {
      const [file] = this.#unread(this.pending("files", top).slice(-1)).filter(isFile);
      if (file) return await this.#read(call, [file]);
      const due = this.pending("attachments", top);
      const first = due.filter((id) => this.mirror.tree.get(id)!.attachmentsDue === "first");
      await this.listAttachments(call, (first.length > 0 ? first : due).slice(-BATCH_NOTES));
    });
  }

  /** Returns whether any have changed. */
  async listAttachments(call: TriliumCall, noteIds: string[]): Promise<boolean> {
    const list = async (id: string) => searchableAttachments(await ifFound(call.etapi.attachments(id)) ?? []);
    const lists = await pMap(noteIds, (id) => list(id), { concurrency: READS_AT_ONCE });
    return lists.length > 0 && this.mirror.setAttachments(noteIds.map((id, at) => [id, lists[at]!]));
  }

  /** Attaching a file need not change its note. So when Trilium's count changes, all notes' attachments are listed again. */
  async checkAttachmentCount(call: TriliumCall, root: string): Promise<void> {
    const below = this.mirror.tree.depthsBelow(root);
    const last = this.mirror.root(root)!;
    const age = Math.abs(Date.now() - last.attachmentsAt);
    if (age < (below.size - 500) * ATTACHMENTS_MS_PER_NOTE) return;
    const attachmentCount = await call.etapi.attachmentCount();
    if (attachmentCount === last.attachmentCount && age < (attachmentCount ? DAY_MS : SWEEP_INTERVAL_MS)) return;
    this.mirror.markAttachmentsDue(below.keys());
    this.mirror.setRoot(root, { attachmentsAt: Date.now(), attachmentCount });
  }

  /** Runs `step` while anything is left. It outlives the call that asked, and a second asker joins it. */
  #repeat(
    { backend, grant }: TriliumCall,
    lock: string,
    top: string,
    isLeft: () => boolean,
    step: (call: TriliumCall) => Promise<void>,
  ): Promise<void> {
    const key = `${lock} ${top}`;
    const run = async (): Promise<void> => {
      while (isLeft()) {
        const call = triliumCall(backend, newCall(grant, { signal: this.#stop.signal }));
        call.signal.throwIfAborted();
        await backend.state.locks.hold(call, `index ${this.mirror.file.name} ${lock}`, async () => {
          this.mirror.sync();
          if (isLeft()) await step(call);
        });
        // A step may have had nothing to wait for, and other calls must get their turn.
        await delay(0);
      }
    };
    return this.#running.getOrInsertComputed(key, () => run().finally(() => this.#running.delete(key)));
  }

  /** Leaves Trilium to its UI for a moment, and to our searches for up to two seconds. */
  async #giveWay(): Promise<void> {
    for (let turn = 0, calm = 0; turn < 40 && calm < 4 && !this.#isSweepAwaited; turn++) {
      await delay(50, undefined, { signal: this.#stop.signal });
      calm = this.searches > 0 ? 0 : calm + 1;
    }
  }

  #fail(source: Source): void {
    (this.failed[isFile(source) ? "files" : "text"] ??= new Set()).add(source.noteId);
  }

  #unread(noteIds: string[]): Source[] {
    return noteIds.flatMap((id) => this.mirror.unreadOf(id));
  }

  async #read(call: TriliumCall, sources: Source[]): Promise<void> {
    const { mirror } = this;
    const reads: { source: Source; content?: Content }[] = [];
    const outdated: Source[] = [];
    let size = 0;
    try {
      await pMap(sources, async (source) => {
        try {
          if (mirror.contents.documentFor(source) !== undefined) return void reads.push({ source });
          const content = await readContent(call, source);
          if (!content) return this.#fail(source);
          reads.push({ source, content });
          size += content.stored?.length ?? content.text.length;
        } catch (error) {
          if (!(error instanceof OutdatedError || error instanceof NotFoundError)) throw error;
          outdated.push(source);
        }
        if (size < BATCH_BYTES) return;
        size = 0;
        mirror.fill(reads.splice(0));
      }, { concurrency: READS_AT_ONCE });
    } finally {
      if (!call.signal.aborted) mirror.fill(reads.splice(0));
    }
    if (outdated.length === 0) return;
    const update = new Update(call, mirror);
    update.want(outdated.map(({ noteId }) => noteId));
    const hasChanged = await update.commit();
    const owners = outdated.filter((source) => source.attachmentId).map(({ noteId }) => noteId);
    if (await this.listAttachments(call, owners) || hasChanged) return;
    for (const source of outdated) this.#fail(source);
  }
}
