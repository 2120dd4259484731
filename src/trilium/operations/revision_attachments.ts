// Makes the references in a revision's content work again, before that content goes back into its note.
import { ifFound } from "../../lib/errors.ts";
import { counted } from "../../lib/text.ts";
import { attachmentAddress, attachmentIdsIn, imageAddress } from "../../richtext/guard/references.ts";
import type { Attachment, Revision } from "../api/types.ts";
import { notebookIdOf, type TriliumCall } from "../backend.ts";
import type { TriliumChange } from "../changes/types.ts";
import { formatOf } from "../formats/mod.ts";
import { storedContent } from "./stored_content.ts";
import { upload } from "./uploads.ts";

/** `copies` are attachments of the revision, for Trilium to copy in. */
type Restorable = { content: string; copies: Set<string> };

const withId = (content: string, old: string, id: string) => content.replace(new RegExp(`\\b${old}\\b`, "g"), id);

function twinOf({ blobId, role, title }: Attachment, living: Attachment[]): Attachment | undefined {
  const same = living.filter((each) => each.blobId === blobId && each.role === role);
  return same.find((each) => each.title === title) ?? same[0];
}

/**
 * The revision of a text note refers to its own copies of the note's attachments, and to files by a download address that
 * does not keep them. Each goes back to the note's attachment with the same bytes, if there is one.
 */
async function restorableHtml(
  call: TriliumCall,
  { revisionId, noteId }: Revision,
  stored: string,
): Promise<Restorable> {
  let content = stored.replace(
    /href="api\/attachments\/(\w+)\/download"/g,
    (_, attachmentId: string) => `href="${attachmentAddress({ attachmentId, ownerId: noteId })}"`,
  );
  const living = await call.etapi.attachments(noteId);
  const copies = new Set<string>();
  for (const id of attachmentIdsIn(content)) {
    const copy = await ifFound(call.etapi.attachment(id));
    if (copy?.ownerId !== revisionId) continue;
    const original = twinOf(copy, living);
    if (original) content = withId(content, id, original.attachmentId);
    else copies.add(id);
  }
  return { content, copies };
}

/** An attachment that was deleted through this server, while the journal has its bytes. */
async function deletedAttachment(call: TriliumCall, noteId: string, attachmentId: string) {
  const journal = await call.backend.journal();
  for (const record of journal.recordsAbout(await notebookIdOf(call.backend), noteId)) {
    const { kind, attachment } = record.change as TriliumChange<"attachmentDeletion">;
    if (kind !== "attachmentDeletion" || attachment.attachmentId !== attachmentId) continue;
    const { before } = journal.load(record) as TriliumChange<"attachmentDeletion">;
    if (before) return { attachment, read: () => before };
  }
}

/**
 * Saving any other note through ETAPI neither copies attachments in nor calls off their erasure. So each one that is not
 * safe in the note is uploaded again.
 */
async function restorableText(call: TriliumCall, revision: Revision, content: string): Promise<Restorable> {
  const { revisionId, noteId } = revision;
  const safe = (await call.etapi.attachments(noteId)).filter((each) => !each.utcDateScheduledForErasureSince);
  let missing = 0;
  for (const id of formatOf(revision).references!.idsIn(content)) {
    if (safe.some(({ attachmentId }) => attachmentId === id)) continue;
    const found = await ifFound(call.etapi.attachment(id));
    const source = found && [noteId, revisionId].includes(found.ownerId)
      ? { attachment: found, read: () => storedContent(call, found) }
      : await deletedAttachment(call, noteId, id);
    const restored = source
      ? twinOf(source.attachment, safe) ??
        await upload(call, noteId, { ...source.attachment, bytes: await source.read() })
      : safe.find((each) => content.includes(imageAddress({ ...each, attachmentId: id })));
    if (restored) content = withId(content, id, restored.attachmentId);
    else missing++;
  }
  if (missing > 0) {
    call.notices.add(
      `The text refers to ${counted(missing, "attachment")} that the note no longer has, and ETAPI cannot reach a ` +
        "revision's copies. Those links and images are dead.",
    );
  }
  return { content, copies: new Set() };
}

export function withLivingAttachments(call: TriliumCall, revision: Revision, content: string): Promise<Restorable> {
  return (formatOf(revision).isHtml ? restorableHtml : restorableText)(call, revision, content);
}
