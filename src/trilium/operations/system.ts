import type { Download } from "../../lib/download.ts";
import { UserError } from "../../lib/errors.ts";
import * as access from "../access/mod.ts";
import { etapiReader } from "../api/etapi.ts";
import type { TriliumCall } from "../backend.ts";
import { applyChange } from "../changes/apply.ts";
import { hasWithheldParts } from "./stored_content.ts";

type Export = { format: "html" | "markdown"; open(title: string): Promise<Download> };

/** Trilium converts every note before it has the zip, so an export gets this much time a note on top of TIMEOUT_MS. */
const EXPORT_MS_PER_NOTE = 50;
/** A client that hears nothing for a minute gives up. */
const HEARTBEAT_MS = 5_000;

/** Streams a subtree's zip into the download that `open` returns. */
export async function exportNote(call: TriliumCall, noteId: string, { format, open }: Export): Promise<Download> {
  const note = await access.visibleNote(call, noteId);
  await access.assertExportable(call, note);
  const subtree = await access.subtreeOf(call, note);
  for (const each of subtree) {
    if (!await hasWithheldParts(call, each)) continue;
    throw new UserError(
      `The export would hold the chat ${each.noteId}, whose tool calls and thoughts can quote hidden notes. Export ` +
        "subtrees without it, or export it in Trilium.",
    );
  }
  const download = await open(note.title);
  const { endpoint } = call.backend;
  const timeoutMs = endpoint.timeoutMs + EXPORT_MS_PER_NOTE * subtree.length;
  let waitedMs = 0;
  const heartbeat = setInterval(() => call.progress(waitedMs += HEARTBEAT_MS, timeoutMs), HEARTBEAT_MS);
  try {
    await etapiReader({ ...endpoint, timeoutMs }, call.signal).exportNote(note.noteId, format, download.stream);
  } finally {
    clearInterval(heartbeat);
  }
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
