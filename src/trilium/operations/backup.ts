import { quote, UserError } from "../../lib/errors.ts";
import type { Session } from "../session.ts";

/** Trilium does not check the name, and overwrites a backup that has it. Gives the file's name. */
export async function createBackup(session: Session, name: string): Promise<string> {
  if (!/^[\w-]{1,64}$/.test(name)) {
    throw new UserError(`${quote(name)} cannot name a backup: use up to 64 letters, digits, _ and -.`);
  }
  if (/^(?:daily|weekly|monthly|before-migration.*)$/i.test(name)) {
    throw new UserError(`Trilium's own backup is named ${name}, and it would be overwritten. Choose another name.`);
  }
  await session.etapi.backup(name);
  session.call.operation.irreversible.add("ETAPI cannot remove a backup.");
  return `backup-${name}.db`;
}
