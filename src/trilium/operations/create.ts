import { quote, UserError } from "../../lib/errors.ts";
import { MB } from "../../lib/limits.ts";
import { toBytes, toText } from "../../lib/text.ts";
import * as access from "../access/mod.ts";
import { checkName } from "../api/attributes.ts";
import { isText, newNoteId } from "../api/content.ts";
import { hasHistory } from "../api/etapi.ts";
import type { Attachment, Branch, Bytes, NewNote, Note } from "../api/types.ts";
import { type TriliumCall, withLock } from "../backend.ts";
import { rootKey } from "../caches.ts";
import { amendChange, applyChange, recordChange, sendUnrecorded, withRollback } from "../changes/apply.ts";
import type { TriliumChange } from "../changes/types.ts";
import { formatOf } from "../formats/mod.ts";
import type { AttributePattern } from "./attributes.ts";
import { noticeSorting } from "./branches.ts";
import { copyAttachments, referToCopies } from "./copies.ts";
import { firstContent } from "./drawn_notes.ts";
import { fingerprintOf } from "./fingerprint.ts";
import { addFirstAttributes, planFirstAttributes } from "./first_attributes.ts";
import { markOwnSave } from "./quiet.ts";
import { losslessMime, uploadImages } from "./uploads.ts";
import { assertValidContent } from "./write_content.ts";

export interface NoteToCreate extends Omit<NewNote, "content"> {
  content: string | Bytes;
  labels?: { name: string; value: string }[];
  /** Set as by `setAttributes`, so that they fit the new note's fields. */
  attributes?: AttributePattern[];
  /** Images of a text note that have been fetched already. */
  images?: access.Images;
  /** For content that is cut from another note: all that note's content, and the attachments that go along. */
  moved?: string;
  copies?: Attachment[];
}

/** Trilium would overwrite a note that has the id, living or deleted, and say nothing. */
async function assertIdFree(call: TriliumCall, noteId: string): Promise<void> {
  if (!/^[A-Za-z0-9]\w{3,127}$/.test(noteId) || noteId.toLowerCase() === "history" || noteId === "none") {
    throw new UserError(
      `${quote(noteId)} cannot be a note's id: use 4 to 128 letters, digits or _, not starting with _.`,
    );
  }
  const wasDeleted = async (): Promise<boolean> =>
    call.backend.caches.deletedTitles.has(rootKey(call.grant, noteId)) ||
    (hasHistory(await call.etapi.appInfo()) && (await call.etapi.history(noteId)).length > 0);
  if (await call.notes.get(noteId) || await wasDeleted()) {
    throw new UserError(`The id ${noteId} is not free, and creating never overwrites. Leave noteId out.`);
  }
}

/** Creates the note whole or not at all. */
export function createNote(call: TriliumCall, wanted: NoteToCreate): Promise<{ note: Note; branch: Branch }> {
  const { noteId } = wanted;
  if (noteId === undefined) return create(call, wanted);
  return withLock(call, noteId, async () => {
    await assertIdFree(call, noteId);
    return await create(call, wanted);
  });
}

