// Routes for notes, their content and their past.
import { Buffer } from "node:buffer";
import { afterSave } from "./after_save.ts";
import { createNote, type NoteFields } from "./creation.ts";
import { deleteNote, livingPlaces, undelete } from "./deletion.ts";
import { exportSubtree } from "./export.ts";
import { EtapiError, touch } from "./model.ts";
import { history, saveRevision, saveRevisionIfDue } from "./revisions.ts";
import {
  type Allowed,
  type Call,
  contentResponse,
  find,
  findUnprotected,
  json,
  MODIFY,
  putContent,
  READ_CONTENT,
  type Routes,
  validated,
} from "./route.ts";
import { search } from "./search.ts";
import { attachmentView, noteView, revisionView } from "./views.ts";

const PATCHABLE: Allowed = {
  title: "string",
  type: "string",
  mime: "string",
  dateCreated: "localDate",
  utcDateCreated: "utcDate",
};

const CREATABLE: Allowed = {
  ...PATCHABLE,
  parentNoteId: "note",
  type: "noteType",
  content: "string",
  notePosition: "integer",
  prefix: "string",
  isExpanded: "boolean",
  noteId: "newId",
};

const noteOf = ({ store, id }: Call) => find(store.notes, "Note", id);

function checkImageMime({ store }: Call, { type, mime }: Partial<NoteFields>): void {
  if (store.since("0.102.2") && type === "image" && mime && !/^image\//i.test(mime)) {
    throw new EtapiError(400, "INVALID_MIME_FOR_IMAGE", `MIME type '${mime}' is not allowed for image notes.`);
  }
}

function create(call: Call): Response {
  const { store } = call;
  const fields = validated<Partial<NoteFields>>(call, CREATABLE);
  const { parentNoteId = "undefined", title = "New note" } = fields;
  checkImageMime(call, fields);
  if (store.since("0.107.0") && store.notes.has(fields.noteId ?? "")) {
    throw new EtapiError(409, "NOTE_ALREADY_EXISTS", `Note '${fields.noteId}' already exists.`);
  }
  if (!store.notes.has(parentNoteId)) throw new Error(`Parent note '${parentNoteId}' was not found.`);
  if (/^(_hidden$|_lbRoot$|_lbTpl|_help|_options)/.test(parentNoteId)) {
    throw new Error(`Creating child notes into '${parentNoteId}' is not allowed.`);
  }
  if (fields.content === undefined) throw new Error("Note content must be set");
  if (!fields.type) throw new Error("Note type is a required param");
  const note = createNote(store, { ...fields, parentNoteId, title });
  return json({ note: noteView(store, note), branch: note.parents[0] }, 201);
}

export const NOTE_ROUTES: Routes = {
  "GET notes": ({ store, query }) => ({ results: search(store, query).map((note) => noteView(store, note)) }),
  "POST create-note": create,
  "GET notes/:id": (call) =>
    call.store.deletedNotes.get(call.id)?.isGhost && !call.store.notes.has(call.id)
      ? { noteId: call.id, isProtected: false, parentNoteIds: [], childNoteIds: [], attributes: [] }
      : noteView(call.store, noteOf(call)),
  "PATCH notes/:id": (call) => {
    const { store, id } = call;
    const note = findUnprotected(store.notes, "Note", id, MODIFY);
    const fields = validated(call, PATCHABLE);
    checkImageMime(call, { type: note.type, mime: note.mime, ...fields });
    saveRevisionIfDue(store, note);
    touch(Object.assign(note, fields));
    return noteView(store, note);
  },
  "DELETE notes/:id": ({ store, id }) => {
    if (store.notes.has(id)) deleteNote(store, store.note(id));
  },
  "GET notes/:id/content": ({ store, id }) => contentResponse(findUnprotected(store.notes, "Note", id, READ_CONTENT)),
  "PUT notes/:id/content": (call) => {
    const { store, id, body } = call;
    const note = findUnprotected(store.notes, "Note", id, MODIFY);
    if (body !== undefined) saveRevisionIfDue(store, note);
    putContent(call, note, "noteId");
    afterSave(store, note);
  },
  "GET notes/:id/attachments": (call) =>
    noteOf(call).attachments.toSorted((a, b) => a.position - b.position).map((a) => attachmentView(call.store, a)),
  "POST notes/:id/revision": (call) => {
    const { description } = (call.body ?? {}) as { description?: string };
    saveRevision(call.store, noteOf(call), "etapi", description);
  },
  "GET notes/:id/export": (call) => {
    const note = noteOf(call);
    const format = call.query.get("format") || "html";
    if (!["html", "markdown", "share"].includes(format)) {
      const supported = "'html' (default), 'markdown' or 'share'";
      const message = `Unrecognized export format '${format}', supported values are ${supported}.`;
      throw new EtapiError(400, "UNRECOGNIZED_EXPORT_FORMAT", message);
    }
    const zip = exportSubtree(call.store, note, format === "markdown" ? "markdown" : "html");
    return new Response(zip, { headers: { "content-type": "application/zip" } });
  },
  "POST notes/:id/import": (call) => {
    noteOf(call);
    const isZip = Buffer.isBuffer(call.body) && call.body.toString("latin1", 0, 2) === "PK";
    if (!isZip) call.store.crashes.push(`A body that is not a zip was imported into '${call.id}'.`);
    throw new EtapiError(501, "GENERIC", "The stand-in does not import.");
  },
};

/** The five routes that came with Trilium 0.102. */
export const HISTORY_ROUTES: Routes = {
  "GET notes/history": ({ store, query }) => history(store, query.get("ancestorNoteId") || "root"),
  "GET notes/:id/revisions": (call) => noteOf(call).revisions.toReversed().map((r) => revisionView(call.store, r)),
  "GET revisions/:id": ({ store, id }) => ({
    ...revisionView(store, findUnprotected(store.revisions, "Revision", id, "cannot be read")),
    contentLength: undefined,
  }),
  "GET revisions/:id/content": ({ store, id }) =>
    contentResponse(findUnprotected(store.revisions, "Revision", id, READ_CONTENT)),
  "POST notes/:id/undelete": ({ store, id }) => {
    if (store.notes.has(id)) throw new EtapiError(400, "NOTE_NOT_DELETED", `Note '${id}' is not deleted.`);
    const note = find(store.deletedNotes, "Note", id);
    if (livingPlaces(store, note).length === 0) {
      throw new EtapiError(400, "CANNOT_UNDELETE", `Cannot undelete note '${id}' - no undeleted parent found.`);
    }
    undelete(store, note);
    return { success: true };
  },
};
