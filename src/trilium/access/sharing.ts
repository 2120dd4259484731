import { UserError } from "../../lib/errors.ts";
import { effectiveName, isPassword } from "../api/attributes.ts";
import { SHARE_ROOT } from "../api/ids.ts";
import type { Attribute, Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { isScriptAttribute } from "./scripts.ts";
import { isUnder } from "./visibility.ts";

/** What follows `share` in the names that Trilium has so far, and which count in any letter case. */
const KNOWN = new Set(
  ("root rootlink alias index raw credentials hiddenfromtree disallowrobotindexing external externallink description " +
    "omitdefaultcss htmllocation edit editpassword attachments favicon logo").split(" "),
);

export function needsSharing(what: string): UserError {
  return new UserError(`${what}. The owner can allow that with ALLOW_SHARING=true.`);
}

/** Trilium keeps adding such attributes, so any name like `shareXxx` counts. `#shareholder` does not. */
export function isShareAttribute({ type, name }: Pick<Attribute, "type" | "name">): boolean {
  const effective = effectiveName(name);
  // A relation such as ~shareJs is governed by ALLOW_SCRIPTS.
  if (!effective.startsWith("share") || (type === "relation" && isScriptAttribute({ type, name, value: "" }))) {
    return false;
  }
  return KNOWN.has(effective.slice("share".length)) || /(?:^|:)share[A-Z]/.test(name);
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

/** For a change to what a share gives out: a note's content, title, labels or attachments. */
export async function assertNotShared(call: TriliumCall, note: Note): Promise<void> {
  if (await wouldPublish(call, note)) {
    throw needsSharing(`Note ${note.noteId} is shared, so the change would be published`);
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
