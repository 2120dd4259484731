import { ifFound, NotFoundError, UserError } from "../../lib/errors.ts";
import type { Attachment, Attribute, Branch, Note, Revision } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { isKnown, visibleOwner } from "./visibility.ts";

// What belongs to a note may be seen only where that note may. Hidden and missing things get the same answer.

export type OwnedAttachment = { attachment: Attachment; note: Note };
export type OwnedAttribute = { attribute: Attribute; note: Note };
type BranchWithEnds = { branch: Branch; note: Note; parent: Note };

export async function visibleAttachment(call: TriliumCall, id: string): Promise<OwnedAttachment> {
  const missing = new NotFoundError(`There is no attachment ${id}. Reading a note lists its attachments.`);
  const attachment = await ifFound(call.etapi.attachment(id));
  if (!attachment) throw missing;
  return { attachment, note: await visibleOwner(call, attachment.ownerId, missing) };
}

export async function visibleRevision(call: TriliumCall, id: string): Promise<{ revision: Revision; note: Note }> {
  const missing = new NotFoundError(`There is no revision ${id}. get_note_revisions lists a note's revisions.`);
  const revision = await ifFound(call.etapi.revision(id));
  if (!revision) throw missing;
  const note = await visibleOwner(call, revision.noteId, missing);
  if (revision.isProtected) throw new UserError(`Revision ${id} is protected.`);
  return { revision, note };
}

/** Both ends of the branch must be visible. */
export async function visibleBranch(call: TriliumCall, id: string): Promise<BranchWithEnds> {
  const missing = new NotFoundError(`There is no branch ${id}. A branch id is PARENTID_NOTEID.`);
  const branch = await ifFound(call.etapi.branch(id.replace(/^root_/, `${call.grant.trilium.root}_`)));
  // A hidden child is missing, also under a parent that is protected.
  const child = branch && await call.notes.get(branch.noteId);
  if (!branch || !child || !await isKnown(call, child)) throw missing;
  const parent = await visibleOwner(call, branch.parentNoteId, missing);
  return { branch, parent, note: await visibleOwner(call, branch.noteId, missing) };
}

/** A relation's target must be known to the caller too. */
export async function visibleAttribute(call: TriliumCall, id: string): Promise<OwnedAttribute> {
  const missing = new NotFoundError(`There is no attribute ${id}. get_note lists a note's attributes.`);
  const attribute = await ifFound(call.etapi.attribute(id));
  if (!attribute) throw missing;
  const note = await visibleOwner(call, attribute.noteId, missing);
  if (!await isTargetKnown(call, attribute)) throw missing;
  return { attribute, note };
}

export async function isTargetKnown(call: TriliumCall, { type, value }: Attribute): Promise<boolean> {
  if (type === "label") return true;
  const target = await call.notes.get(value);
  return target !== undefined && await isKnown(call, target);
}
