import type { Note } from "./api/types.ts";

/** Keeps the latest entries only. */
class BoundedMap<V> extends Map<string, V> {
  override set(key: string, value: V): this {
    if (this.size >= 5_000) this.delete(this.keys().next().value!);
    return super.set(key, value);
  }
}

const TEXTS_KEPT = 200;
const TEXT_CHARS = 4_000_000;

/** The texts of the notes read last. A hash says which version each is, so none is used without asking Trilium. */
class RecentTexts {
  readonly #texts = new Map<string, { text: string; hash: string }>();
  #chars = 0;

  get(noteId: string): { text: string; hash: string } | undefined {
    return this.#texts.get(noteId);
  }

  set(noteId: string, text: string, hash: string): void {
    this.delete(noteId);
    if (text.length > TEXT_CHARS) return;
    this.#texts.set(noteId, { text, hash });
    this.#chars += text.length;
    while (this.#chars > TEXT_CHARS || this.#texts.size > TEXTS_KEPT) this.delete(this.#texts.keys().next().value!);
  }

  delete(noteId: string): void {
    this.#chars -= this.#texts.get(noteId)?.text.length ?? 0;
    this.#texts.delete(noteId);
  }
}

export interface Dated<T> {
  value: T;
  until: number;
}

/** Why a note is hidden, by id. */
export type HiddenNotes = Map<string, "excluded" | "protected">;

/** What this process has lately learnt or done. */
export class Recent {
  hidden: Dated<Promise<HiddenNotes>> | undefined;
  /** Whether a note lies under TRILIUM_ROOT. */
  readonly inRoot: Map<string, Dated<boolean>> = new BoundedMap();
  /** A long note is read in pieces and sections, and need not be fetched for each. */
  readonly texts: RecentTexts = new RecentTexts();
  /** Notes that we deleted, and so know to have been visible. */
  readonly deleted: Map<string, Note["title"]> = new BoundedMap();
  /** Attachments that we uploaded. */
  readonly uploaded: Map<string, true> = new BoundedMap();
}
