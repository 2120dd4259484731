import { UserError } from "../../lib/errors.ts";
import { effectiveName } from "../api/attributes.ts";
import { SHARE_ROOT } from "../api/ids.ts";
import type { Attribute, Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { isUnder } from "./visibility.ts";

const LABELS = new Set(
  ("shareRoot shareAlias shareIndex shareRaw shareCredentials shareHiddenFromTree shareDisallowRobotIndexing " +
    "shareExternalLink").toLowerCase().split(" "),
);

export function needsSharing(what: string): UserError {
  return new UserError(`${what}. The owner can allow that with ALLOW_SHARING=true.`);
}

export function isShareAttribute({ type, name }: Pick<Attribute, "type" | "name">): boolean {
  return type === "label" && LABELS.has(effectiveName(name));
}

export function isPassword({ type, name }: Pick<Attribute, "type" | "name">): boolean {
  return type === "label" && name.toLowerCase() === "sharecredentials";
}

/** Whether putting a note under `parent` would publish it against the owner's settings. */
export async function wouldPublish(call: TriliumCall, parent: Note): Promise<boolean> {
  return !call.grant.allowSharing && await isUnder(call, parent, SHARE_ROOT);
}

export async function assertNotPublishing(call: TriliumCall, parent: Note): Promise<void> {
  if (await wouldPublish(call, parent)) {
    throw needsSharing(`Note ${parent.noteId} is shared, so whatever is put under it would be published`);
  }
}

/** A clone that is also shared from elsewhere would lose a password that it only inherits. */
export function assertPasswordsStay(call: TriliumCall, leaving: Note[]): void {
  if (call.grant.allowSharing) return;
  const atRisk = leaving.some((note) =>
    note.parentNoteIds.length > 1 && note.attributes.some((each) => isPassword(each) && each.noteId !== note.noteId)
  );
  if (atRisk) throw needsSharing("A shared note could lose the password that it inherits in this place");
}
