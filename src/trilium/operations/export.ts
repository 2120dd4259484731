import { UserError } from "../../lib/errors.ts";
import { isSystemId } from "../api/ids.ts";
import type { Download } from "../../lib/files_dir.ts";
import { subtreeOf } from "../access/lookup.ts";
import { isConcealed, visibleNote } from "../access/visibility.ts";
import type { Session } from "../session.ts";

/**
 * Streams a subtree's zip into the download that `open` gives. The rule on hidden notes holds for a file too, since the
 * assistant could read it back from FILES_DIR.
 */
export async function exportNote(
  session: Session,
  noteId: string,
  format: "html" | "markdown",
  open: (title: string) => Download,
): Promise<Download> {
  const note = await visibleNote(session, noteId);
  if (isSystemId(note.noteId)) throw new UserError(`${note.noteId} is a system note, which is not exported.`);
  if ((await subtreeOf(session, note)).some(isConcealed)) {
    throw new UserError(
      `Note ${note.noteId} cannot be exported as a whole through this server. Export smaller subtrees, or export it in Trilium.`,
    );
  }
  const download = open(note.title);
  await session.etapi.exportNote(note.noteId, format, download.stream);
  return download;
}
