// The stand-in's data and its primitive changes. The rules that follow from a change live in the files beside this one.
import {
  type Attachment,
  type Attribute,
  blank,
  type Branch,
  ciphertext,
  newId,
  type Note,
  now,
  type Revision,
  setContent,
} from "./model.ts";
import { isAtLeast } from "./versions.ts";

export type BranchFields = Partial<Pick<Branch, "prefix" | "notePosition" | "isExpanded">>;
export type AttributeFields = Pick<Attribute, "noteId" | "type" | "name"> & Partial<Attribute>;
export type AttachmentFields = Pick<Attachment, "role" | "mime" | "title"> & { position?: number };

export class Store {
  readonly notes = new Map<string, Note>();
  readonly branches = new Map<string, Branch>();
  readonly attributes = new Map<string, Attribute>();
  readonly attachments = new Map<string, Attachment>();
  readonly revisions = new Map<string, Revision>();
  readonly deletedNotes = new Map<string, Note>();
  readonly deletedBranches = new Map<string, Branch & { deleteId: string }>();
  readonly deletedAttributes = new Map<string, Attribute & { deleteId: string }>();
  readonly backups: string[] = [];
  /** Addresses that the real server would have downloaded or read from its disk. */
  readonly fetchedImages: string[] = [];
  /** Calls that would have ended the real server's process. */
  readonly crashes: string[] = [];
  /** Whether someone has a protected session open in Trilium's own UI. */
  unlocked = false;
  #resolved = new Map<Note, Attribute[]>();

  constructor(readonly version: string) {}

  since(version: string): boolean {
    return isAtLeast(this.version, version);
  }

  note(noteId: string): Note {
    const note = this.notes.get(noteId);
    if (!note) throw new Error(`Note '${noteId}' doesn't exist.`);
    return note;
  }

  isLocked(entity: { isProtected: boolean }): boolean {
    return entity.isProtected && !this.unlocked;
  }

  titleOf(entity: { title: string; isProtected: boolean }): string {
    return this.isLocked(entity) ? ciphertext(entity.title) : entity.title;
  }

  parentsOf(note: Note): Note[] {
    return note.parents.flatMap((branch) => this.notes.get(branch.parentNoteId) ?? []);
  }

  childrenOf(note: Note): Note[] {
    return note.children.flatMap((branch) => this.notes.get(branch.noteId) ?? []);
  }

  /** The note and its descendants, depth first, without the hidden tree and the children of saved searches. */
  subtree(top: Note, found = new Set<Note>()): Set<Note> {
    if (found.has(top) || top.noteId === "_hidden") return found;
    found.add(top);
    if (top.type !== "search") this.childrenOf(top).forEach((child) => this.subtree(child, found));
    return found;
  }

  /** Places a note under a parent. As in Trilium, placing it again resets the fields left out. */
  link(noteId: string, parentNoteId: string, fields: BranchFields = {}): Branch {
    const branchId = `${parentNoteId}_${noteId}`;
    const parent = this.notes.get(parentNoteId);
    const last = parent?.children.findLast((other) => other.noteId !== "_hidden" && other.branchId !== branchId);
    const branch = Object.assign(this.branches.get(branchId) ?? {}, {
      branchId,
      noteId,
      parentNoteId,
      prefix: fields.prefix?.trim() ? fields.prefix : null,
      notePosition: fields.notePosition ?? Math.max(0, last?.notePosition ?? 0) + 10,
      isExpanded: fields.isExpanded ?? false,
      utcDateModified: now().utcDateModified,
    });
    const isNew = !this.branches.has(branchId);
    if (isNew) parent?.children.push(branch);
    const { parents } = this.note(noteId);
    if (!parents.includes(branch)) parents.push(branch);
    this.branches.set(branchId, branch);
    this.deletedBranches.delete(branchId);
    this.#resolved.clear();
    if (!isNew || (parent?.children.at(-2)?.notePosition ?? -Infinity) > branch.notePosition) {
      parent?.children.sort((a, b) => a.notePosition - b.notePosition);
    }
    return branch;
  }

  /** Trilium loads the branches in the order in which they were made, and sorts a note's only when one is saved. */
  restart(): void {
    for (const note of this.notes.values()) note.children = [];
    for (const branch of this.branches.values()) this.notes.get(branch.parentNoteId)?.children.push(branch);
  }

