import { BackendError } from "../../../lib/errors.ts";
import { EDIT_BYTES } from "../../../lib/limits.ts";
import { toText } from "../../../lib/text.ts";
import { isPassword } from "../../api/attributes.ts";
import { EMPTY_BLOB_ID } from "../../api/content.ts";
import type { Etapi } from "../../api/etapi.ts";
import type { Attribute, Note } from "../../api/types.ts";
import { formatOf } from "../../formats/mod.ts";

export interface NoteText {
  /** In the `lines` format of `bestPassage`. */
  text: string;
  hasTasks: boolean;
}

/** Labels that style a note or define a field say nothing about it: `#iconClass="bx bx-book"` is no hit for "book". */
export function isDescriptiveLabel({ type, name }: Attribute): boolean {
  return type === "label" && !isPassword({ type, name }) &&
    !/^(?:iconClass|cssClass|(?:label|relation):.*)$/.test(name);
}

class TooLargeError extends Error {}

/** The words of a note's content, or why there are none. One such note must not fail a whole search. */
export async function readNoteText(
  etapi: Etapi,
  note: Pick<Note, "noteId" | "type" | "mime" | "blobId">,
): Promise<NoteText | "too large" | "failed"> {
  const { searchText, tasks } = formatOf(note);
  if (!searchText || note.blobId === EMPTY_BLOB_ID) return { text: "", hasTasks: false };
  let content: string;
  try {
    content = toText(
      await etapi.content(note.noteId, { limit: { bytes: EDIT_BYTES, tooLarge: () => new TooLargeError() } }),
    );
  } catch (error) {
    if (error instanceof TooLargeError) return "too large";
    if (error instanceof BackendError && error.code === "GENERIC") return "failed";
    throw error;
  }
  return { text: searchText(content), hasTasks: tasks !== undefined && tasks.mark.test(content) };
}
