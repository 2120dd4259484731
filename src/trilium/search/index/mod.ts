import type { LRUCache } from "lru-cache";
import { ifFound } from "../../../lib/errors.ts";
import type { Settings } from "../../../lib/settings.ts";
import { indexCache } from "../../../search/idle.ts";
import { isSystemId } from "../../api/ids.ts";
import type { Note } from "../../api/types.ts";
import type { TriliumCall } from "../../backend.ts";
import { Feed } from "./feed.ts";
import { readNoteText } from "./note_text.ts";

/** One index for each root that is searched, so that none holds a note that its callers may not see. */
export class Indexes {
  readonly #isOn: boolean;
  readonly #feeds: LRUCache<string, Promise<Feed>>;

  constructor(settings: Pick<Settings, "searchIndex" | "http">) {
    this.#isOn = settings.searchIndex;
    this.#feeds = indexCache(settings);
  }

  /** The index of the caller's root, made if need be. Returns undefined where the owner has switched it off. */
  open({ backend, grant }: TriliumCall): Promise<Feed> | undefined {
    const { root } = grant.trilium;
    if (!this.#isOn || isSystemId(root)) return undefined;
    if (!this.#feeds.has(root)) this.#feeds.set(root, Feed.open(backend, grant));
    return this.#feeds.get(root);
  }

  /** The index of the caller's root, if a search has already started one. */
  existing({ grant }: TriliumCall): Promise<Feed> | undefined {
    return this.#feeds.peek(grant.trilium.root);
  }

  noteChanged(noteId: string): void {
    this.#feeds.forEach((feed) => feed.then(({ listing }) => listing.written.add(noteId), () => {}));
  }

  close(): void {
    this.#feeds.clear();
  }
}

/** The words of a visible note's content: from the index if it has this version, and otherwise from Trilium. */
export async function textOf(call: TriliumCall, note: Note): Promise<string | undefined> {
  const kept = (await call.backend.indexes.existing(call))?.mirror.textOf(note);
  const read = kept ?? await ifFound(readNoteText(call.etapi, note));
  return typeof read === "object" ? read.text : undefined;
}