  unlink(branch: Branch): void {
    this.branches.delete(branch.branchId);
    remove(this.notes.get(branch.noteId)?.parents, branch);
    remove(this.notes.get(branch.parentNoteId)?.children, branch);
    this.#resolved.clear();
  }

  putAttribute(fields: AttributeFields): Attribute {
    const owner = this.note(fields.noteId);
    const taken = this.attributes.get(fields.attributeId ?? "");
    if (taken) this.removeAttribute(taken);
    const attribute = {
      attributeId: fields.attributeId ?? newId(),
      noteId: fields.noteId,
      type: fields.type,
      name: fields.name.replace(/[^\p{L}\p{N}_:]/gu, "_") || "unnamed",
      value: fields.value ?? "",
      position: fields.position || Math.max(0, ...this.attributesOf(owner).map((other) => other.position)) + 10,
      isInheritable: fields.isInheritable ?? false,
      utcDateModified: now().utcDateModified,
      indexedName: fields.name.toLowerCase(),
    };
    owner.attributes.push(attribute);
    this.attributes.set(attribute.attributeId, attribute);
    this.#resolved.clear();
    return attribute;
  }

  removeAttribute(attribute: Attribute): void {
    this.attributes.delete(attribute.attributeId);
    remove((this.notes.get(attribute.noteId) ?? this.deletedNotes.get(attribute.noteId))?.attributes, attribute);
    this.#resolved.clear();
  }

  /** In Trilium's order: the note's own, those its parents hand down, then those of its templates. */
  attributesOf(note: Note, visiting: Note[] = []): Attribute[] {
    const known = this.#resolved.get(note);
    if (known || visiting.includes(note)) return known ?? [];
    const from = (other: Note) => this.attributesOf(other, [...visiting, note]);
    const handedDown = note.noteId === "_hidden" ? [] : this.parentsOf(note).flatMap(from);
    const direct = [...note.attributes, ...handedDown.filter((attribute) => attribute.isInheritable)];
    const templated = direct
      .filter(({ type, name }) => type === "relation" && (name === "template" || name === "inherit"))
      .flatMap(({ value }) => this.notes.get(value) ?? [])
      .flatMap(from)
      .filter(({ type, name }) => type !== "label" || name !== "template");
    const all = [...new Set([...direct, ...templated])];
    this.#resolved.set(note, all);
    return all;
  }

  attribute(note: Note, type: string, name: string): Attribute | undefined {
    return this.attributesOf(note).find((attribute) => attribute.type === type && attribute.name === name);
  }

  isSet(note: Note, label: string): boolean {
    return (this.attribute(note, "label", label)?.value ?? "false") !== "false";
  }

  /** The owner is a note, or a revision that keeps copies of its note's attachments. */
  attach(ownerId: string, fields: AttachmentFields, content: Uint8Array | string): Attachment {
    const owner = this.notes.get(ownerId);
    const attachment = {
      ...blank(fields.title, fields.mime, (owner ?? this.revisions.get(ownerId))?.isProtected),
      attachmentId: newId(),
      ownerId,
      role: fields.role,
      position: fields.position ?? 10,
      utcDateScheduledForErasureSince: null,
    };
    setContent(attachment, content);
    owner?.attachments.push(attachment);
    this.attachments.set(attachment.attachmentId, attachment);
    return attachment;
  }

  detach(attachment: Attachment): void {
    this.attachments.delete(attachment.attachmentId);
    remove(this.notes.get(attachment.ownerId)?.attachments, attachment);
  }

  protect(noteId: string): void {
    const note = this.note(noteId);
    const copies = [...this.attachments.values()].filter((a) => this.revisions.get(a.ownerId)?.noteId === noteId);
    for (const entity of [note, ...note.attachments, ...copies, ...note.revisions]) {
      const { dateModified, utcDateModified } = entity;
      entity.isProtected = true;
      setContent(entity, entity.content);
      if ("revisionId" in entity) Object.assign(entity, { dateModified, utcDateModified });
    }
  }
}

function remove<T>(list: T[] | undefined, item: T): void {
  const index = list?.indexOf(item) ?? -1;
  if (index >= 0) list?.splice(index, 1);
}
