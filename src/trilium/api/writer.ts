import { encodeSegment } from "../../lib/http.ts";
import { Etapi } from "./etapi.ts";
import { route } from "./ids.ts";
import type * as T from "./types.ts";

/** ETAPI's routes that change something. Operations get one only from changes/apply.ts, for one recorded change. */
export class EtapiWriter extends Etapi {
  createNote(note: T.NewNote): Promise<{ note: T.Note; branch: T.Branch }> {
    return this.change("POST", "create-note", note);
  }

  patchNote(noteId: string, fields: T.NoteFields): Promise<T.Note> {
    return this.change("PATCH", route`notes/${noteId}`, fields);
  }

  putContent(noteId: string, bytes: T.Bytes): Promise<void> {
    return this.command("PUT", route`notes/${noteId}/content`, bytes);
  }

  deleteNote(noteId: string): Promise<void> {
    return this.command("DELETE", route`notes/${noteId}`);
  }

  /** For a pair that exists, this resets every field that is left out. */
  postBranch(noteId: string, parentNoteId: string, placement: T.Placement): Promise<T.Branch> {
    return this.change("POST", "branches", { noteId, parentNoteId, ...placementBody(placement) });
  }

  patchBranch(branchId: string, placement: T.Placement): Promise<T.Branch> {
    return this.change("PATCH", route`branches/${branchId}`, placementBody(placement));
  }

  deleteBranch(branchId: string): Promise<void> {
    return this.command("DELETE", route`branches/${branchId}`);
  }

  refreshOrder(parentNoteId: string): Promise<void> {
    return this.command("POST", route`refresh-note-ordering/${parentNoteId}`);
  }

  /** With the id of an existing attribute, this takes that attribute over. */
  postAttribute(
    { attributeId, noteId, type, name, value, isInheritable, position }: T.NewAttribute,
  ): Promise<T.Attribute> {
    return this.change("POST", "attributes", { attributeId, noteId, type, name, value, isInheritable, position });
  }

  patchLabel(attributeId: string, fields: { value: string; position?: number }): Promise<T.Attribute> {
    return this.change("PATCH", route`attributes/${attributeId}`, fields);
  }

  deleteAttribute(attributeId: string): Promise<void> {
    return this.command("DELETE", route`attributes/${attributeId}`);
  }

  postAttachment(ownerId: string, { role, mime, title, position }: T.AttachmentFields): Promise<T.Attachment> {
    return this.change("POST", "attachments", { ownerId, role, mime, title, position, content: "" });
  }

  patchAttachment(attachmentId: string, fields: Partial<T.AttachmentFields>): Promise<T.Attachment> {
    return this.change("PATCH", route`attachments/${attachmentId}`, fields);
  }

  putAttachmentContent(attachmentId: string, bytes: T.Bytes): Promise<void> {
    return this.command("PUT", route`attachments/${attachmentId}/content`, bytes);
  }

  deleteAttachment(attachmentId: string): Promise<void> {
    return this.command("DELETE", route`attachments/${attachmentId}`);
  }

  /** Creates the note, and those above it, where they are missing. */
  openCalendarNote(period: T.Period, date: string): Promise<T.Note> {
    return this.change("GET", `calendar/${period}/${encodeSegment(date)}`);
  }

  backup(name: string): Promise<void> {
    return this.command("PUT", `backup/${encodeSegment(name)}`);
  }

  postRevision(noteId: string): Promise<void> {
    return this.command("POST", route`notes/${noteId}/revision`);
  }

  async undelete(noteId: string): Promise<void> {
    await this.needsHistory("Undeleting", this.change("POST", route`notes/${noteId}/undelete`));
  }
}

function placementBody({ prefix, notePosition, isExpanded }: T.Placement): T.Placement {
  return { prefix: prefix === null ? "" : prefix, notePosition, isExpanded };
}
