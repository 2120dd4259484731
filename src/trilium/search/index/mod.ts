import { ifFound } from "../../../lib/errors.ts";
import type { Settings } from "../../../lib/settings.ts";
import { idleTimeFor, OnDemand } from "../../../search/on_demand.ts";
import { isSystemId } from "../../api/ids.ts";
import type { Note } from "../../api/types.ts";
import type { TriliumCall } from "../../backend.ts";
import { Feed } from "./feed.ts";
import { readNoteText } from "./note_text.ts";

/** One index for each root that is searched, so that none holds a note that its callers may not see. */
export class Indexes {
  readonly #settings: Pick<Settings, "searchIndex" | "http">;
  readonly #feeds = new Map<string, OnDemand<Feed>>();

  constructor(settings: Pick<Settings, "searchIndex" | "http">) {
    this.#settings = settings;
  }

  /** The index of the caller's root, made if need be. Returns undefined where the owner has switched it off. */
  open({ backend, grant }: TriliumCall): Promise<Feed> | undefined {
    const { root } = grant.trilium;
    if (!this.#settings.searchIndex || isSystemId(root)) return undefined;
    const create = (): OnDemand<Feed> => new OnDemand(() => Feed.open(backend, grant), idleTimeFor(this.#settings));
    return this.#feeds.getOrInsertComputed(root, create).use();
  }

  /** The index of the caller's root, if a search has already started one. */
  existing({ grant }: TriliumCall): Promise<Feed> | undefined {
    return this.#feeds.get(grant.trilium.root)?.peek();
  }

  noteChanged(noteId: string): void {
    for (const feed of this.#feeds.values()) feed.peek()?.then(({ listing }) => listing.written.add(noteId), () => {});
  }

  close(): void {
    for (const feed of this.#feeds.values()) feed.free();
  }
}

/** The words of a visible note's content: from the index if it has this version, and otherwise from Trilium. */
export async function textOf(call: TriliumCall, note: Note): Promise<string | undefined> {
  const kept = (await call.backend.indexes.existing(call))?.mirror.textOf(note);
  const read = kept ?? await ifFound(readNoteText(call.etapi, note));
  return typeof read === "object" ? read.text : undefined;
}
