import { z } from "zod";
import { parseDay } from "../../lib/dates.ts";
import { defineTool } from "../define.ts";
import { NoteId, Title } from "../shared/params.ts";

const INBOX_TITLE = "Web Clipper";

export const clipUrl = defineTool({
  name: "clip_url",
  access: "create",
  compact: true,
  openWorld: true,
  description: "Save a web page as a new note: its article with images, or the PDF, image or text at the URL.",
  input: {
    url: z.string(),
    parentNoteId: NoteId.optional().describe(`Default: the "${INBOX_TITLE}" note`),
    title: Title.optional().describe("Default: the page's"),
  },
  async run({ url, parentNoteId, title }, { trilium, clipper, signal, timeZone }) {
    // A clip that has nowhere to go should not cause a request to the site.
    await trilium.assertCanCreateUnder(parentNoteId);
    const clip = await clipper.clip(url, signal);
    const labels = Object.entries({
      pageUrl: clip.url,
      clipType: "page",
      iconClass: "bx bx-globe",
      clipDate: parseDay("today", timeZone),
      siteName: clip.siteName,
      publishedDate: clip.publishedDate,
    }).flatMap(([name, value]) => value ? [{ name, value }] : []);
    const { note } = await trilium.createNote({
      parentNoteId: parentNoteId ?? await trilium.findOrCreateChild(INBOX_TITLE),
      title: title || clip.title,
      type: clip.type,
      mime: clip.mime,
      content: clip.content,
      images: clip.images,
      labels,
    });
    // The owner's rules can still turn a fetched image into a link.
    const images = clip.images.size && (await trilium.attachmentsOf(note.noteId)).length;
    return { json: { noteId: note.noteId, title: note.title, images, warnings: clip.warnings } };
  },
});
