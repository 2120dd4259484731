import { isUtf8 } from "node:buffer";
import { BackendError, UserError } from "../../lib/errors.ts";
import { once } from "../../lib/once.ts";
import { toText } from "../../lib/text.ts";
import { loadRichtext } from "../../richtext/lazy.ts";
import type { Edit, Pattern } from "../../richtext/mod.ts";
import { convert } from "../../richtext/offload.ts";
import * as access from "../access/mod.ts";
import type { Bytes, NewContent } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import type { NoteDocument } from "../formats/format.ts";
import { formatOf, openDocument } from "../formats/mod.ts";
import { recalculated, recalculatedJson } from "./drawn_notes.ts";
import { withWikiLinks } from "./wiki_links.ts";
import { type Rewrite, writeContent, type WriteOptions, type Written } from "./write_content.ts";

// The edits that tools make. Each opens the note in its format, and stores the result through `writeContent`.

/** `linked` resolves the wiki links of new Markdown. `find` is the passage that the Markdown replaces. */
type Linker = (markdown: string, find?: string) => Promise<string>;
type DocumentEdit = (document: NoteDocument, linked: Linker) => string | Promise<string>;
type EditRequest = Pick<WriteOptions, "expectedHash" | "dryRun"> & { edits: Edit[] };
type ReplaceRequest = Pick<WriteOptions, "expectedHash" | "revision"> & { pattern: Pattern };
type RewriteRequest = Pick<WriteOptions, "expectedHash" | "dryRun"> & { content: string; section?: string };
/** `count` is the number of replacements. */
type Replaced = Written & { count: number };

const MAX_LINK_LOOKUPS = 1_000;
const OPENS_AS_HTML =
  /^\s*<(?:p|div|h[1-6]|ul|ol|dl|table|figure|pre|blockquote|aside|section|article|details|hr|html|body|!doctype)[\s/>]/i;

/** `targets` are note ids, or `noteId/attachmentId`. */
async function titlesOf(call: TriliumCall, targets: string[]): Promise<Map<string, string>> {
  const titles = new Map<string, string>();
  await access.inParallel(targets.slice(0, MAX_LINK_LOOKUPS), async (target) => {
    const [noteId, attachmentId] = target.split("/");
    try {
      const linked = attachmentId
        ? (await access.visibleAttachment(call, attachmentId)).attachment
        : await access.visibleNote(call, noteId!);
      titles.set(target, linked.title);
    } catch (error) {
      if (!(error instanceof UserError) || error instanceof BackendError) throw error;
      const what = attachmentId ? "attachment" : "note";
      call.notices.add(`The link to ${attachmentId ?? noteId} leads to no ${what} that you can read.`);
    }
  });
  return titles;
}

/** HTML made from Markdown, with each new link showing the words that it was given. */
async function withLinkWords(call: TriliumCall, before: string, after: string): Promise<string> {
  return await (await loadRichtext()).keepLinkWords(before, after, (targets) => titlesOf(call, targets));
}

function editDocument(call: TriliumCall, noteId: string, options: WriteOptions, edit: DocumentEdit): Promise<Written> {
  const rewrite: Rewrite = async (stored, note) => {
    const document = await openDocument(note, stored);
    const { isHtml, linkTargets } = formatOf(note);
    const view = once(async () => (await document.view()).text);
    const content = await edit(document, async (markdown, find) => {
      if (!isHtml || !markdown.includes("[[")) return markdown;
      const isCode = find !== undefined && (await loadRichtext()).isOnlyInCode(await view(), find);
      return isCode ? markdown : await withWikiLinks(call, markdown, view);
    });
    // Looking the targets up gives a notice for each that leads nowhere.
    if (linkTargets) await titlesOf(call, [...linkTargets(content).difference(linkTargets(stored))]);
    return isHtml ? await withLinkWords(call, stored, content) : await recalculated(call, note, stored, content);
  };
  return writeContent(call, noteId, { ...options, rewrite });
}

