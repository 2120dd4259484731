import sniffEncoding from "html-encoding-sniffer";
import { decodeText } from "../../lib/decode.ts";
import type { JobContext } from "../../sandbox/job.ts";
import type { Download } from "../fetch/download.ts";
import { HTML, TEXT, unsupportedType } from "../media_types.ts";
import { type Article, extractArticle } from "./article.ts";
import { identifyFile, nameOf } from "./files.ts";

export type Page =
  | { type: "text"; article: Article }
  | { type: "code" | "image" | "file"; title: string; mime: string; content: string | Uint8Array<ArrayBuffer> };

const XHTML = "application/xhtml+xml";
/** Complete in XHTML, while an HTML parser would take the rest of the page for their content. */
const SELF_CLOSED = /<(a|iframe|script|style|textarea|title)(\s[^<>]*)?\/>/g;

/** Decides which type of note a download makes, and returns its content. */
export async function readPage(download: Download, { withTimeLimit }: JobContext): Promise<Page> {
  const { url, mime, bytes } = download;
  const name = nameOf(url);
  if (!TEXT.test(mime)) {
    const file = identifyFile(bytes, name);
    const type = file?.mime.startsWith("image/") ? "image" : "file";
    if (file) return { type, title: file.name, mime: file.mime, content: bytes };
    if (mime) throw unsupportedType(mime);
  }
  const text = await decodeText(bytes, declaredCharset(download), withTimeLimit);
  if (!HTML.test(mime)) return { type: "code", title: name, mime, content: text };
  const article = withTimeLimit(() =>
    extractArticle(mime === XHTML ? text.replace(SELF_CLOSED, "<$1$2></$1>") : text, url)
  );
  return { type: "text", article: { ...article, title: article.title || name } };
}

/** The charset that the server or the markup names; empty if neither does. */
function declaredCharset({ bytes, mime, charset }: Download): string {
  const markup = mime.endsWith("xml") ? { xml: true } : { maxPrescanBytes: HTML.test(mime) ? 32_768 : 0 };
  return sniffEncoding(bytes, { ...markup, transportLayerEncodingLabel: charset, defaultEncoding: "" });
}
