import { Buffer } from "node:buffer";
import { UserError } from "../lib/errors.ts";
import { EDIT_BYTES } from "../lib/limits.ts";

export const MAX_DEPTH = 512;
/** Converting takes up to 3 KB of memory a tag, whatever the length of the text between them. */
const MAX_TAGS = 300_000;

/** The content is past a limit, so trying again in another way will not help. */
export class LimitError extends UserError {}

export function checkSize(text: string): string {
  if (text.length * 3 > EDIT_BYTES && Buffer.byteLength(text) > EDIT_BYTES) throw tooLarge();
  return text;
}

/** Checks the length of a result that is still being built, before it can fill the memory. */
export function checkLength(length: number): void {
  if (length > EDIT_BYTES) throw tooLarge();
}

function tooLarge(): UserError {
  return new LimitError("The content is over 10 MB, the limit for converting or editing a note.");
}

export function tooDeep(): UserError {
  return new LimitError(
    `The content is nested more than ${MAX_DEPTH} levels deep, the limit for converting or editing a note.`,
  );
}

const exceeds = (text: string, tags: RegExp) =>
  text.length > MAX_TAGS && !text.matchAll(tags).drop(MAX_TAGS).next().done;

export const hasTooManyTags = (html: string): boolean => exceeds(html, /</g);

/** For Markdown and the HTML that it is merged into. Each line, cell and delimiter of Markdown counts as a tag. */
export function checkTags(markdown: string, html = ""): void {
  if (!hasTooManyTags(html) && !exceeds(markdown, /\n+|[*`~]+|\b_|_\b|[|[<$]/g)) return;
  throw new LimitError(
    `The change spans more than ${MAX_TAGS} tags, the limit for converting at once. ` +
      "Change or add one section at a time; replacing plain words works at any size.",
  );
}
