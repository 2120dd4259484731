import { Buffer } from "node:buffer";
import { quote, UserError } from "../../lib/errors.ts";
import { BULK_NOTES } from "../../lib/limits.ts";
import { LimitError } from "../../richtext/limits.ts";
import type { Pattern, Replacement } from "../../richtext/mod.ts";
import type { TriliumCall } from "../backend.ts";
import type { Preview } from "../caches.ts";
import { assertJournalHasRoom } from "../changes/apply.ts";
import { openDocument } from "../formats/mod.ts";
import { openPlainText } from "../formats/source.ts";
import { type ScannedNote, scanNotes, type Selection } from "../search/candidates.ts";

// A bulk replacement is previewed first, so that applying it changes exactly the notes and versions that were shown.

export type PreviewedReplacement =
  & Pick<ScannedNote, "noteId" | "title" | "hash">
  & Pick<Replacement, "count" | "samples">;

type Previewed = { found: PreviewedReplacement[]; previewId?: string };

/** The selected notes that a replacement would change, and the id by which this grant can apply it. */
export async function previewReplacement(call: TriliumCall, scope: Selection, pattern: Pattern): Promise<Previewed> {
  // Refuses a bad pattern before any note is read.
  await (await openPlainText("")).replaceText(pattern);
  const found: PreviewedReplacement[] = [];
  let bytes = 0;
  await scanNotes(call, scope, pattern.useRegex ? "anything" : { literal: pattern.find }, async (note) => {
    const { noteId, title, hash, text } = note;
    try {
      const { content, count, samples } = await (await openDocument(note, text)).replaceText(pattern);
      if (content === text) return;
      found.push({ noteId, title, hash, count, samples });
      bytes += Buffer.byteLength(text) + Buffer.byteLength(content);
    } catch (error) {
      if (!(error instanceof LimitError)) throw error;
      call.notices.add(`Note ${noteId} was left out: ${error.message}`);
    }
    if (found.length > BULK_NOTES) {
      throw new UserError(
        `It occurs in more than ${BULK_NOTES} notes, the most that one change takes. Narrow it down with search or ancestorNoteId.`,
      );
    }
  });
  if (found.length === 0) return { found };
  const previewId = `pv${crypto.getRandomValues(new Uint32Array(1))[0]}`;
  const notes = found.map(({ noteId, hash }) => ({ noteId, hash }));
  call.backend.caches.previews.set(`${call.grant.id} ${previewId}`, { pattern: JSON.stringify(pattern), notes, bytes });
  return { found, previewId };
}

/** A preview is applied once. */
export async function takePreview(call: TriliumCall, id: string, pattern: Pattern): Promise<Preview["notes"]> {
  const { backend, grant } = call;
  const { previews } = backend.caches;
  const preview = previews.get(`${grant.id} ${id}`);
  if (preview?.pattern !== JSON.stringify(pattern)) {
    const problem = preview
      ? "was made for another find, replace or useRegex"
      : "is unknown, too old or already applied";
    throw new UserError(`Preview ${quote(id)} ${problem}. Call again without previewId for a new one.`);
  }
  previews.delete(`${grant.id} ${id}`);
  await assertJournalHasRoom(call, preview.bytes);
  return preview.notes;
}
