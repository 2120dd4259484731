// Deleting and undeleting. Everything that one call removes shares a delete id, and comes back together.
import { addInverses, removeWithInverses } from "./inverses.ts";
import { type Attribute, type Branch, newId, type Note, touch } from "./model.ts";
import type { Store } from "./store.ts";

const IMAGE_TIMER_MS = 5000;

function keepsAlive(branch: Branch): boolean {
  return branch.parentNoteId !== "_share" && branch.parentNoteId !== "_lbBookmarks";
}

export function deleteNote(store: Store, note: Note): void {
  const deleteId = newId();
  for (const branch of [...note.parents]) deleteBranch(store, branch, deleteId);
}

export function deleteBranch(store: Store, branch: Branch, deleteId = newId()): void {
  if (branch.noteId === "root" && keepsAlive(branch)) throw new Error("Can't delete root or hoisted branch/note");
  if (!store.branches.has(branch.branchId)) return;
  store.unlink(branch);
  store.deletedBranches.set(branch.branchId, { ...branch, deleteId });
  const note = store.notes.get(branch.noteId);
  if (!note || note.parents.some(keepsAlive)) return;

  // An inverse that goes because of its relation gets no delete id, and so never comes back.
  for (const attribute of [...note.attributes]) {
    removeWithInverses(store, attribute);
    store.deletedAttributes.set(attribute.attributeId, { ...attribute, deleteId });
  }
  store.notes.delete(note.noteId);
  for (const other of [...note.parents, ...note.children]) deleteBranch(store, other, deleteId);
  for (const attribute of store.attributes.values()) {
    if (attribute.type !== "relation" || ![attribute.value, attribute.copiedTarget].includes(note.noteId)) continue;
    store.removeAttribute(attribute);
    store.deletedAttributes.set(attribute.attributeId, { ...attribute, deleteId });
  }
  for (const { attachmentId } of note.attachments) store.attachments.delete(attachmentId);
  store.deletedNotes.set(note.noteId, Object.assign(note, { deleteId, parents: [], children: [], attributes: [] }));
  touch(note);
  if (Date.now() - (note.imageStoredAt ?? 0) < IMAGE_TIMER_MS) {
    store.crashes.push(`Note '${note.noteId}' was deleted within 5 s of Trilium storing an image for it.`);
  }
}

/** The places that a deleted note can return to. */
export function livingPlaces(store: Store, note: Note): Branch[] {
  return [...store.deletedBranches.values()].filter(({ noteId, deleteId, parentNoteId }) =>
    noteId === note.noteId && deleteId === note.deleteId && store.notes.has(parentNoteId)
  );
}

/** A relation comes back even where its owner has been deleted since, which leaves a ghost of that note. */
function reviveOnGhost(store: Store, relation: Attribute): void {
  const owner = store.deletedNotes.get(relation.noteId);
  if (!owner) return;
  owner.isGhost = true;
  owner.attributes.push(relation);
  store.attributes.set(relation.attributeId, relation);
  if (Date.now() - (owner.scannedAt ?? 0) < IMAGE_TIMER_MS) {
    store.crashes.push(`Note '${owner.noteId}' became a ghost within 5 s of a save.`);
  }
}

export function undelete(store: Store, note: Note): void {
  const { deleteId } = note;
  const deletedIds = [...store.deletedNotes.values()].filter((each) => each.deleteId === deleteId).map((each) =>
    each.noteId
  );
  const restore = (branch: Branch) => {
    const deleted = store.deletedNotes.get(branch.noteId);
    if (deleted && deleted.deleteId !== deleteId) return;
    if (deleted) {
      store.deletedNotes.delete(deleted.noteId);
      store.notes.set(deleted.noteId, Object.assign(deleted, { deleteId: undefined, isGhost: false }));
      for (const attachment of deleted.attachments) store.attachments.set(attachment.attachmentId, attachment);
    }
    store.link(branch.noteId, branch.parentNoteId, branch);
    if (!deleted) return;
    touch(deleted);
    for (const child of [...store.deletedBranches.values()]) {
      if (child.deleteId === deleteId && child.parentNoteId === deleted.noteId) restore(child);
    }
  };
  livingPlaces(store, note).forEach(restore);
  for (const attribute of store.deletedAttributes.values()) {
    if (attribute.deleteId !== deleteId) continue;
    if (!deletedIds.includes(attribute.noteId) && !deletedIds.includes(attribute.value)) continue;
    store.deletedAttributes.delete(attribute.attributeId);
    if (!store.notes.has(attribute.noteId)) {
      reviveOnGhost(store, attribute);
      continue;
    }
    // The inverse is added before its deleted twin is back, so there are then two.
    addInverses(store, store.putAttribute(attribute));
  }
}
