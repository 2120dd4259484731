import { mapPooled } from "../../lib/pool.ts";
import { toBytes } from "../../lib/text.ts";
import { isLink, ownedAttributes } from "../api/attributes.ts";
import { hashOf } from "../api/blob.ts";
import type { Note } from "../api/types.ts";
import { REQUESTS_AT_ONCE, subtreeOf } from "../access/lookup.ts";
import type { Session } from "../session.ts";

/** All that a person could have changed about a note and its descendants. */
export async function fingerprint(session: Session, top: Note): Promise<string> {
  const states = await mapPooled(await subtreeOf(session, top), REQUESTS_AT_ONCE, async (note) => [
    [note.noteId, note.blobId, note.title, note.type, note.mime, note.parentNoteIds.toSorted(), note.childNoteIds],
    ownedAttributes(note).filter((each) => !isLink(each))
      .map(({ type, name, value, isInheritable }) => JSON.stringify([type, name, value, isInheritable])).sort(),
    (await session.etapi.attachments(note.noteId)).map(({ title, mime, blobId }) => [title, mime, blobId].join())
      .sort(),
  ]);
  return hashOf(toBytes(JSON.stringify(states)));
}
