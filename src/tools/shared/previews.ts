import { quote, UserError } from "../../lib/errors.ts";

export interface PreviewedNote {
  noteId: string;
  /** Of the content that the preview was made from. */
  hash: string;
}

const KEPT = 20;

/** The latest previews of bulk changes, so that applying one changes exactly what it showed. */
export class Previews {
  readonly #previews = new Map<string, { change: string; notes: PreviewedNote[] }>();

  add(change: object, notes: PreviewedNote[]): string {
    const id = `pv${crypto.getRandomValues(new Uint32Array(1))[0]}`;
    this.#previews.set(id, { change: JSON.stringify(change), notes });
    if (this.#previews.size > KEPT) this.#previews.delete(this.#previews.keys().next().value!);
    return id;
  }

  /** A preview is applied once. */
  take(id: string, change: object): PreviewedNote[] {
    const preview = this.#previews.get(id);
    if (preview?.change !== JSON.stringify(change)) {
      const problem = preview
        ? "was made for another find, replace or useRegex"
        : "is unknown, too old or already applied";
      throw new UserError(`Preview ${quote(id)} ${problem}. Call again without previewId for a new one.`);
    }
    this.#previews.delete(id);
    return preview.notes;
  }
}