export async function editNote(call: TriliumCall, noteId: string, request: EditRequest): Promise<Replaced> {
  const { edits, expectedHash, dryRun } = request;
  let count = 0;
  const written = await editDocument(call, noteId, { expectedHash, dryRun }, async (document, linked) => {
    const resolved = await access.inParallel(
      edits,
      async (edit) => ({ ...edit, replace: await linked(edit.replace, edit.find) }),
    );
    const edited = await document.applyEdits(resolved);
    count = edited.count;
    return edited.content;
  });
  return { ...written, count };
}

export function appendToNote(call: TriliumCall, noteId: string, text: string, section?: string): Promise<Written> {
  return editDocument(call, noteId, {}, async (document, linked) => document.append(await linked(text), section));
}

/** Replaces one section, or without one the whole note. */
export function rewriteNote(call: TriliumCall, noteId: string, request: RewriteRequest): Promise<Written> {
  const { content, section, expectedHash, dryRun } = request;
  const options = { expectedHash, dryRun, whole: section === undefined };
  return editDocument(
    call,
    noteId,
    options,
    async (document, linked) => document.rewrite(await linked(content), section),
  );
}

/** Replaces visible text, and never markup. */
export async function replaceInNote(call: TriliumCall, noteId: string, request: ReplaceRequest): Promise<Replaced> {
  const { pattern, expectedHash, revision } = request;
  let count = 0;
  const rewrite: Rewrite = async (stored, note) => {
    const replaced = await (await openDocument(note, stored)).replaceText(pattern);
    if (replaced.onlyInMarkup) {
      call.notices.add("Only the note's markup matches, and this tool changes visible text. Use edit_note.");
    }
    count = replaced.count;
    return await recalculated(call, note, stored, replaced.content);
  };
  return { ...await writeContent(call, noteId, { rewrite, expectedHash, revision }), count };
}

/** Replaces the stored bytes, whatever the note's format. */
export async function replaceContent(call: TriliumCall, noteId: string, content: NewContent): Promise<Written> {
  const { bytes, expectedHash } = content;
  const rewrite: Rewrite = (stored, note) =>
    formatOf(note).withheld?.restore(stored, toText(bytes)) ?? recalculatedJson(call, note, stored, bytes);
  const written = await writeContent(call, noteId, { rewrite, expectedHash, whole: true });
  if (formatOf(written.note).isHtml && !written.after.includes("<") && written.after.trim().includes("\n")) {
    call.notices.add("A text note is HTML, so these lines will show as one. write_note takes Markdown.");
  }
  return written;
}

/** A short diff of what an edit did, or would do. */
export async function diffOf(_call: TriliumCall, { note, before, after }: Written): Promise<string> {
  return (await openDocument(note, before)).diffTo(after);
}

/** The HTML of a new text note. Without `format`, content that opens with a block tag and stays HTML is HTML. */
export async function htmlOf(call: TriliumCall, bytes: Bytes, format?: "markdown" | "html" | "plain"): Promise<string> {
  if (!isUtf8(bytes)) throw new UserError("The content is not UTF-8 text. For a file, set noteType to file or image.");
  const text = new TextDecoder().decode(bytes);
  if (text.trim() === "") return text;
  const { bodyOfPage, holdsMarkdown, plainTextToHtml } = await loadRichtext();
  if (format === "plain") return plainTextToHtml(text);
  const body = format === "markdown" ? undefined : bodyOfPage(text);
  if (body !== undefined) {
    call.notices.add("The content is a whole HTML page, so only its body was stored.");
    return body;
  }
  if (format === "html") return text;
  if (!format && OPENS_AS_HTML.test(text) && !holdsMarkdown(text)) return text;
  return await withLinkWords(call, "", await convert("markdownToHtml", await withWikiLinks(call, text)));
}
