import { z } from "zod";
import { UserError } from "../../lib/errors.ts";
import { mimeForBytes, mimeOfFile } from "../../lib/mime.ts";
import { defineTool } from "../define.ts";
import {
  attributeOf,
  CREATION_DATES,
  creationDates,
  Id,
  Mime,
  NewAttribute,
  NoteId,
  NoteType,
  PLACEMENT,
  SYNTAX,
  Title,
} from "../shared/params.ts";
import { pick } from "../shared/replies.ts";
import { UPLOAD, uploadedBytes } from "../shared/upload.ts";

const PROSE_MIME = /^text\/(?:html|plain|(?:x-)?markdown)(?:;|$)/;
const MARKUP_FILE = /\.(?:md|mdx|mkd|mdown|markdown|x?html?)\s*$/i;

/** Code or a file that is read as Markdown would be ruined, so a mime or a file name decides where no type is given. */
async function typeOf(given: string | undefined, mime: string | undefined, path: string | undefined): Promise<string> {
  const isProse = mime ? PROSE_MIME.test(mime) : !path || /\.(?:md|markdown|txt|html?)\s*$/i.test(path);
  if (given === "text" && mime && !isProse) {
    throw new UserError(`A text note cannot have the mime ${mime}. Set noteType to code or file, or leave mime out.`);
  }
  if (given || isProse) return given ?? "text";
  if ((mime ?? await mimeOfFile(path))?.startsWith("image/")) return "image";
  return mime && !path && /^text\/|json|script|xml\b|yaml|toml|sql|x-sh\b/.test(mime) ? "code" : "file";
}

export const createNote = defineTool({
  name: "create_note",
  access: "create",
  compact: true,
  description:
    "Create a note; a folder is any note with children. Code notes take a mime, a mindMap a nested list, a spreadsheet a table with =formulas. " +
    "A book with #viewType=board, table, calendar, geoMap or presentation is a collection; a search needs #searchString. Text content is Markdown, or HTML " +
    `if it opens with a block tag, and should not repeat the title. ${SYNTAX}`,
  input: {
    parentNoteId: NoteId.describe("An id, or root"),
    title: Title,
    content: z.string().optional(),
    noteType: NoteType.optional().describe("Default text, or what mime or path implies"),
    format: z.enum(["markdown", "html"]).optional(),
    mime: Mime.optional(),
    attributes: z.array(NewAttribute).max(100).optional(),
    ...UPLOAD,
    ...PLACEMENT,
    noteId: Id.optional(),
    ...CREATION_DATES,
  },
  async run(args, { trilium, files, timeZone }) {
    const { parentNoteId, title, format, path, prefix, notePosition, isExpanded, noteId } = args;
    const dates = creationDates(args, timeZone);
    const attributes = args.attributes?.map((attribute) => attributeOf(attribute, { needsTarget: true }));
    const bytes = await uploadedBytes({ ...args, content: args.content ?? "" }, files);
    let type = await typeOf(args.noteType, args.mime, path);
    let mime = type === "text" ? undefined : args.mime;
    const isFile = type === "file" || type === "image";
    if (isFile) {
      mime = mimeForBytes(bytes, mime ?? await mimeOfFile(path, title));
      type = args.noteType ?? (mime?.startsWith("image/") ? "image" : "file");
    }
    const stored = isFile ? bytes : await trilium.toUtf8(bytes);
    const isPlain = args.mime?.startsWith("text/plain") ?? (path !== undefined && !MARKUP_FILE.test(path));
    const content = type === "text" ? await trilium.htmlOf(stored, format ?? (isPlain ? "plain" : undefined)) : stored;
    const fields = { parentNoteId, title, type, mime, content, prefix, notePosition, isExpanded, noteId, ...dates };
    const { note, branch } = await trilium.createNote({ ...fields, attributes });
    if (type === "book" && attributes?.length) await trilium.noticeHowToAdd(note.noteId);
    return {
      json: {
        note: pick(note, "noteId", "title", "type", "mime", "parentNoteIds"),
        branch: { branchId: branch.branchId, notePosition: branch.notePosition },
        contentHash: note.blobId,
      },
    };
  },
});
