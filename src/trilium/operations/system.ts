import type { Download } from "../../lib/files_dir.ts";
import * as access from "../access/mod.ts";
import type { TriliumCall } from "../backend.ts";
import { applyChange } from "../changes/apply.ts";

type Export = { format: "html" | "markdown"; open(title: string): Download };

/** Streams a subtree's zip into the download that `open` returns. */
export async function exportNote(call: TriliumCall, noteId: string, { format, open }: Export): Promise<Download> {
  const note = await access.visibleNote(call, noteId);
  await access.assertExportable(call, note);
  const download = open(note.title);
  await call.etapi.exportNote(note.noteId, format, download.stream);
  return download;
}

/** Returns the name of the backup's file. */
export async function createBackup(call: TriliumCall, name: string): Promise<string> {
  access.assertBackupName(name);
  const file = `backup-${name}.db`;
  const irreversible = "ETAPI cannot remove a backup.";
  const change = { kind: "permanent", noteId: call.grant.trilium.root, what: `wrote ${file}`, irreversible } as const;
  await applyChange(call, change, (writer) => writer.backup(name));
  return file;
}
