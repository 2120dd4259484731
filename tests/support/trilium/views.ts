// The JSON that ETAPI shows of each entity.
import {
  type Attachment,
  type Attribute,
  ciphertext,
  holdsText,
  type Note,
  type Revision,
  type Stored,
} from "./model.ts";
import type { Store } from "./store.ts";

export function noteView(store: Store, note: Note) {
  const { noteId, isProtected, type, mime, blobId, dateCreated, dateModified, utcDateCreated, utcDateModified } = note;
  return {
    noteId,
    isProtected,
    title: store.titleOf(note),
    type,
    mime,
    blobId,
    dateCreated,
    dateModified,
    utcDateCreated,
    utcDateModified,
    parentNoteIds: store.parentsOf(note).map((parent) => parent.noteId),
    childNoteIds: note.children.map((branch) => branch.noteId),
    parentBranchIds: note.parents.map((branch) => branch.branchId),
    childBranchIds: note.children.map((branch) => branch.branchId),
    attributes: store.attributesOf(note).map(attributeView),
  };
}

export function attributeView({ indexedName: _, ...attribute }: Attribute) {
  return attribute;
}

/** SQLite's LENGTH: characters for text, bytes otherwise. */
function contentLength(entity: Stored): number {
  if (entity.isProtected) return ciphertext(entity.content).length;
  return holdsText(entity) ? [...entity.content.toString()].length : entity.content.length;
}

export function attachmentView(store: Store, attachment: Attachment) {
  const { content: _content, isProtected: _isProtected, ...shown } = attachment;
  return { ...shown, title: store.titleOf(attachment), contentLength: contentLength(attachment) };
}

export function revisionView(store: Store, revision: Revision) {
  const { content: _content, dateModified, description, source, ...shown } = revision;
  return {
    ...shown,
    title: store.isLocked(revision) ? "[protected]" : revision.title,
    dateCreated: dateModified,
    utcDateCreated: revision.utcDateModified,
    contentLength: contentLength(revision),
    ...store.since("0.103.0") ? { description, source } : {},
  };
}
