import type { Download } from "../../lib/files_dir.ts";
import { assertExportable, visibleNote } from "../access/visibility.ts";
import type { TriliumCall } from "../backend.ts";

/** Streams a subtree's zip into the download that `open` gives. */
export async function exportNote(
  call: TriliumCall,
  noteId: string,
  format: "html" | "markdown",
  open: (title: string) => Download,
): Promise<Download> {
  const note = await visibleNote(call, noteId);
  await assertExportable(call, note);
  const download = open(note.title);
  await call.etapi.exportNote(note.noteId, format, download.stream);
  return download;
}
