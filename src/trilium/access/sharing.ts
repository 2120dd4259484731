import { UserError } from "../../lib/errors.ts";
import type { Attribute, Note } from "../api/types.ts";
import type { Session } from "../session.ts";
import { effectiveName } from "./scripts.ts";
import { isUnder } from "./visibility.ts";

export const SHARE_ROOT = "_share";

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
export async function wouldPublish(session: Session, parent: Note): Promise<boolean> {
  return !session.connection.settings.allowSharing && await isUnder(session, parent, SHARE_ROOT);
}

export async function assertNotPublishing(session: Session, parent: Note): Promise<void> {
  if (await wouldPublish(session, parent)) {
    throw needsSharing(`Note ${parent.noteId} is shared, so whatever is put under it would be published`);
  }
}

/** A clone that is also shared from elsewhere would lose a password that it only inherits. */
export function assertPasswordsStay(session: Session, leaving: Note[]): void {
  if (session.connection.settings.allowSharing) return;
  const atRisk = leaving.some((note) =>
    note.parentNoteIds.length > 1 && note.attributes.some((each) => isPassword(each) && each.noteId !== note.noteId)
  );
  if (atRisk) throw needsSharing("A shared note could lose the password that it inherits in this place");
}
