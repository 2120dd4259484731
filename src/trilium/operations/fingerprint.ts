import { toBytes, toText } from "../../lib/text.ts";
import { loadRichtext } from "../../richtext/lazy.ts";
import * as access from "../access/mod.ts";
import { isLink, ownedAttributes } from "../api/attributes.ts";
import { EMPTY_BLOB_ID, hashOf } from "../api/content.ts";
import type { Attachment, Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { formatOf } from "../formats/mod.ts";
import { storedContent } from "./stored_content.ts";

// A fingerprint stands for all that a person could have changed about a note and its descendants. It is stored in the
// journal, as `exact` or `exact.loose`. Trilium's editor may save a note in its own spelling when it is merely opened, and
// the loose hash stays the same then.

/** In place of a fingerprint, which no note then matches. */
export const EDITED_SINCE = "edited since";

type Member = { note: Note; attachments: Attachment[] };
/** The content that has just been written, by note id. It saves reading it again. */
type Texts = ReadonlyMap<string, string>;

/** Relations to `ignoredIds`, and places under them, are left out. */
async function membersOf(call: TriliumCall, top: Note, ignoredIds: string[] = []): Promise<Member[]> {
  const notes = await access.subtreeOf(call, top);
  return await access.inParallel(notes, async (note) => ({
    note: {
      ...note,
      parentNoteIds: note.parentNoteIds.filter((id) => !ignoredIds.includes(id)),
      attributes: note.attributes.filter(({ value }) => !ignoredIds.includes(value)),
    },
    attachments: await call.etapi.attachments(note.noteId),
  }));
}

/** A restored attachment has a new id, so the content is compared without the ids of the note's attachments. */
async function contentHashOf(call: TriliumCall, member: Member, isLoose: boolean, texts?: Texts): Promise<string> {
  const { note, attachments } = member;
  const { isHtml, references } = formatOf(note);
  const isNormalised = isLoose && isHtml;
  if (!isNormalised && (attachments.length === 0 || !references)) return note.blobId;
  const known = note.blobId === EMPTY_BLOB_ID ? "" : texts?.get(note.noteId);
  const isKnown = known !== undefined && hashOf(toBytes(known)) === note.blobId;
  const ids = new RegExp(attachments.map(({ attachmentId }) => attachmentId).join("|") || "$^", "g");
  const text = (isKnown ? known : toText(await storedContent(call, note))).replace(ids, "");
  return hashOf(toBytes(isNormalised ? (await loadRichtext()).normalForm(text) : text));
}

async function hashOfAll(call: TriliumCall, members: Member[], isLoose: boolean, texts?: Texts): Promise<string> {
  const states = await access.inParallel(members, async (member) => {
    const { note, attachments } = member;
    const { noteId, title, type, mime, parentNoteIds, childNoteIds } = note;
    const content = await contentHashOf(call, member, isLoose, texts);
    return JSON.stringify([
      [noteId, content, title, type, mime, parentNoteIds.toSorted(), childNoteIds.toSorted()],
      ownedAttributes(note).filter((each) => !isLink(each) && !(isLoose && each.name === "internalBookmark"))
        .map(({ type, name, value, isInheritable }) => JSON.stringify([type, name, value, isInheritable])).sort(),
      attachments.map(({ title, mime, blobId }) => [title, mime, blobId].join()).sort(),
    ]);
  });
  return hashOf(toBytes(states.sort().join()));
}

/** Has a loose hash where the `texts` that we wrote are given. */
export async function fingerprintOf(
  call: TriliumCall,
  top: Note,
  texts?: Texts,
  ignoredIds?: string[],
): Promise<string> {
  const members = await membersOf(call, top, ignoredIds);
  const exact = await hashOfAll(call, members, false, texts);
  return texts ? `${exact}.${await hashOfAll(call, members, true, texts)}` : exact;
}

export async function hasFingerprint(
  call: TriliumCall,
  top: Note,
  fingerprint: string,
  ignoredIds?: string[],
): Promise<boolean> {
  const [exact, loose] = fingerprint.split(".");
  const members = await membersOf(call, top, ignoredIds);
  if (exact === await hashOfAll(call, members, false)) return true;
  return loose !== undefined && loose === await hashOfAll(call, members, true);
}
