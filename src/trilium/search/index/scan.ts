import * as access from "../../access/mod.ts";
import { labelOf } from "../../api/attributes.ts";
import type { Note } from "../../api/types.ts";
import type { TriliumCall } from "../../backend.ts";
import type { Feed } from "./feed.ts";
import { SMALL_SUBTREE } from "./listing.ts";
import type { NoteText } from "./note_text.ts";

/**
 * The visible, unarchived notes of a large subtree whose text passes `mayHold`, or is not known. Returns undefined where the
 * index is not ready, or where listing the subtree is as cheap. The last sweep may be `maxAgeMs` old.
 */
export async function scanIndex(
  call: TriliumCall,
  feed: Feed,
  { ancestorNoteId = "root", maxAgeMs }: { ancestorNoteId?: string; maxAgeMs?: number },
  mayHold: (text: NoteText) => boolean,
): Promise<Note[] | undefined> {
  const { mirror, listing } = feed;
  try {
    const { noteId: top } = await access.visibleNote(call, ancestorNoteId);
    if (!await feed.isComplete() || mirror.depthsBelow(top).size <= SMALL_SUBTREE) return undefined;
    if (!await feed.sweepIfOlder(maxAgeMs)) return undefined;
    await listing.catchUp(call, top);
    const likely = new Set([...mirror.depthsBelow(top).keys()].filter((id) => {
      const entry = mirror.get(id);
      const text = entry && mirror.textOf(entry);
      return entry?.concealed === false && (!text || mayHold(text));
    }));
    const notes = await listing.recheck(call, [...mirror.withAncestors([...likely])]);
    const below = mirror.depthsBelow(top);
    return feed.closed
      ? undefined
      : notes.filter((note) =>
        likely.has(note.noteId) && below.has(note.noteId) && !access.isConcealed(note) && !labelOf(note, "archived")
      );
  } catch (error) {
    if (feed.failed(error)) return undefined;
    throw error;
  }
}
