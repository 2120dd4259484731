import { z } from "zod";
import { UserError } from "../../lib/errors.ts";
import { RESULT_TOKENS } from "../../lib/limits.ts";
import { estimateTokens, fitsOneResult, pageOfList, pageOfText, partialHash } from "../../lib/paging.ts";
import { findSection, outlineOf } from "../../richtext/sections.ts";
import { formatAttribute, isLink } from "../../trilium/api/attributes.ts";
import { isText } from "../../trilium/api/content.ts";
import type { Note } from "../../trilium/api/types.ts";
import type { Trilium } from "../../trilium/mod.ts";
import { defineTool, type Fields, type Reply, type ToolContext } from "../define.ts";
import { NoteId, Offset } from "../shared/params.ts";

const OUTLINE_TOKENS = 1_200;
const LIST_TOKENS = 700;

function listed(items: string[], separator: string): string | undefined {
  const shortened = items.map((item) => item.length > 500 ? `${item.slice(0, 500)}…` : item);
  const { results, total } = pageOfList(shortened, { budget: LIST_TOKENS });
  return [...results, ...total > results.length ? [`and ${total - results.length} more`] : []].join(separator) ||
    undefined;
}

async function describe(note: Note, trilium: Trilium): Promise<Fields> {
  const [path, attachments, backlinks] = await Promise.all([
    trilium.pathOf(note),
    trilium.attachmentsOf(note.noteId),
    trilium.backlinksOf(note.noteId),
  ]);
  const attributes = note.attributes.filter((attribute) => !isLink(attribute));
  const files = attachments.map(({ title, attachmentId, mime }) => `${title} (${attachmentId}, ${mime})`);
  const inherited = attributes.filter(({ noteId }) => noteId !== note.noteId);
  return {
    title: note.title,
    path: path || undefined,
    parents: note.parentNoteIds.join(" ") || undefined,
    type: note.type === "text" ? undefined : `${note.type} ${note.mime}`.trim(),
    modified: note.dateModified.slice(0, 16),
    children: note.childNoteIds.length || undefined,
    attributes: listed(attributes.filter((each) => !inherited.includes(each)).map(formatAttribute), " "),
    inherited: listed(inherited.map((attribute) => formatAttribute({ ...attribute, isInheritable: false })), " "),
    attachments: listed(files, "; "),
    backlinks: listed(backlinks.map(({ title, noteId }) => `${title} (${noteId})`), "; "),
  };
}

/** Other files are not sent unasked, since a client may put all their base64 in front of the model. */
async function pictureOf({ noteId, mime }: Note, { trilium, notices }: ToolContext): Promise<Reply["binary"]> {
  if (!/^image\/(?:png|jpeg|gif|webp)$/.test(mime)) return void notices.add("get_note_content returns it.");
  try {
    const { bytes } = (await trilium.readNote(noteId, { binary: true })).content;
    return bytes && { bytes, mime, uri: `trilium://notes/${noteId}` };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    notices.add(error.message);
  }
}

export const readNote = defineTool({
  name: "read_note",
  access: "read",
  compact: true,
  description:
    "Read a note as Markdown, with its path, attributes, attachments and backlinks. A long note gives its first part and outline, an image note its image. A note link without {plain} may show an earlier title of its note.",
  hint: "Read a note with read_note.",
  input: {
    noteId: NoteId,
    section: z.string().trim().optional().describe("A heading: read only its section"),
    outline: z.boolean().optional().describe("Only the headings"),
    offset: Offset,
  },
  async run({ noteId, section, outline, offset }, context) {
    const { trilium } = context;
    const { note, hash, view, stored, description } = await trilium.viewNote(noteId);
    // What surrounds a note is told once, with its beginning.
    const about = section || outline || offset ? { title: note.title } : await describe(note, trilium);
    if (description) {
      const binary = isText(note) ? undefined : await pictureOf(note, context);
      return { fields: { ...about, contentHash: hash }, text: `(This note is ${description}.)`, binary };
    }
    if (!view) {
      const { text, nextOffset } = pageOfText(stored!, offset, RESULT_TOKENS - estimateTokens(JSON.stringify(about)));
      const contentHash = nextOffset === undefined ? hash : partialHash(hash);
      const shownAs = "stored, since it is too large or too deeply nested to convert";
      return { fields: { ...about, shownAs, contentHash, nextOffset }, text };
    }
    if (outline) {
      const { results, nextOffset } = pageOfList(outlineOf(view), { offset });
      return {
        fields: { ...about, contentHash: partialHash(hash), nextOffset },
        text: results.join("\n") || "(No headings.)",
      };
    }
    const { start, end } = !section ? { start: 0, end: view.text.length } : findSection(view, section);
    const budget = RESULT_TOKENS - estimateTokens(JSON.stringify(about));
    const wanted = view.text.slice(start, end);
    const withOutline = !section && !offset && view.headings.length > 0 && !fitsOneResult(wanted, budget);
    const { text, nextOffset } = pageOfText(wanted, offset, withOutline ? budget - OUTLINE_TOKENS : budget);
    const headings = withOutline ? pageOfList(outlineOf(view), { budget: OUTLINE_TOKENS }) : undefined;
    const complete = nextOffset === undefined && wanted.trim().length === view.text.trim().length;
    return {
      fields: {
        ...about,
        outline: headings &&
          [...headings.results.map((line) => line.trim()), ...headings.nextOffset ? ["…"] : []].join(" | "),
        contentHash: complete ? hash : partialHash(hash),
        nextOffset: nextOffset && `${nextOffset} (cut off; ${wanted.length} characters in all)`,
      },
      text,
    };
  },
});
