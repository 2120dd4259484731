import type { FetchedImage } from "../../clipper/client.ts";
import { quote, UserError } from "../../lib/errors.ts";
import { toBytes, toText } from "../../lib/text.ts";
import { isText } from "../api/mime.ts";
import { hasHistory } from "../api/etapi.ts";
import type { Branch, Bytes, NewNote, Note } from "../api/types.ts";
import { assertMayChange, checkName } from "../access/attribute_rules.ts";
import { present } from "../access/hidden.ts";
import { notesById } from "../access/lookup.ts";
import { attributesUnder, parentFor } from "../access/placement.ts";
import { assertNotScript } from "../access/scripts.ts";
import { isConcealed } from "../access/visibility.ts";
import type { Session } from "../session.ts";
import { assertValidContent } from "./write_content.ts";
import { recordArrival } from "./delete.ts";
import { screenHtml } from "../access/html.ts";
import { losslessMime, uploadImages, withUploads } from "./uploads.ts";

export interface NoteToCreate extends Omit<NewNote, "content"> {
  content: string | Bytes;
  labels?: { name: string; value: string }[];
  /** Images of a text note that have been fetched already, by `src`. */
  images?: Map<string, FetchedImage>;
}

const DEFAULT_MIMES: Record<string, string> = {
  text: "text/html",
  code: "text/plain",
  file: "application/octet-stream",
};

/** Trilium would overwrite a note that has the id, living or deleted, and say nothing. */
async function assertIdFree(session: Session, noteId: string): Promise<void> {
  if (!/^[A-Za-z0-9]\w{3,127}$/.test(noteId) || noteId.toLowerCase() === "history" || noteId === "none") {
    throw new UserError(
      `${quote(noteId)} cannot be a note's id: use 4 to 128 letters, digits or _, not starting with _.`,
    );
  }
  const wasDeleted = async (): Promise<boolean> =>
    hasHistory(await session.etapi.appInfo()) &&
    (await session.etapi.history(noteId)).length > 0;
  if (await session.lookup(noteId) || session.connection.recent.deleted.has(noteId) || await wasDeleted()) {
    throw new UserError(`The id ${noteId} is not free, and creating never overwrites. Leave noteId out.`);
  }
}

/** Creates the note whole or not at all. */
export function createNote(session: Session, wanted: NoteToCreate): Promise<{ note: Note; branch: Branch }> {
  const { noteId } = wanted;
  if (noteId === undefined) return create(session, wanted);
  return session.exclusively(noteId, async () => {
    await assertIdFree(session, noteId);
    return await create(session, wanted);
  });
}

async function create(session: Session, wanted: NoteToCreate): Promise<{ note: Note; branch: Branch }> {
  const { content, labels = [], images, ...fields } = wanted;
  const { type } = fields;
  const parent = await parentFor(session, fields.parentNoteId);
  const bytes = typeof content === "string" ? toBytes(content) : content;
  const mime = type === "file" && fields.mime ? losslessMime(session, fields.mime, bytes) : fields.mime;
  const kind = { type, mime: mime ?? DEFAULT_MIMES[type] ?? "" };
  if (type === "image" && !kind.mime.startsWith("image/")) {
    throw new UserError("An image note needs a mime such as image/png.");
  }
  const attributes = await attributesUnder(session, parent, true);
  if (isConcealed({ ...parent, attributes })) {
    throw new UserError(`Notes cannot be created under ${parent.noteId} through this server.`);
  }
  await assertNotScript(session, { ...kind, attributes, parentNoteIds: [parent.noteId] });
  await assertValidContent(session, kind, bytes);
  for (const label of labels) {
    checkName(label.name);
    await assertMayChange(session, parent, { type: "label", ...label }, true);
  }
  const screened = type === "text" ? await screenHtml(session, toText(bytes), "", { images }) : undefined;

  // The text goes in at once: into an empty note, a template that the parent names would copy its own.
  const first = screened?.render(new Map()) ??
    (isText(kind) && type !== "file" && type !== "image" ? toText(bytes) : undefined);
  const { operation } = session.call;
  const [touched, steps] = [operation.touched, operation.steps.length];
  const { note: { noteId }, branch } = await session.etapi.createNote({
    ...fields,
    mime,
    parentNoteId: parent.noteId,
    content: first ?? "",
  });
  try {
    for (const label of labels) {
      await session.etapi.postAttribute({ noteId, type: "label", isInheritable: false, ...label });
    }
    await withUploads(session, noteId, async (upload) => {
      const html = screened?.render(await uploadImages(screened.uploads, upload));
      // Only a PUT carries bytes, and only a PUT makes Trilium turn links into backlinks.
      const needsPut = html === undefined
        ? first === undefined || type === "relationMap"
        : /href=|src=|data-note-id=/.test(html);
      if (needsPut) await session.etapi.putContent(noteId, html === undefined ? bytes : toBytes(html));
    });
  } catch (error) {
    // If Trilium cannot be reached for this either, the first error says why.
    await session.harmlessly(() => session.etapi.deleteNote(noteId), touched).catch(() => {});
    throw error;
  } finally {
    // Undoing the creation covers the uploads.
    operation.steps.length = steps;
  }
  const note = await session.etapi.note(noteId);
  await recordArrival(session, note);
  return { note: await present(session, note), branch };
}

/** Fails as `createNote` would for this parent, or without one for the writable root. */
export async function assertCanCreateUnder(session: Session, parentNoteId?: string): Promise<void> {
  await parentFor(session, parentNoteId ?? session.connection.writeRoot);
}

/** The id of the writable root's child of this title. One that has to be made stays, since other calls come to use it. */
export function findOrCreateChild(session: Session, title: string): Promise<string> {
  return session.exclusively(`/child/${title}`, async () => {
    const parent = await parentFor(session, session.connection.writeRoot);
    const children = await notesById(session, parent.childNoteIds);
    const found = children.find((child) =>
      !isConcealed(child) && child.title.trim().toLowerCase() === title.toLowerCase()
    );
    if (found) return found.noteId;
    const { operation } = session.call;
    const steps = operation.steps.length;
    const { note } = await create(session, { parentNoteId: parent.noteId, title, type: "text", content: "" });
    operation.steps.length = steps;
    return note.noteId;
  });
}
