import type { Change } from "../../journal/change.ts";
import type { Attachment, Attribute, Branch, Bytes, NoteFields, Placement } from "../api/types.ts";

/** A note's place under a parent, whether or not that branch exists yet. */
export type Place = Pick<Branch, "noteId" | "parentNoteId"> & Placement;

export type AttributeState = Omit<Attribute, "utcDateModified" | "position"> & { position?: number };

/** The fields of each kind of change, beside `kind` and `noteId`. */
interface Fields {
  content: { type: string; mime: string; before: Bytes; afterHash: string };
  metadata: { before: NoteFields; after: NoteFields };
  /** `fingerprint` stands for the finished note with its attributes, attachments and descendants. */
  creation: { title: string; fingerprint?: string };
  undeletion: { fingerprint?: string };
  /** `titles` are those of the note and of the descendants that went with it, by id. */
  deletion: { parentNoteIds: string[]; wasShared: boolean; titles: Record<string, string> };
  clone: { place: Place };
  branchRemoval: { place: Place };
  /** `inherits` says that the new parent passes attributes down. */
  move: { before: Place; after: Place; inherits: boolean };
  /** `place` may be a sibling's, which made room for the note. */
  placement: { place: Place; before: Placement; after: Placement };
  attribute: { before?: AttributeState; after?: AttributeState };
  upload: { attachment: Attachment };
  attachmentMetadata: { before: Attachment; after: Attachment };
  attachmentContent: { attachment: Attachment; before: Bytes };
  attachmentDeletion: { attachment: Attachment; before?: Bytes };
  /** Something that ETAPI cannot take back, such as a saved revision. */
  permanent: { what: string; irreversible: string };
}

export type KindName = keyof Fields;

/** `noteId` is the subject: the note that the caller asked to change. */
export type TriliumChange<Kind extends KindName = KindName> = {
  [K in Kind]: Change & { kind: K; noteId: string } & Fields[K];
}[Kind];
