import { clientOf } from "../../journal/call.ts";
import { BackendError, UnconfirmedError, UserError } from "../../lib/errors.ts";
import * as access from "../access/mod.ts";
import { isLabelOn } from "../api/attributes.ts";
import { hashOf, isSameOnceSaved, isText } from "../api/content.ts";
import type { Bytes, Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { amendChange, applyChange, sendUnrecorded } from "../changes/apply.ts";
import type { TriliumChange } from "../changes/types.ts";
import { markOwnSave, SAVED_OVER } from "./quiet.ts";
import { storedContent } from "./stored_content.ts";

// The last steps of a write of content: the journal, a revision, one more comparison, the PUT, and what became of it.

/** Names the operation in Trilium's list of revisions. */
export function revisionDescription(call: TriliumCall): string {
  const { id, purpose } = call.operation;
  return `trilium-mcp ${id}: ${purpose.tool} by ${clientOf(call)}`;
}

export async function saveRevision(call: TriliumCall, note: Note): Promise<void> {
  if (isLabelOn(note, "disableVersioning")) {
    call.notices.add("No revision was saved: the note has #disableVersioning.");
    return;
  }
  await sendUnrecorded(call, (writer) => writer.postRevision(note.noteId, revisionDescription(call))).catch((error) => {
    // Whatever became of the revision, the write that it was for has not been sent.
    throw error instanceof UnconfirmedError ? new BackendError(error.message) : error;
  });
}

/** Replaces the content unless it has changed since `note` was fetched. Returns the hash of our version. */
export async function store(
  call: TriliumCall,
  note: Note,
  { before, after, keptIds }: { before: Bytes; after: Bytes; keptIds?: string[] },
  withRevision: boolean,
): Promise<string> {
  const { noteId, type, mime, blobId } = note;
  const versions = { before, beforeHash: blobId, after: isText(note) ? after : undefined, afterHash: hashOf(after) };
  const change: TriliumChange<"content"> = { kind: "content", noteId, type, mime, ...versions, keptIds };
  await applyChange(call, change, async (writer) => {
    if (withRevision) await saveRevision(call, note);
    // ETAPI has no conditional write: this check, right before the PUT, is as close as a client can get.
    const check = async (): Promise<void> => {
      const current = await call.etapi.note(noteId);
      if (current.blobId !== blobId || current.type !== type) throw access.changedSince(`Note ${noteId}`);
    };
    await writer.putContent(noteId, after, { blobId, check });
  });
  await learnOutcome(call, change, after).catch((error) => {
    // The write is made, and Trilium nearly always stores what it is sent.
    if (!(error instanceof UserError)) throw error;
  });
  return change.afterHash;
}

/** Trilium respells some links in what it is sent. Any other difference is someone else's save, and never taken for ours. */
async function learnOutcome(call: TriliumCall, change: TriliumChange<"content">, sent: Bytes): Promise<void> {
  const note = await call.etapi.note(change.noteId);
  if (note.blobId !== change.afterHash) {
    const stored = await storedContent(call, note);
    if (!isSameOnceSaved(stored, sent)) {
      call.notices.add(SAVED_OVER);
      return;
    }
    amendChange(call, change, { after: change.after && stored, afterHash: note.blobId });
  }
  markOwnSave(call, note);
}
