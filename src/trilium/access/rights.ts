import { quote, UserError } from "../../lib/errors.ts";
import type { TriliumCall } from "../backend.ts";

// The registry already withholds the tools that write or delete. These checks hold for a tool that declares too little.

export function assertMayUpdate({ grant }: TriliumCall): void {
  if (!grant.trilium.update) {
    throw new UserError("Changes are switched off: the owner can allow them with UPDATING_DISABLED=false.");
  }
}

export function assertMayDelete({ grant }: TriliumCall): void {
  if (!grant.trilium.delete) {
    throw new UserError("Deleting is switched off: the owner can allow it with DELETING_DISABLED=false.");
  }
}

/** Trilium does not check a backup's name, and overwrites a backup that has it. */
export function assertBackupName(name: string): void {
  if (!/^[\w-]{1,64}$/.test(name)) {
    throw new UserError(`${quote(name)} cannot name a backup: use up to 64 letters, digits, _ and -.`);
  }
  if (/^(?:daily|weekly|monthly|before-migration.*)$/i.test(name)) {
    throw new UserError(`Trilium's own backup is named ${name}, and it would be overwritten. Choose another name.`);
  }
}
