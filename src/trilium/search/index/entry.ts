import { isDocument } from "../../../documents/mod.ts";
import * as access from "../../access/mod.ts";
import { isPassword, labelOf, ownedAttributes } from "../../api/attributes.ts";
import { EMPTY_BLOB_ID } from "../../api/content.ts";
import type { Attachment, Attribute, Note } from "../../api/types.ts";
import { formatOf } from "../../formats/mod.ts";
import type { Details } from "./details.ts";

/** Where a note lies. It is all that is kept of a hidden note, since visible ones may lie below it. */
export interface Place extends access.PlacedNote {
  hasChildren: boolean;
  hasLabels: boolean;
  isProtected?: true;
  isArchived?: true;
  /** The inheritable labels that hide or archive the notes below. */
  passesDown?: string;
}

/** A note's metadata as Trilium has just given it. */
export interface Sighting {
  place: Place;
  /** Absent for a hidden note. */
  details?: Details;
}

export interface IndexedAttachment extends Pick<Attachment, "attachmentId" | "title" | "mime" | "blobId"> {
  /** The document that holds its text, once it has been read. */
  content?: number;
}

/** What each process keeps in memory of a note. The numbers are ids of documents in the `TextIndex`. */
export interface Entry {
  noteId: string;
  place: Place;
  /** Absent for a hidden note, as is all that follows. */
  names?: number;
  /** The work that reads its own content, if that has text. */
  readAs?: "text" | "files";
  content?: number;
  attachments?: IndexedAttachment[];
  attachmentNames?: number;
  /** Its attachments are still to be listed; `first` where its content refers to one. */
  attachmentsDue?: "first" | "later";
}

/** Content that is still to be read: a note's own, or one of its attachments. */
export interface Source extends Pick<Details, "noteId" | "title" | "type" | "mime" | "blobId"> {
  attachmentId?: string;
}

/** Labels that style a note or define a field say nothing about it: `#iconClass="bx bx-book"` is no hit for "book". */
export function isDescriptiveLabel({ type, name }: Attribute): boolean {
  return type === "label" && !isPassword({ type, name }) &&
    !/^(?:iconClass|cssClass|(?:label|relation):.*)$/.test(name);
}

const HIDING_LABELS = new Set(["archived", access.EXCLUDE_LABEL.toLowerCase()]);

export function sightingOf(note: Note): Sighting {
  const owned = ownedAttributes(note);
  const passedDown = note.attributes.filter((each) => each.isInheritable && HIDING_LABELS.has(each.name.toLowerCase()));
  const place: Place = {
    parentNoteIds: note.parentNoteIds,
    hasChildren: note.childNoteIds.length > 0,
    hasLabels: owned.some(({ type }) => type === "label"),
    exclusion: access.exclusionOf(note),
    isProtected: note.isProtected || undefined,
    isArchived: labelOf(note, "archived") && true,
    passesDown: passedDown.map(({ name, value }) => `${name}=${/^\s*false\s*$/i.test(value)}`).join() || undefined,
  };
  if (access.isConcealed(note)) return { place };
  const { noteId, title, type, mime, blobId, dateCreated, dateModified, utcDateCreated, utcDateModified } = note;
  const labels = owned.filter(isDescriptiveLabel).map(({ name, value }) => `${name} ${value}`).join("\n");
  const dates = { dateCreated, dateModified, utcDateCreated, utcDateModified };
  return { place, details: { noteId, title, type, mime, blobId, labels, ...dates } };
}

export const isSame = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

export const isFile = ({ type }: { type: string }): boolean => type === "file";

/** Equal keys mean equal text, so each content is read and stored once. */
export const contentKeyOf = (source: Source): string =>
  isFile(source) ? `file ${source.blobId}` : `${source.type} ${source.mime} ${source.blobId}`;

export function hasText(source: Source): boolean {
  return source.blobId !== EMPTY_BLOB_ID && (isFile(source) ? isDocument(source) : !!formatOf(source).searchText);
}

export const isSearchable = (entry: Entry | undefined): boolean => entry?.names !== undefined;

export function unreadAttachmentsOf({ noteId, attachments = [] }: Entry): Source[] {
  return attachments.filter(({ content }) => content === undefined)
    .map((each) => ({ ...each, noteId, type: "file" })).filter(hasText);
}

export function documentsOf({ names, content, attachmentNames, attachments }: Entry): number[] {
  if (names === undefined) return [];
  const ids = content === undefined ? [names] : [names, content];
  if (!attachments) return ids;
  return [...ids, attachmentNames, ...attachments.map((each) => each.content)].filter((id) => id !== undefined);
}
