import { UserError } from "../../lib/errors.ts";
import { toBytes, toText } from "../../lib/text.ts";
import { loadRichtext } from "../../richtext/lazy.ts";
import * as access from "../access/mod.ts";
import { EMPTY_BLOB_ID, hashOf, isText } from "../api/content.ts";
import type { Note, NoteFields, NoteKind } from "../api/types.ts";
import { type TriliumCall, withLock } from "../backend.ts";
import { withRollback } from "../changes/apply.ts";
import { formatOf } from "../formats/mod.ts";
import { isMarkdownNote } from "../formats/note_links.ts";
import { updateNote } from "./metadata.ts";
import { storedContent } from "./stored_content.ts";
import { endangeredBy } from "./uploads.ts";
import { writeContent } from "./write_content.ts";

export const isCode = ({ type }: NoteKind): boolean => type === "code" || type === "mermaid";
/** Its characters would be read as markup in a text note. */
const isSource = (note: NoteKind): boolean => isCode(note) || (note.type === "file" && isText(note));
/** Trilium shows none of the content of these. */
const WITHOUT_CONTENT = new Set(["book", "search", "webView", "render"]);

/** Trilium would keep the mime of the earlier type. */
function mimeFor(note: Note, type: string): string {
  if (type === "text" && isSource(note)) return "text/html";
  if (note.type !== "text") return note.mime;
  return type === "code" ? "text/plain" : type === "mermaid" ? "text/vnd.mermaid" : note.mime;
}

/** In a Markdown note, `[[noteId]]` is a link. */
export async function htmlOfMarkdownNote(content: string): Promise<string> {
  const { markdownToHtml, codeTest } = await loadRichtext();
  const markdown = content.replace(/\r\n?/g, "\n");
  const isInCode = codeTest(markdown);
  return markdownToHtml(
    markdown.replace(/(?<!!)\[\[(\w{4,128})\]\]/g, (typed, id, at) => isInCode(at) ? typed : `[${id}](#root/${id})`),
  );
}

async function converted(note: Note, next: NoteKind, content: string): Promise<string> {
  const richtext = await loadRichtext();
  if (isSource(note)) {
    if (isMarkdownNote({ ...note, type: "code" })) return await htmlOfMarkdownNote(content);
    const isHtml = /html|^text\/plain/.test(note.mime) && /^\s*<[a-z!]/i.test(content);
    return isHtml ? content : richtext.codeBlock(languageOf(note), content);
  }
  if (next.mime === "text/html") return content;
  // The view shortens an embedded file.
  const text = isMarkdownNote(next) && !/["']data:/.test(content)
    ? richtext.viewOf({ kind: "html", content }).text.replaceAll("){plain}", ")")
    : richtext.plainLinesOf(content);
  if (text !== undefined) return text;
  throw new UserError(
    `Note ${note.noteId} has lists, tables, links or images, which ${next.mime} would lose. Use the mime ` +
      "text/x-markdown to keep them, or text/html for the markup itself, or make a new code note with create_note.",
  );
}

/** The name under which a code block shows a code note's content. */
export function languageOf({ type, mime }: NoteKind): string {
  return type === "mermaid" ? "mermaid" : /[a-z]+(?=;|$)/.exec(mime)?.[0] ?? "";
}

/** Like `updateNote`, but between text and code the content is converted, so that it reads as before. */
export function changeNote(call: TriliumCall, noteId: string, wanted: NoteFields): Promise<Note> {
  return withLock(call, access.resolveId(call, noteId), async () => {
    const note = await access.writableNote(call, noteId);
    const { type = note.type, mime = mimeFor(note, type) } = wanted;
    const next = { type, mime };
    const crosses = (note.type === "text" && isCode(next)) || (isSource(note) && type === "text");
    if (note.type === "text" && type === "text" && mime !== note.mime && !mime.startsWith("text/html")) {
      throw new UserError(`A text note cannot have the mime ${mime}. Set noteType to code too, which converts it.`);
    }
    if (note.type === "text" && WITHOUT_CONTENT.has(type) && note.blobId !== EMPTY_BLOB_ID) {
      call.notices.add(`Trilium does not show the text of a ${type} note. It is kept, and shows again in a text note.`);
    }
    if (!crosses) return await updateNote(call, noteId, wanted);
    const text = toText(await storedContent(call, note));
    const plain = note.blobId === EMPTY_BLOB_ID ? text : await converted(note, next, text);
    // Trilium erases the attachments that a text note does not link to. An undo saves the earlier content while the note
    // is still a text note, so that gets the links too, in a step of its own which the undo takes back last.
    const linked = async (content: string): Promise<string> =>
      type === "text"
        ? formatOf(next).references!.link(content, await endangeredBy(call, note.noteId, content))
        : content;
    const [interim, content] = [await linked(text), await linked(plain)];
    call.operation.isIndivisible = true;
    return await withRollback(call, async () => {
      if (interim !== text) {
        await writeContent(call, noteId, { rewrite: () => interim, expectedHash: note.blobId, restoring: true });
      }
      const updated = await updateNote(call, noteId, { ...wanted, mime });
      if (content === interim) return updated;
      const expectedHash = hashOf(toBytes(interim));
      // A link whose attachment is gone stays as dead as it was.
      const trustedAttachmentIds = isMarkdownNote(note) ? new Set<string>() : undefined;
      await writeContent(call, noteId, { rewrite: () => content, expectedHash, revision: false, trustedAttachmentIds });
      call.notices.add("The content was converted.");
      return updated;
    });
  });
}
