import { BackendError } from "../../../lib/errors.ts";
import { EDIT_BYTES } from "../../../lib/limits.ts";
import { toText } from "../../../lib/text.ts";
import type { Etapi } from "../../api/etapi.ts";
import type { Attribute, Note } from "../../api/types.ts";

/** In the HTML of every note that has a checkbox. */
export const TASK_MARK = "todo-list";
export const EMPTY_BLOB_ID = "z4PhNX7vuL3xVChQ1m2A";

/** For each type that is stored as JSON, the property that holds what a person wrote. */
const TEXT_PROPERTY: Record<string, string> = { canvas: "text", mindMap: "topic" };
/** The types whose content Trilium's own search reads too. */
const SEARCHED_TYPES = ["text", "code", "mermaid", ...Object.keys(TEXT_PROPERTY)];

export interface NoteText {
  /** In the `lines` format of `bestPassage`. */
  text: string;
  hasTasks: boolean;
}

/** Labels that style a note or define a field say nothing about it: `#iconClass="bx bx-book"` is no hit for "book". */
export function isTellingLabel({ type, name }: Attribute): boolean {
  return type === "label" && !/^(?:iconClass|cssClass|(?:label|relation):.*)$/.test(name);
}

class TooLargeError extends Error {}

/** Kept, since even a repeated `import()` costs more than reading a small note. */
let htmlText: Promise<typeof import("../../../search/html_text.ts")> | undefined;

/** The words of a note's content, or why there are none. One such note must not fail a whole search. */
export async function readNoteText(
  etapi: Etapi,
  { noteId, type, blobId }: Pick<Note, "noteId" | "type" | "blobId">,
): Promise<NoteText | "too large" | "failed"> {
  if (!SEARCHED_TYPES.includes(type) || blobId === EMPTY_BLOB_ID) return { text: "", hasTasks: false };
  let content: string;
  try {
    content = toText(
      await etapi.content(noteId, { limit: { bytes: EDIT_BYTES, tooLarge: () => new TooLargeError() } }),
    );
  } catch (error) {
    if (error instanceof TooLargeError) return "too large";
    if (error instanceof BackendError && error.code === "GENERIC") return "failed";
    throw error;
  }
  if (type === "text") {
    const { htmlToText } = await (htmlText ??= import("../../../search/html_text.ts"));
    return { text: htmlToText(content), hasTasks: content.includes(TASK_MARK) };
  }
  const property = TEXT_PROPERTY[type];
  return { text: property ? valuesOf(content, property).join("\n") : content, hasTasks: false };
}

function valuesOf(json: string, property: string): string[] {
  const values: string[] = [];
  try {
    JSON.parse(json, (key, value) => void (key === property && typeof value === "string" && values.push(value)));
  } catch {
    // Trilium cannot show such a note either, so its title is all there is to find.
  }
  return values;
}
