export interface Attribute {
  attributeId: string;
  /** The owner, which for an inherited attribute is not the note that shows it. */
  noteId: string;
  type: "label" | "relation";
  name: string;
  value: string;
  position: number;
  isInheritable: boolean;
  utcDateModified: string;
}

export interface Note {
  noteId: string;
  isProtected: boolean;
  title: string;
  /** An open set: releases add types. */
  type: string;
  mime: string;
  blobId: string;
  dateCreated: string;
  dateModified: string;
  utcDateCreated: string;
  utcDateModified: string;
  parentNoteIds: string[];
  /** In display order. */
  childNoteIds: string[];
  parentBranchIds: string[];
  childBranchIds: string[];
  /** Owned first, then inherited, then those of templates. */
  attributes: Attribute[];
}

export interface Placement {
  prefix?: string | null;
  notePosition?: number;
  isExpanded?: boolean;
}

export interface Branch extends Required<Placement> {
  branchId: string;
  noteId: string;
  parentNoteId: string;
  utcDateModified: string;
}

export interface AttachmentFields {
  role: string;
  mime: string;
  title: string;
  position?: number;
}

export type AttachmentPatch = Partial<AttachmentFields>;

/** A file to attach. */
export type NewAttachment = AttachmentFields & { bytes: Bytes };

export interface Attachment extends AttachmentFields {
  attachmentId: string;
  ownerId: string;
  blobId: string;
  utcDateModified: string;
  utcDateScheduledForErasureSince?: string | null;
  contentLength?: number;
}

export interface Revision {
  revisionId: string;
  noteId: string;
  type: string;
  mime: string;
  isProtected: boolean;
  title: string;
  blobId: string;
  dateCreated: string;
  utcDateCreated: string;
  dateLastEdited: string;
  contentLength: number;
  description?: string;
}

/** A creation, revision or deletion. The flags come straight from SQL, as 0 or 1. */
export interface HistoryRow {
  noteId: string;
  title: string;
  current_title: string;
  current_isDeleted: number | boolean;
  current_isProtected: number | boolean;
  utcDate: string;
  date: string;
  canBeUndeleted?: boolean;
}

export type NoteFields = Partial<Pick<Note, "title" | "type" | "mime" | "dateCreated" | "utcDateCreated">>;

export interface NewNote extends NoteFields, Placement {
  parentNoteId: string;
  title: string;
  type: string;
  content: string;
  noteId?: string;
}

export type NewAttribute =
  & Pick<Attribute, "noteId" | "type" | "name" | "value" | "isInheritable">
  & Partial<Pick<Attribute, "attributeId" | "position">>;

export interface SearchRequest {
  search: string;
  fastSearch?: boolean;
  includeArchivedNotes?: boolean;
  ancestorNoteId?: string;
  ancestorDepth?: string;
  orderBy?: string;
  orderDirection?: "desc";
  limit?: number;
}

export type Bytes = Uint8Array<ArrayBuffer>;

/** What is to replace all the content of a note or attachment, if that still has `expectedHash`. */
export type NewContent = { bytes: Bytes; expectedHash?: string };

export type Period = "days" | "weeks" | "months" | "years";

/** What decides how content is read. An attachment has no `type`. */
export interface ContentKind {
  type?: string;
  mime: string;
}

export type NoteKind = Pick<Note, "type" | "mime">;

/** A note or an attachment, as far as its content goes. */
export type Stored = ContentKind & { blobId: string };
