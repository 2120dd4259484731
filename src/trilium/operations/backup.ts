import { assertBackupName } from "../access/rights.ts";
import type { TriliumCall } from "../backend.ts";
import { applyChange } from "../changes/apply.ts";

/** Returns the name of the backup's file. */
export async function createBackup(call: TriliumCall, name: string): Promise<string> {
  assertBackupName(name);
  const file = `backup-${name}.db`;
  const irreversible = "ETAPI cannot remove a backup.";
  const change = { kind: "permanent", noteId: call.grant.trilium.root, what: `wrote ${file}`, irreversible } as const;
  await applyChange(call, change, (writer) => writer.backup(name));
  return file;
}
