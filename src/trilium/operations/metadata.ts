import { UserError } from "../../lib/errors.ts";
import { EDIT_BYTES } from "../../lib/limits.ts";
import { toText } from "../../lib/text.ts";
import * as access from "../access/mod.ts";
import { isText } from "../api/content.ts";
import type { Note, NoteFields } from "../api/types.ts";
import { type TriliumCall, withLock } from "../backend.ts";
import { applyChange } from "../changes/apply.ts";
import { formatOf } from "../formats/mod.ts";
import { isBeingEdited, markOwnSave } from "./quiet.ts";
import { saveRevision } from "./store.ts";
import { hasWithheldParts, storedContent } from "./stored_content.ts";
import { assertValidContent } from "./write_content.ts";

/** Under a new type or mime the same bytes mean something else, so they are checked as if newly written. */
async function assertContentFits(
  call: TriliumCall,
  note: Note,
  next: Note,
  options: access.ReferenceOptions,
): Promise<void> {
  access.assertNotPage(call, next);
  if (!formatOf(next).withheld && await hasWithheldParts(call, note)) {
    throw new UserError(`Note ${note.noteId} stays a chat, since its tool calls and thoughts can quote hidden notes.`);
  }
  if (!isText(next) && !/svg/i.test(next.mime)) return;
  const bytes = await storedContent(call, note, EDIT_BYTES);
  await assertValidContent(call, next, bytes, options);
  if (!formatOf(next).isHtml || formatOf(note).isHtml) return;
  const html = toText(bytes);
  if ((await access.screenHtml(call, html, { ...options, images: new Map() })).render(new Map()) !== html) {
    throw new UserError("As a text note, its images would be fetched by Trilium. Remove the <img> tags first.");
  }
}

/** Changes the fields that are given and differ. A note that is `restoring` its type may refer to attachments that are gone. */
export function updateNote(
  call: TriliumCall,
  noteId: string,
  wanted: NoteFields,
  { restoring = false } = {},
): Promise<Note> {
  return withLock(call, access.resolveId(call, noteId), async () => {
    const note = await access.writableNote(call, noteId);
    const given = Object.keys(wanted) as (keyof NoteFields)[];
    const keys = given.filter((key) => (wanted[key] ?? note[key]) !== note[key]);
    if (keys.length === 0) return await access.shownNote(call, note);
    const only = (source: NoteFields): NoteFields => Object.fromEntries(keys.map((key) => [key, source[key]]));
    if (note.noteId === "root" && keys.includes("utcDateCreated")) {
      throw new UserError("The root's creation date tells this notebook from others, so it stays.");
    }
    const next = { ...note, ...only(wanted) };
    await access.assertNotScript(call, note);
    await access.assertNotShared(call, note);
    if (keys.includes("type") || keys.includes("mime")) {
      await access.assertNotScript(call, next);
      await assertContentFits(call, note, next, restoring ? { trustedAttachmentIds: new Set() } : {});
      // An editor for the new type may overwrite content that it cannot read.
      await saveRevision(call, note);
    }
    const change = { kind: "metadata", noteId: note.noteId, before: only(note), after: only(wanted) } as const;
    const learnt = (stored: Note): { after: NoteFields } => ({ after: only(stored) });
    const wasQuiet = !isBeingEdited(call, note);
    const updated = await applyChange(call, change, (writer) => writer.patchNote(note.noteId, only(wanted)), learnt);
    // Our new date must not cover up a person's save just before it.
    if (wasQuiet) markOwnSave(call, updated);
    return await access.shownNote(call, updated);
  });
}
