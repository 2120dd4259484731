import { z } from "zod";
import { RESULT_TOKENS } from "../../lib/limits.ts";
import { estimateTokens, fitsOneResult, pageOfList, pageOfText, partialHash } from "../../lib/paging.ts";
import { findSection, outlineOf } from "../../richtext/sections.ts";
import type { Attachment, Note } from "../../trilium/api/types.ts";
import { defineTool, type Fields } from "../define.ts";
import { NoteId, Offset } from "../shared/params.ts";
import { fileReply } from "../shared/replies.ts";
import { describeNote } from "./describe_note.ts";

const OUTLINE_TOKENS = 1_200;

function describeAttachment({ title, mime }: Attachment, owner: Note): Fields {
  return { title, attachmentOf: `${owner.title} (${owner.noteId})`, type: mime };
}

export const readNote = defineTool({
  name: "read_note",
  access: "read",
  compact: true,
  description:
    "Read a note as Markdown, with its path, attributes, attachments and backlinks. A long note gives its first part and outline. A file note or an attachment's id gives the text (PDF, Office, EPUB) or picture. A note link without {plain} may show an earlier title of its note.",
  hint: "Read a note with read_note.",
  input: {
    noteId: NoteId,
    section: z.string().trim().optional().describe("A heading: read only its section"),
    outline: z.boolean().optional().describe("Only the headings"),
    page: z.int().min(1).optional().describe("See this page of a PDF"),
    offset: Offset,
  },
  async run({ noteId, section, outline, page, offset }, { trilium, notices }) {
    const viewed = await trilium.viewNote(noteId, page);
    const { note, attachment, hash, view, stored, description, pageCount } = viewed;
    // What surrounds a note is told once, with its beginning.
    const about = section || outline || offset || (page && pageCount)
      ? { title: (attachment ?? note).title }
      : { ...attachment ? describeAttachment(attachment, note) : await describeNote(note, trilium), pages: pageCount };
    if (page && !pageCount && !viewed.problem) notices.add("page was passed over: it is for PDFs only.");
    if (viewed.picture || viewed.problem) return fileReply(viewed, about, notices);
    if (description) return { fields: { ...about, contentHash: hash }, text: `(This note is ${description}.)` };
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
    // A PDF's outline is only its page numbers.
    const withOutline = !section && !offset && !pageCount && view.headings.length > 0 && !fitsOneResult(wanted, budget);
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
