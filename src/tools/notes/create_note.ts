import { isUtf8 } from "node:buffer";
import { z } from "zod";
import { UserError } from "../../lib/errors.ts";
import { isText } from "../../trilium/api/mime.ts";
import { defineTool, type ToolContext } from "../define.ts";
import { creationDates } from "../shared/creation_dates.ts";
import { SYNTAX, withLinkWords } from "../shared/markdown.ts";
import { CREATION_DATES, Id, Mime, NoteId, NoteType, PLACEMENT, Title } from "../shared/params.ts";
import { loadContent, withoutText } from "../shared/source.ts";
import { mimeOfFile, UPLOAD, uploadedBytes } from "../shared/upload.ts";

const OPENS_AS_HTML =
  /^\s*<(?:p|div|h[1-6]|ul|ol|dl|table|figure|pre|blockquote|aside|section|article|details|hr|html|body|!doctype)[\s/>]/i;

async function htmlOf(
  bytes: Uint8Array,
  format: "markdown" | "html" | undefined,
  context: ToolContext,
): Promise<string> {
  if (!isUtf8(bytes)) throw new UserError("The content is not UTF-8 text. For a file, set noteType to file or image.");
  const text = new TextDecoder().decode(bytes);
  if (format === "html" || text.trim() === "") return text;
  const { holdsMarkdown, markdownToHtml } = await loadContent();
  if (!format && OPENS_AS_HTML.test(text) && !holdsMarkdown(text)) return text;
  return await withLinkWords("", markdownToHtml(text), context);
}

const PROSE_MIME = /^text\/(?:html|plain|(?:x-)?markdown)(?:;|$)/;

/** Code or a file that is read as Markdown would be ruined, so a mime or a file name decides where no type is given. */
function typeOf(given: string | undefined, mime: string | undefined, path: string | undefined): string {
  const isProse = mime ? PROSE_MIME.test(mime) : !path || /\.(?:md|markdown|txt|html?)\s*$/i.test(path);
  if (given === "text" && mime && !isProse) {
    throw new UserError(`A text note cannot have the mime ${mime}. Set noteType to code or file, or leave mime out.`);
  }
  if (given || isProse) return given ?? "text";
  if ((mime ?? mimeOfFile(path))?.startsWith("image/")) return "image";
  return mime && !path && /^text\/|json|script|xml\b|yaml|toml|sql|x-sh\b/.test(mime) ? "code" : "file";
}

export const createNote = defineTool({
  name: "create_note",
  backend: "trilium",
  access: "create",
  compact: true,
  description:
    "Create a note; a folder is any note with children. Code notes take a mime. Text content is Markdown, or HTML " +
    `if it opens with a block tag, and should not repeat the title. ${SYNTAX}`,
  input: {
    parentNoteId: NoteId.describe("An id, or root"),
    title: Title,
    content: z.string().optional(),
    noteType: NoteType.optional().describe("Default text, or what mime or path implies"),
    format: z.enum(["markdown", "html"]).optional(),
    mime: Mime.optional(),
    ...UPLOAD,
    ...PLACEMENT,
    noteId: Id.optional(),
    ...CREATION_DATES,
  },
  async run(args, context) {
    const { trilium, files, timeZone } = context;
    const { parentNoteId, title, format, path, prefix, notePosition, isExpanded, noteId } = args;
    const dates = creationDates(args, timeZone);
    const bytes = await uploadedBytes({ ...args, content: args.content ?? "" }, files);
    const type = typeOf(args.noteType, args.mime, path);
    const mime = type === "text"
      ? undefined
      : args.mime ?? (type === "file" || type === "image" ? mimeOfFile(path, title) : undefined);
    const content = type === "text" ? await htmlOf(bytes, format, context) : bytes;
    const { note, branch } = await trilium.createNote({
      parentNoteId,
      title,
      type,
      mime,
      content,
      prefix,
      notePosition,
      isExpanded,
      noteId,
      ...dates,
    });
    const description = bytes.length > 0 && isText(note) && withoutText(note);
    if (description) context.operation.notices.add(`Trilium will not show the content: the note is ${description}.`);
    return {
      json: {
        note: {
          noteId: note.noteId,
          title: note.title,
          type: note.type,
          mime: note.mime,
          parentNoteIds: note.parentNoteIds,
        },
        branch: { branchId: branch.branchId, notePosition: branch.notePosition },
        contentHash: note.blobId,
      },
    };
  },
});
