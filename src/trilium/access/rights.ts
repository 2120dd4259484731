import { ConflictError, quote, UserError } from "../../lib/errors.ts";
import { fitsOneResult, isPartialHash } from "../../lib/paging.ts";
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

// A caller may not overwrite text that it has not been shown.

export function changedSince(what: string): ConflictError {
  return new ConflictError(
    `${what} has changed since it was read. Read it again, then repeat the change with the new hash.`,
  );
}

/** Replacing all of a long text takes the plain hash, which only the read of its last piece gives. */
export function assertSeenWhole(what: string, stored: string, expectedHash: string | undefined): void {
  if (expectedHash === undefined ? fitsOneResult(JSON.stringify(stored)) : !isPartialHash(expectedHash)) return;
  throw new UserError(
    `Replacing all of ${what} would drop text that you have not been shown. Read it to the end (offset) and pass the ` +
      "last piece's contentHash as expectedHash, or change only a passage or section.",
  );
}
