import type { Clipper } from "../clipper/client.ts";
import type { Call } from "../journal/call.ts";
import { BackendError, ifFound, NotFoundError, UserError } from "../lib/errors.ts";
import type { Endpoint } from "../lib/http.ts";
import type { KeyedQueue } from "../lib/queue.ts";
import type { Settings, TriliumSettings } from "../lib/settings.ts";
import { Etapi } from "./api/etapi.ts";
import type { Supervisor } from "./api/transport.ts";
import type { Note } from "./api/types.ts";
import type { Recent } from "./recent.ts";

/** What all calls share. */
export interface Connection extends TriliumSettings {
  settings: Settings;
  endpoint: Endpoint;
  clipper: Clipper;
  queue: KeyedQueue;
  recent: Recent;
  /** Told of each note that this process has changed, moved or deleted. */
  onWrite: Set<(noteId: string) => void>;
  /** Stops background work. */
  onClose: Set<() => void>;
}

/** An undo step whose functions get the session of the call that undoes it. */
export interface Step {
  noteId: string;
  bytes?: number;
  conflict(session: Session): Promise<string | undefined>;
  revert(session: Session): Promise<unknown>;
}

/** One call's use of Trilium. Only the policy layer holds one: its `etapi` is not confined to any subtree. */
export class Session implements Supervisor {
  readonly connection: Connection;
  readonly call: Call;
  readonly etapi: Etapi;
  /** Dropped with the first change, since a write that stopped half-way would be worse than one that finished. */
  signal: AbortSignal | undefined;
  readonly #notes = new Map<string, Promise<Note | undefined>>();

  constructor(connection: Connection, call: Call) {
    this.connection = connection;
    this.call = call;
    this.signal = call.signal;
    this.etapi = new Etapi(connection.endpoint, connection.token, this);
  }

  /** Any note, hidden or not. Fetched once in a call, and again after the call has changed something. */
  lookup(noteId: string): Promise<Note | undefined> {
    let note = this.#notes.get(noteId);
    if (!note) this.#notes.set(noteId, note = ifFound(this.etapi.note(noteId)));
    return note;
  }

  /** Whether `lookup` would send no request. */
  knows(noteId: string): boolean {
    return this.#notes.has(noteId);
  }

  /** Saves `lookup` a request for notes that a search has just returned. */
  remember(notes: readonly Note[]): void {
    for (const note of notes) this.#notes.set(note.noteId, Promise.resolve(note));
  }

  /** Runs `task` after this process's earlier tasks with the same key, on metadata that is fetched after them. */
  exclusively<T>(key: string, task: () => Promise<T>): Promise<T> {
    return this.connection.queue.run(key, () => {
      this.#notes.clear();
      return task();
    });
  }

  async change<T>(send: () => Promise<T>): Promise<T> {
    if (!this.connection.rights.update) {
      throw new UserError("Changes are switched off: the owner can allow them with UPDATING_DISABLED=false.");
    }
    this.signal?.throwIfAborted();
    this.signal = undefined;
    try {
      const result = await send();
      this.call.operation.touched = true;
      return result;
    } catch (error) {
      // Trilium runs a request in a transaction, so an error of its own means that nothing changed.
      const refused = error instanceof NotFoundError ||
        (error instanceof BackendError && (error.code !== undefined || (error.status ?? 500) < 500));
      this.call.operation.touched ||= !refused;
      throw error;
    } finally {
      this.#notes.clear();
    }
  }

  /** Runs changes that leave the user's notes as they were, such as saving a revision or rolling back. */
  async harmlessly(task: () => Promise<unknown>, touched: boolean = this.call.operation.touched): Promise<void> {
    await task();
    this.call.operation.touched = touched;
  }

  /** Every change ends in this or in `cannotUndo`. */
  record({ noteId, bytes, conflict, revert }: Step): void {
    const { connection } = this;
    this.#announce(noteId);
    this.call.operation.steps.push({
      subject: noteId,
      bytes,
      conflict: (call) => conflict(new Session(connection, call)),
      revert: async (call) => void await revert(new Session(connection, call)),
    });
  }

  cannotUndo(noteId: string, reason: string): void {
    this.#announce(noteId);
    this.call.operation.irreversible.add(reason);
  }

  notice(text: string): void {
    this.call.operation.notices.add(text);
  }

  #announce(noteId: string): void {
    for (const listener of this.connection.onWrite) listener(noteId);
  }
}
