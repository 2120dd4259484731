import pMap from "p-map";
import { toBytes } from "../../lib/text.ts";
import { REQUESTS_AT_ONCE, subtreeOf } from "../access/lookup.ts";
import { isLink, ownedAttributes } from "../api/attributes.ts";
import { hashOf } from "../api/blob.ts";
import type { Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";

/** A hash of all that a person could have changed about a note and its descendants. */
export async function fingerprintOf(call: TriliumCall, top: Note): Promise<string> {
  const states = await pMap(await subtreeOf(call, top), async (note) => [
    [note.noteId, note.blobId, note.title, note.type, note.mime, note.parentNoteIds.toSorted(), note.childNoteIds],
    ownedAttributes(note).filter((each) => !isLink(each))
      .map(({ type, name, value, isInheritable }) => JSON.stringify([type, name, value, isInheritable])).sort(),
    (await call.etapi.attachments(note.noteId)).map(({ title, mime, blobId }) => [title, mime, blobId].join())
      .sort(),
  ], { concurrency: REQUESTS_AT_ONCE });
  return hashOf(toBytes(JSON.stringify(states)));
}
