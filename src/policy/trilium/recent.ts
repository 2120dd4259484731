import type { Note } from "../../trilium/types.ts";

/** Keeps the latest entries only. */
class BoundedMap<V> extends Map<string, V> {
  override set(key: string, value: V): this {
    if (this.size >= 5_000) this.delete(this.keys().next().value!);
    return super.set(key, value);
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
  /** Notes that we deleted, and so know to have been visible. */
  readonly deleted: Map<string, Note["title"]> = new BoundedMap();
  /** Attachments that we uploaded. */
  readonly uploaded: Map<string, true> = new BoundedMap();
}
