import { z } from "zod";
import { defineTool } from "../../define.ts";
import { NoteId } from "../../shared/params.ts";

export const exportNote = defineTool({
  name: "export_note",
  backend: "trilium",
  access: "export",
  description: "Export a subtree as a zip: a resource up to 5 MB, else a file in FILES_DIR.",
  input: { noteId: NoteId, exportFormat: z.enum(["markdown", "html"]).default("markdown") },
  async run({ noteId, exportFormat }, { trilium, files }) {
    const download = await trilium.exportNote(noteId, exportFormat, (title) => files.download(title, "zip"));
    const result = await download.result();
    const json = { exportFormat, contentLength: result.size };
    if ("path" in result) return { json: { ...json, path: result.path } };
    return {
      json,
      binary: { bytes: result.bytes, mime: "application/zip", uri: `trilium://notes/${noteId}/export.zip` },
    };
  },
});
