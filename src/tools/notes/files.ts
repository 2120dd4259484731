import { z } from "zod";
import { pageOfList } from "../../lib/paging.ts";
import { defineTool } from "../define.ts";
import { NoteId } from "../shared/params.ts";

const OUTLINE_TOKENS = 2_500;

export const importFiles = defineTool({
  name: "import_files",
  access: "create",
  compact: true,
  description: "Import a file or folder of FILES_DIR, such as an Obsidian vault, with its links, images and tags.",
  input: { path: z.string().min(1), parentNoteId: NoteId, dryRun: z.boolean().default(false) },
  async run(args, { trilium, files }) {
    const { noteId, counts, outline, report } = await trilium.importFiles({ ...args, files });
    // The upper levels of a large tree say more than its first branch.
    const levels = [outline, ...[3, 2].map((depth) => outline.filter((line) => line.indexOf("-") < 2 * depth))]
      .map((lines) => pageOfList(lines, { budget: OUTLINE_TOKENS }));
    const { results } = levels.find(({ nextOffset }) => nextOffset === undefined) ?? levels.at(-1)!;
    const more = outline.length > results.length ? [`and ${outline.length - results.length} more`] : [];
    return {
      fields: { dryRun: args.dryRun || undefined, noteId, ...counts },
      text: [...args.dryRun ? [...results, ...more] : [], ...report].join("\n") || undefined,
    };
  },
});

export const exportNote = defineTool({
  name: "export_note",
  access: "export",
  compact: true,
  description: "Export a subtree as a zip: a new file in FILES_DIR, or without one a small resource.",
  input: {
    noteId: NoteId,
    exportFormat: z.enum(["markdown", "html"]).default("markdown"),
    path: z.string().min(1).optional(),
  },
  async run({ noteId, exportFormat, path }, { trilium, files }) {
    const download = await trilium.exportNote(noteId, {
      format: exportFormat,
      open: (title) => files.download(title, "zip", path),
    });
    const result = await download.result();
    const json = { exportFormat, contentLength: result.size };
    if ("path" in result) return { json: { ...json, path: result.path } };
    const uri = `trilium://notes/${noteId}/export.zip`;
    return { json, binary: { bytes: result.bytes, mime: "application/zip", uri } };
  },
});
