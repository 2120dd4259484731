import { toBytes, toText } from "../../lib/text.ts";
import * as access from "../access/mod.ts";
import { isLink, ownedAttributes } from "../api/attributes.ts";
import { hashOf } from "../api/content.ts";
import type { Attachment, Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { formatOf } from "../formats/mod.ts";
import { storedContent } from "./stored_content.ts";

/** A restored attachment has a new id, so the content is compared without the ids of the note's attachments. */
async function contentHashOf(call: TriliumCall, note: Note, attachments: Attachment[]): Promise<string> {
  if (attachments.length === 0 || !formatOf(note).references) return note.blobId;
  const ids = new RegExp(attachments.map(({ attachmentId }) => attachmentId).join("|"), "g");
  return hashOf(toBytes(toText(await storedContent(call, note)).replace(ids, "")));
}

/** A hash of all that a person could have changed about a note and its descendants. It is stored in the journal. */
export async function fingerprintOf(call: TriliumCall, top: Note): Promise<string> {
  const states = await access.inParallel(await access.subtreeOf(call, top), async (note) => {
    const { noteId, title, type, mime, parentNoteIds, childNoteIds } = note;
    const attachments = await call.etapi.attachments(noteId);
    return JSON.stringify([
      [
        noteId,
        await contentHashOf(call, note, attachments),
        title,
        type,
        mime,
        parentNoteIds.toSorted(),
        childNoteIds.toSorted(),
      ],
      ownedAttributes(note).filter((each) => !isLink(each))
        .map(({ type, name, value, isInheritable }) => JSON.stringify([type, name, value, isInheritable])).sort(),
      attachments.map(({ title, mime, blobId }) => [title, mime, blobId].join()).sort(),
    ]);
  });
  return hashOf(toBytes(states.sort().join()));
}
