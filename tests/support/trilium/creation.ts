// Creating notes and attributes, with what Trilium does in their wake: child: attributes, templates and sorting.
import { addInverses } from "./inverses.ts";
import { type Attribute, blank, holdsText, newId, type Note, setContent } from "./model.ts";
import type { AttributeFields, BranchFields, Store } from "./store.ts";

export const DEFAULT_MIMES: Record<string, string> = {
  text: "text/html",
  code: "text/plain",
  render: "",
  file: "application/octet-stream",
  image: "",
  search: "",
  relationMap: "application/json",
  book: "",
  noteMap: "",
  mermaid: "text/vnd.mermaid",
  canvas: "application/json",
  webView: "",
  launcher: "",
  doc: "",
  contentWidget: "",
  mindMap: "application/json",
  aiChat: "application/json",
  spreadsheet: "application/json",
  llmChat: "application/json",
};

export function noteTypes(store: Store): string[] {
  const absent = store.since("0.103.0") ? ["aiChat"] : ["spreadsheet", "llmChat"];
  return Object.keys(DEFAULT_MIMES).filter((type) => !absent.includes(type));
}

export interface NoteFields extends BranchFields {
  parentNoteId: string;
  title: string;
  type?: string;
  mime?: string;
  content?: string | Uint8Array;
  noteId?: string;
  dateCreated?: string;
  utcDateCreated?: string;
}

/** Also the quick way to fill a stand-in with thousands of notes. An id in use is overwritten. */
export function createNote(store: Store, fields: NoteFields): Note {
  const { type = "text", noteId = newId() } = fields;
  const stored = blank(fields.title, fields.mime || DEFAULT_MIMES[type] || "");
  const note: Note = {
    ...stored,
    noteId,
    type,
    dateCreated: fields.dateCreated ?? stored.dateModified,
    utcDateCreated: fields.utcDateCreated ?? stored.utcDateModified,
    parents: [],
    children: [],
    attributes: [],
    attachments: store.notes.get(noteId)?.attachments ?? [],
    revisions: store.notes.get(noteId)?.revisions ?? [],
  };
  setContent(note, fields.content ?? "");
  store.notes.set(noteId, note);
  store.deletedNotes.delete(noteId);

  const parent = store.notes.get(fields.parentNoteId);
  const onTop = parent && store.isSet(parent, "newNotesOnTop");
  const first = onTop ? Math.min(0, parent.children[0]?.notePosition ?? 0) - 10 : undefined;
  store.link(noteId, fields.parentNoteId, { ...fields, notePosition: fields.notePosition ?? first });
  for (const { type, name, value, position, isInheritable } of parent ? store.attributesOf(parent) : []) {
    if (!name.startsWith("child:")) continue;
    createAttribute(store, { noteId, type, name: name.slice("child:".length), value, position, isInheritable });
  }
  if (parent) keepSorted(store, parent);
  return note;
}

export function createAttribute(store: Store, fields: AttributeFields): Attribute {
  const attribute = store.putAttribute(fields);
  const note = store.note(attribute.noteId);
  const template = attribute.type === "relation" && attribute.name === "template" && store.notes.get(attribute.value);
  // Trilium takes an attribute that comes with an id for an existing one.
  if (template && !fields.attributeId) applyTemplate(store, note, template);
  addInverses(store, attribute);
  if (attribute.name === "sorted") keepSorted(store, note);
  return attribute;
}

export function addLabel(store: Store, noteId: string, name: string, value = ""): Attribute {
  return createAttribute(store, { noteId, type: "label", name, value });
}

/** Orders the children of a #sorted note by title. */
export function keepSorted(store: Store, parent: Note): void {
  if (!store.isSet(parent, "sorted")) return;
  const title = (noteId: string) => store.notes.get(noteId)?.title.toLowerCase() ?? "";
  parent.children.sort((a, b) => title(a.noteId) < title(b.noteId) ? -1 : 1);
  parent.children.forEach((branch, index) => branch.notePosition = (index + 1) * 10);
}

function applyTemplate(store: Store, note: Note, template: Note): void {
  const fillable = store.since("0.103.0")
    ? holdsText(note)
    : /^(text|code|mermaid|canvas|relationMap|mindMap|webView)$/.test(note.type);
  if (fillable && !note.content.toString().trim() && holdsText(template)) {
    Object.assign(note, { type: template.type, mime: template.mime });
    setContent(note, template.content);
  }
  if (note.children.length > 0 || store.subtree(template).has(note)) return;
  const copies = new Map<string, Note>();
  copyChildren(store, template, note, copies);
  for (const attribute of copies.values().flatMap((copy) => copy.attributes)) {
    if (attribute.type !== "relation" || attribute.name.endsWith("Link")) continue;
    // The template itself gets a new id too, but no copy.
    const value = attribute.value === template.noteId ? newId() : copies.get(attribute.value)?.noteId;
    if (value) Object.assign(attribute, { copiedTarget: attribute.value, value });
  }
}

/** Adds each copy to `copies`, by the id of its original. */
function copyChildren(store: Store, from: Note, to: Note, copies: Map<string, Note>): void {
  for (const { noteId, prefix, notePosition } of from.children) {
    const child = store.note(noteId);
    const { title, type, mime, content } = child;
    const copy = createNote(store, { parentNoteId: to.noteId, title, type, mime, content, prefix, notePosition });
    for (const attribute of child.attributes) {
      store.putAttribute({ ...attribute, attributeId: undefined, noteId: copy.noteId });
    }
    copies.set(noteId, copy);
    copyChildren(store, child, copy, copies);
  }
}
