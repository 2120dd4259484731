import type { Change } from "../../journal/change.ts";
import type { Attachment, Attribute, Branch, Bytes, Note, NoteFields, Placement } from "../api/types.ts";

/** A note's place under a parent, whether or not that branch exists yet. */
export type Place = Pick<Branch, "noteId" | "parentNoteId"> & Placement;

export type AttributeState = Omit<Attribute, "utcDateModified" | "position"> & { position?: number };

/** `after` is kept for text, so that an undo can tell the change from later edits. For other content its hash is enough. */
export interface ContentVersions {
  before: Bytes;
  after?: Bytes;
  afterHash: string;
}

/** What a template is about to copy into a note. */
export interface Unfilled {
  /** Only for a blank note: how it is now, and the template whose type and content it will get. */
  blank?: { text: string; was: Pick<Note, "type" | "mime">; template: Pick<Note, "type" | "mime" | "blobId"> };
  getsChildren: boolean;
}

/** The fields of each kind of change, beside `kind` and `noteId`. They are stored: see journal/format.ts. */
interface Fields {
  /** `before` is what an undo puts back. It has links to the attachments `keptIds`, which the stored `beforeHash` lacked. */
  content: ContentVersions & { type: string; mime: string; beforeHash: string; keptIds?: string[] };
  metadata: { before: NoteFields; after: NoteFields };
  /**
   * `fingerprint` stands for the finished note with its attributes, attachments and descendants, but without its ties to
   * `companionIds`, which were copied with it and may be taken back first. `text` is only for showing.
   */
  creation: {
    title: string;
    parentNoteId: string;
    fingerprint?: string;
    companionIds?: string[];
    /** The attachments of a note whose creation broke off, perhaps before its content referred to them. */
    leftoverIds?: string[];
    text?: Bytes;
    type?: string;
    mime?: string;
  };
  /** `isRebuilt`: from the journal's copy, which takes many requests. */
  undeletion: { isRebuilt?: true; fingerprint?: string; parentNoteIds?: string[] };
  /** `titles` are those of the note and of the descendants that went with it, by id. `root` is the deleting grant's. */
  deletion: {
    parentNoteIds: string[];
    root: string;
    wasShared: boolean;
    titles: Record<string, string>;
    relationIds: string[];
    /** A `DeletionCopy` as JSON. */
    copy?: Bytes;
    /** An undo has not found the note in Trilium's trash. What lies there under its id now is a failed rebuilding. */
    hasLeftTrash?: true;
  };
  clone: { place: Place };
  branchRemoval: { place: Place };
  /** `inherits` says that the new parent passes attributes down; `isHalfDone`, that the old branch is still there. */
  move: { before: Place; after: Place; inherits: boolean; isHalfDone?: boolean };
  /** `place` may be a sibling's, which made room for the note. */
  placement: { place: Place; before: Placement; after: Placement };
  /**
   * A new attribute has no id until Trilium has answered. `twinIds` are the equal ones that the note had before. A
   * template relation has `unfilled` until what Trilium copied from the template is recorded. `inverses` were on a
   * relation's target before the change; a removal has an empty list where one was defined but missing.
   */
  attribute: {
    before?: AttributeState;
    after?: AttributeState;
    twinIds?: string[];
    inverses?: AttributeState[];
    unfilled?: Unfilled;
  };
  upload: { attachment: Attachment };
  attachmentMetadata: { before: Attachment; after: Attachment };
  attachmentContent: ContentVersions & { attachment: Attachment };
  attachmentDeletion: { attachment: Attachment; before: Bytes; wasReferenced: boolean };
  /** Something that ETAPI cannot take back, such as a saved revision. */
  permanent: { what: string; irreversible: string };
}

export type KindName = keyof Fields;

/** `noteId` is the subject: the note that the caller asked to change. */
export type TriliumChange<Kind extends KindName = KindName> = {
  [K in Kind]: Change & { kind: K; noteId: string } & Fields[K];
}[Kind];
