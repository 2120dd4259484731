import { UserError } from "../../lib/errors.ts";
import { BULK_NOTES } from "../../lib/limits.ts";
import { toText } from "../../lib/text.ts";
import { loadRichtext } from "../../richtext/lazy.ts";
import * as access from "../access/mod.ts";
import { TREE, type TriliumCall, withLock } from "../backend.ts";
import { withRollback } from "../changes/apply.ts";
import { placesIn, repointPlaces } from "../formats/anchors.ts";
import { formatOf } from "../formats/mod.ts";
import { isMarkdownNote } from "../formats/note_links.ts";
import { assertCopyable } from "./copies.ts";
import { createNote } from "./create.ts";
import { readNote } from "./read_content.ts";
import { referrersOf } from "./referrers.ts";
import { storedContent } from "./stored_content.ts";
import { writeContent } from "./write_content.ts";

type SplitRequest = { sections?: string[]; dryRun?: boolean };
/** A dry run gives no ids. */
export type NewChild = { title: string; noteId?: string };

/** Moves sections into new children of the note, and leaves a link in the place of each. */
export function splitNote(call: TriliumCall, noteId: string, request: SplitRequest): Promise<NewChild[]> {
  // The tree is locked first, as everywhere, because a rollback deletes notes.
  return withLock(call, TREE, () => withLock(call, access.resolveId(call, noteId), () => split(call, noteId, request)));
}

/** The notes that link to one of these places in the note. Those that may not be changed are named in a notice instead. */
async function placeReferrers(call: TriliumCall, noteId: string, places: string[]): Promise<string[]> {
  if (places.length === 0) return [];
  const trial = { from: noteId, homes: new Map(places.map((place) => [place, "elsewhere"])) };
  const ids: string[] = [];
  for (const { note, hasLink } of await referrersOf(call, new Set([noteId]))) {
    const text = hasLink ? (await readNote(call, note.noteId)).content.text ?? "" : "";
    if (repointPlaces(text, trial) === text) continue;
    const obstacle = await access.obstacleTo(call, note, async () => {
      await access.assertNotScript(call, note);
      await access.assertNotShared(call, note);
    });
    if (!obstacle) ids.push(note.noteId);
    else call.notices.add(`Note ${note.noteId} cannot be changed, so its links into these sections still lead here.`);
  }
  return ids;
}

async function split(call: TriliumCall, id: string, { sections, dryRun }: SplitRequest): Promise<NewChild[]> {
  const note = await access.splittableNote(call, id);
  const { noteId, type, mime } = note;
  const { isHtml, references } = formatOf(note);
  if (!isHtml && !isMarkdownNote(note)) {
    throw new UserError(`Note ${noteId} is of type ${type}. Only text and Markdown notes have sections.`);
  }
  const text = toText(await storedContent(call, note));
  const { pieces, rest } = (await loadRichtext())
    .cutSections({ kind: isHtml ? "html" : "markdown", content: text }, sections);
  if (pieces.length > BULK_NOTES) {
    throw new UserError(
      `That makes ${pieces.length} notes, and one change takes ${BULK_NOTES} at most. Name sections.`,
    );
  }
  const attachments = await call.etapi.attachments(noteId);
  const children = pieces.map((piece) => {
    const ids = references!.idsIn(piece.content);
    return { ...piece, copies: attachments.filter(({ attachmentId }) => ids.has(attachmentId)) };
  });
  assertCopyable(children.flatMap(({ copies }) => copies));
  const places = pieces.map(({ content }) => placesIn(content));
  const referrerIds = await placeReferrers(call, noteId, places.flat());
  if (pieces.length + referrerIds.length > BULK_NOTES) {
    throw new UserError(`With the notes that link into it, that would change over ${BULK_NOTES} notes. Name sections.`);
  }
  if (dryRun) return pieces.map(({ title }) => ({ title }));

  call.operation.isIndivisible = true;
  return await withRollback(call, async () => {
    const made: Required<NewChild>[] = [];
    for (const child of children) {
      const created = await createNote(call, { ...child, parentNoteId: noteId, type, mime, moved: text });
      made.push({ title: child.title, noteId: created.note.noteId });
      call.progress(made.length, children.length + 1);
    }
    const homes = new Map(placesIn(text).map((place) => [place, noteId]));
    places.forEach((names, at) => names.forEach((name) => homes.set(name, made[at]!.noteId)));
    const moved = { from: noteId, homes };
    for (const [at, { noteId: childId }] of made.entries()) {
      const rewrite = (stored: string): string => repointPlaces(stored, moved, childId);
      if (rewrite(pieces[at]!.content) !== pieces[at]!.content) {
        await writeContent(call, childId, { rewrite, revision: false });
      }
    }
    for (const id of referrerIds) await writeContent(call, id, { rewrite: (stored) => repointPlaces(stored, moved) });
    const content = repointPlaces(rest(made.map((child) => child.noteId)), moved, noteId);
    const movedAttachmentIds = new Set(children.flatMap(({ copies }) => copies.map((each) => each.attachmentId)));
    await writeContent(call, noteId, { rewrite: () => content, expectedHash: note.blobId, movedAttachmentIds });
    return made;
  });
}
