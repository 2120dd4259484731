import { Buffer } from "node:buffer";
import { UserError } from "../core/errors.ts";
import { EDIT_BYTES } from "../core/limits.ts";

export const MAX_DEPTH = 512;

export function checkSize(text: string): string {
  if (text.length * 3 > EDIT_BYTES && Buffer.byteLength(text) > EDIT_BYTES) throw tooLarge();
  return text;
}

/** For a result that is still growing, so that it is refused before it fills the memory. */
export function checkLength(length: number): void {
  if (length > EDIT_BYTES) throw tooLarge();
}

function tooLarge(): UserError {
  return new UserError(
    "The content is over 10 MB, the limit for converting or editing a note. " +
      "A larger note can be read in pieces as stored, with get_note_content.",
  );
}

export function tooDeep(): UserError {
  return new UserError(
    `The content is nested more than ${MAX_DEPTH} levels deep, the limit for converting or editing a note. ` +
      "Such a note can be read as stored, with get_note_content.",
  );
}
