import { quote, UserError } from "../lib/errors.ts";

/** Also matches the empty type of a server that names none. */
export const HTML = /^(text\/html|application\/xhtml\+xml|)$/;
export const TEXT = /^(text\/[\w.+-]+|application\/([\w.-]+\+)?(json|xml|javascript|(x-)?yaml|toml|x-sh))$/;
/** File hosts send PDFs and images under these generic types. */
export const BINARY = /^(application|binary)\/(pdf|x-pdf|octet-stream)$/;

export function unsupportedType(mime: string): UserError {
  return new UserError(`its content (sent as ${quote(mime)}) is not a web page, text, a PDF or a web image`);
}
