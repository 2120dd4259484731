// Trilium has one thread, and listing 20,000 notes holds it for a second. So a long list is asked for in slices.
import type { Etapi } from "../etapi.ts";
import type { Note, SearchRequest } from "../types.ts";
import { quoteValue } from "./write.ts";

/** No answer holds more notes than this, unless that many ids end in the same character. */
const MAX_NOTES = 3_000;
/** Patterns that share out all ids by their last character. */
const LAST_CHARACTERS = [..."0123456789abcdefghijklmnopqrstuvwxyz", "[^0-9a-z]"];
const FIRST_SPLIT = 12;

function split(characters: string[], count: number): string[][] {
  return [...Map.groupBy(characters, (_, at) => at % count).values()];
}

/**
 * The notes that match `request.search`, which must be conditions only, in no particular order. `expected` saves asking
 * for all at once when they are known to be too many.
 */
export async function* slicesOf(etapi: Etapi, request: SearchRequest, expected = 0): AsyncGenerator<Note[]> {
  const pending = split(LAST_CHARACTERS, Math.ceil((expected + 1) / (MAX_NOTES * 0.75)));
  for (const characters of pending) {
    const isWhole = characters.length === LAST_CHARACTERS.length;
    const slice = `note.noteId %= ${quoteValue(`(?:${characters.join("|")})$`)}`;
    const search = isWhole ? request.search : `# (${request.search.replace(/^# /, "")}) AND ${slice}`;
    const limit = characters.length > 1 ? MAX_NOTES : undefined;
    // With an order, Trilium neither ranks the notes nor searches a second time for near-misses. This one costs nothing.
    const notes = await etapi.search({ ...request, search, limit, orderBy: "isProtected" });
    if (notes.length !== limit) yield notes;
    else pending.push(...split(characters, FIRST_SPLIT));
  }
}

export async function listInSlices(etapi: Etapi, request: SearchRequest): Promise<Note[]> {
  return (await Array.fromAsync(slicesOf(etapi, request))).flat();
}
