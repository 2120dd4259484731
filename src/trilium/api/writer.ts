import { encodeSegment } from "../../lib/http.ts";
import { needsHistory } from "./etapi.ts";
import { route } from "./ids.ts";
import type { Transport } from "./transport.ts";
import type * as T from "./types.ts";

export type EtapiWriter = ReturnType<typeof etapiWriter>;

/** ETAPI's routes that change something. Operations get them only from changes/apply.ts. */
export function etapiWriter(http: Transport) {
  return {
    createNote: (note: T.NewNote) => http.change<{ note: T.Note; branch: T.Branch }>("POST", "create-note", note),
    patchNote: (id: string, fields: T.NoteFields) => http.change<T.Note>("PATCH", route`notes/${id}`, fields),
    putContent: (id: string, bytes: T.Bytes) => http.command("PUT", route`notes/${id}/content`, bytes),
    deleteNote: (id: string) => http.command("DELETE", route`notes/${id}`),
    undelete: (id: string) => needsHistory(http, "Undeleting", http.change("POST", route`notes/${id}/undelete`)),
    postRevision: (noteId: string) => http.command("POST", route`notes/${noteId}/revision`),

    /** For a pair that exists, this resets every field that is left out. */
    postBranch: (noteId: string, parentNoteId: string, placement: T.Placement) =>
      http.change<T.Branch>("POST", "branches", { noteId, parentNoteId, ...placementBody(placement) }),
    patchBranch: (id: string, placement: T.Placement) =>
      http.change<T.Branch>("PATCH", route`branches/${id}`, placementBody(placement)),
    deleteBranch: (id: string) => http.command("DELETE", route`branches/${id}`),
    refreshOrder: (parentNoteId: string) => http.command("POST", route`refresh-note-ordering/${parentNoteId}`),

    /** With the id of an existing attribute, this takes that attribute over. */
    postAttribute: (attribute: T.NewAttribute) => http.change<T.Attribute>("POST", "attributes", attribute),
    patchLabel: (id: string, fields: { value: string }) =>
      http.change<T.Attribute>("PATCH", route`attributes/${id}`, fields),
    deleteAttribute: (id: string) => http.command("DELETE", route`attributes/${id}`),

    postAttachment: (ownerId: string, { role, mime, title, position }: T.AttachmentFields) =>
      http.change<T.Attachment>("POST", "attachments", { ownerId, role, mime, title, position, content: "" }),
    patchAttachment: (id: string, fields: T.AttachmentPatch) =>
      http.change<T.Attachment>("PATCH", route`attachments/${id}`, fields),
    putAttachmentContent: (id: string, bytes: T.Bytes) => http.command("PUT", route`attachments/${id}/content`, bytes),
    deleteAttachment: (id: string) => http.command("DELETE", route`attachments/${id}`),

    /** Creates the note, and those above it, where they are missing. */
    openCalendarNote: (period: T.Period, date: string) =>
      http.change<T.Note>("GET", `calendar/${period}/${encodeSegment(date)}`),
    backup: (name: string) => http.command("PUT", `backup/${encodeSegment(name)}`),
  };
}

function placementBody({ prefix, notePosition, isExpanded }: T.Placement): T.Placement {
  return { prefix: prefix === null ? "" : prefix, notePosition, isExpanded };
}
