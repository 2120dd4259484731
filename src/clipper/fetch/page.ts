import { quote, UserError } from "../../lib/errors.ts";
import { IMAGE_BYTES, PAGE_BYTES, PDF_BYTES } from "../limits.ts";
import type { FetchedPage } from "../messages.ts";
import { type Download, download, type Rules } from "./download.ts";
import { formatOf, nameOf, withExtension } from "./media.ts";

const ACCEPT = "text/html,application/xhtml+xml,*/*;q=0.8";
const HTML = /^(text\/html|application\/xhtml\+xml|)$/;
const XHTML = "application/xhtml+xml";
/** Complete in XHTML, while an HTML parser would take the rest of the page for their content. */
const SELF_CLOSED = /<(a|iframe|script|style|textarea|title)(\s[^<>]*)?\/>/g;
const TEXT = /^(text\/[\w.+-]+|application\/([\w.-]+\+)?(json|xml|javascript|(x-)?yaml|toml|x-sh))$/;
/** File hosts send PDFs and images under these generic types. */
const DOCUMENT = /^(application|binary)\/(pdf|x-pdf|octet-stream)$/;

/** Fetches the address and says which kind of note it makes. */
export async function fetchPage(url: URL, rules: Rules): Promise<FetchedPage> {
  try {
    return classify(await download(url, { accept: ACCEPT, limitFor }, rules));
  } catch (error) {
    throw error instanceof UserError ? new UserError(`Cannot clip ${quote(url.href)}: ${error.message}.`) : error;
  }
}

function limitFor(mime: string): number {
  if (HTML.test(mime) || TEXT.test(mime)) return PAGE_BYTES;
  if (mime.startsWith("image/")) return IMAGE_BYTES;
  if (DOCUMENT.test(mime)) return PDF_BYTES;
  throw unsupported(mime);
}

function unsupported(mime: string): UserError {
  return new UserError(`its content (sent as ${quote(mime)}) is not a web page, text, a PDF or a web image`);
}

function classify(answer: Download): FetchedPage {
  const { url: { href: url }, mime, bytes } = answer;
  const name = nameOf(answer.url);
  if (mime === XHTML) {
    return { kind: "html", url, name, mime, text: decode(answer).replace(SELF_CLOSED, "<$1$2></$1>") };
  }
  if (mime && HTML.test(mime)) return { kind: "html", url, name, mime, text: decode(answer) };
  if (TEXT.test(mime)) return { kind: "text", url, name, mime, text: decode(answer) };
  const format = formatOf(bytes);
  if (format) {
    const kind = format.mime.startsWith("image/") ? "image" : "file";
    return { kind, url, name: withExtension(name, format), mime: format.mime, bytes };
  }
  if (mime) throw unsupported(mime);
  return { kind: "html", url, name, mime, text: decode(answer) };
}

/** In the character set that the header declares, or else the markup. */
function decode({ bytes, mime, contentType }: Download): string {
  const head = HTML.test(mime) ? new TextDecoder().decode(bytes.subarray(0, 32_768)) : "";
  const charset = /charset\s*=\s*["']?([\w:.-]+)/i.exec(contentType)?.[1] ??
    /<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=\s*["']?\s*([\w:.-]+)/i.exec(head)?.[1];
  try {
    return new TextDecoder(charset).decode(bytes);
  } catch {
    throw new UserError(`it declares the unknown character set ${quote(charset!)}`);
  }
}
