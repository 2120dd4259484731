// Makes the references in a revision's content work again, before that content goes back into its note.
import { unescape } from "node:querystring";
import { ifFound, quote } from "../../lib/errors.ts";
import { counted } from "../../lib/text.ts";
import { attachmentAddress, attachmentIdsIn, imageAddress } from "../../richtext/guard/references.ts";
import type { Attachment, Revision } from "../api/types.ts";
import { notebookIdOf, type TriliumCall } from "../backend.ts";
import type { TriliumChange } from "../changes/types.ts";
import { formatOf } from "../formats/mod.ts";
import { storedContent } from "./stored_content.ts";
import { upload } from "./uploads.ts";

/** `copies` are attachments of the revision, which the note gets copies of. */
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
    if (before) return { attachment, bytes: before };
  }
}

/** The title that Markdown gives an attachment: the end of an image's address, or the words of a link. */
function titleIn(markdown: string, id: string): string | undefined {
  const inAddress = new RegExp(String.raw`attachments/${id}/image/((?:\([^\s()]*\)|[^\s()"'<>?])+)`).exec(markdown)
    ?.[1];
  if (inAddress) return unescape(inAddress);
  const link = new RegExp(String.raw`\[((?:\\.|[^[\]\\\n])+)\]\([^\s()]*attachmentId=${id}\b`);
  return link.exec(markdown)?.[1]?.replace(/\\(.)/g, "$1");
}

/** The attachment that can only be meant by its title, as after Trilium's UI has restored it under a new id. */
function namesakeOf(id: string, markdown: string, ids: Set<string>, attachments: Attachment[]): Attachment | undefined {
  const title = titleIn(markdown, id);
  const others = attachments.filter(({ attachmentId }) => !ids.has(attachmentId));
  const namesakes = others.filter((each) =>
    each.title === title || markdown.includes(imageAddress({ ...each, attachmentId: id }))
  );
  const isLost = (each: string): boolean => !attachments.some(({ attachmentId }) => attachmentId === each);
  const rivals = [...ids].filter((each) => isLost(each) && titleIn(markdown, each) === title);
  return namesakes.length === 1 && rivals.length === 1 ? namesakes[0] : undefined;
}

/**
 * The revision of a Markdown note keeps the ids that the note had, and ETAPI has no way to the revision's own copies. Saving
 * such a note through ETAPI does not call off an erasure either, so an attachment that awaits one is uploaded again.
 */
async function restorableMarkdown(call: TriliumCall, revision: Revision, stored: string): Promise<Restorable> {
  const { noteId } = revision;
  const attachments = await call.etapi.attachments(noteId);
  const safe = attachments.filter((each) => !each.utcDateScheduledForErasureSince);
  const ids = formatOf(revision).references!.idsIn(stored);
  const [missing, uncertain]: [string[], string[]] = [[], []];
  let content = stored;
  for (const id of ids) {
    const own = attachments.find(({ attachmentId }) => attachmentId === id);
    const deleted = own ? undefined : await deletedAttachment(call, noteId, id);
    const found = own ?? deleted?.attachment ?? namesakeOf(id, stored, ids, attachments);
    if (!found) {
      missing.push(titleIn(stored, id) ?? id);
      continue;
    }
    const isSafe = safe.includes(found);
    const hasChanged = isSafe && found.utcDateModified > revision.utcDateCreated;
    if (found.attachmentId !== id || hasChanged) uncertain.push(found.title);
    const restored = isSafe ? found : twinOf(found, safe) ??
      await upload(call, noteId, { ...found, bytes: deleted?.bytes ?? await storedContent(call, found) });
    content = withId(content, id, restored.attachmentId);
  }
  const names = (titles: string[]): string => titles.slice(0, 10).map((title) => quote(title)).join(", ");
  if (uncertain.length > 0) {
    call.notices.add(
      `${names(uncertain)} may differ from what the revision had: only the note's present file is in reach.`,
    );
  }
  if (missing.length > 0) {
    call.notices.add(
      `The text refers to ${counted(missing.length, "attachment")} that the note no longer has: ${
        names(missing)
      }. Only ` +
        "Trilium's own Note Revisions dialog reaches a revision's files. Have the user restore it there, then repeat " +
        "this call to mend the links.",
    );
  }
  return { content, copies: new Set() };
}

export function withLivingAttachments(call: TriliumCall, revision: Revision, content: string): Promise<Restorable> {
  return (formatOf(revision).isHtml ? restorableHtml : restorableMarkdown)(call, revision, content);
}