async function create(call: TriliumCall, wanted: NoteToCreate): Promise<{ note: Note; branch: Branch }> {
  const { content, labels = [], attributes = [], images, moved, copies = [], ...fields } = wanted;
  const { type } = fields;
  const parent = await access.parentFor(call, fields.parentNoteId);
  const given = typeof content === "string" ? toBytes(content) : content;
  const bytes = await firstContent(call, { ...fields, mime: "" }, given);
  const mime = type === "file" && fields.mime ? losslessMime(call, fields.mime, bytes) : fields.mime;
  const format = formatOf({ type, mime: mime ?? "" });
  const kind = { type, mime: mime ?? format.defaultMime ?? "" };
  if (type === "image" && !kind.mime.startsWith("image/")) {
    throw new UserError("An image note needs a mime such as image/png.");
  }
  noticeSorting(call, parent, fields);
  await access.assertMayCreate(call, kind, parent);
  await assertValidContent(call, kind, bytes, { moved });
  for (const label of labels) {
    checkName(label.name);
    await access.assertMayChange(call, parent, { type: "label", ...label }, true);
  }
  const screened = format.isHtml ? await access.screenHtml(call, toText(bytes), { images, moved }) : undefined;

  // The text goes in at once: into an empty note, a template that the parent names would copy its own.
  const isSentAsJson = isText(kind) && !format.isFile;
  const text = screened?.render(new Map()) ?? (isSentAsJson ? toText(bytes) : "");
  const noteId = fields.noteId ?? newNoteId();
  const displacing = await planFirstAttributes(call, { ...kind, noteId, parent }, attributes);
  const creation: TriliumChange<"creation"> = {
    kind: "creation",
    noteId,
    parentNoteId: parent.noteId,
    title: fields.title,
    ...kind,
    text: text && text.length < MB ? toBytes(text) : undefined,
  };
  const branch = await withRollback(call, async () => {
    const newNote = { ...fields, noteId, mime, parentNoteId: parent.noteId, content: text };
    for (const write of displacing) await write();
    const { note, branch } = await applyChange(call, creation, (writer) => writer.createNote(newNote));
    const start = call.operation.records.length;
    for (const label of labels) {
      const attribute = { noteId, type: "label", isInheritable: false, ...label } as const;
      await sendUnrecorded(call, (writer) => writer.postAttribute(attribute));
    }
    const html = screened?.render(await uploadImages(call, noteId, screened.uploads)) ?? text;
    const final = referToCopies(html, await copyAttachments(call, copies, noteId));
    // Only a PUT carries bytes, and only a PUT makes Trilium turn links into backlinks.
    if (!isSentAsJson || final !== text || format.hasLinks?.(final)) {
      await sendUnrecorded(call, (writer) => writer.putContent(noteId, isSentAsJson ? toBytes(final) : bytes));
    }
    await addFirstAttributes(call, note, attributes);
    if (attributes.some(access.isExclusion)) {
      markOwnSave(call, note);
      amendChange(call, creation, { irreversible: "The note is now hidden, so only its owner can delete it." });
    }
    // Undoing the creation covers the uploads and attributes.
    call.operation.discardFrom(start);
    return branch;
  });
  if (bytes.length > 0 && isText(kind) && format.description) {
    call.notices.add(`Trilium will not show the content: the note is ${format.description}.`);
  }
  const note = await call.etapi.note(noteId);
  markOwnSave(call, note);
  amendChange(call, creation, { fingerprint: await fingerprintOf(call, note, new Map([[noteId, text]])) });
  return { note: await access.shownNote(call, note), branch };
}

/** Fails as `createNote` would for this parent, or without one for the writable root. */
export async function assertCanCreateUnder(call: TriliumCall, parentNoteId?: string): Promise<void> {
  await access.parentFor(call, parentNoteId ?? call.grant.trilium.writeRoot);
}

/** The id of the writable root's child of this title. One that has to be made stays, since other calls come to use it. */
export function findOrCreateChild(call: TriliumCall, title: string): Promise<string> {
  return withLock(call, `/child/${title}`, async () => {
    const parent = await access.parentFor(call, call.grant.trilium.writeRoot);
    const children = await access.notesById(call, parent.childNoteIds);
    const found = children.find((child) =>
      !access.isConcealed(child) && child.title.trim().toLowerCase() === title.toLowerCase()
    );
    if (found) return found.noteId;
    const start = call.operation.records.length;
    const { note } = await create(call, { parentNoteId: parent.noteId, title, type: "text", content: "" });
    call.operation.discardFrom(start);
    const irreversible = `The new note ${quote(title)} stays.`;
    recordChange(call, { kind: "permanent", noteId: note.noteId, what: "created", irreversible });
    return note.noteId;
  });
}
