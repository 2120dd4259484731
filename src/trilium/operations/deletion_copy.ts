import { isUtf8 } from "node:buffer";
import { ConflictError, TooLargeError, UserError } from "../../lib/errors.ts";
import { DELETION_COPY } from "../../lib/limits.ts";
import { toBytes, toText } from "../../lib/text.ts";
import * as access from "../access/mod.ts";
import { isLink, isSameAttribute, ownedAttributes } from "../api/attributes.ts";
import { isSystemId } from "../api/ids.ts";
import type { Attachment, Attribute, Branch, Bytes, Note, NoteFields } from "../api/types.ts";
import type { EtapiWriter } from "../api/writer.ts";
import { notebookIdOf, type TriliumCall } from "../backend.ts";
import { sendUnrecorded } from "../changes/apply.ts";
import type { TriliumChange } from "../changes/types.ts";
import { inversesOf, isInverse, removeNewInverses } from "./inverses.ts";
import { storedContent } from "./stored_content.ts";

// Trilium empties its trash after 7 days, and before 0.102 ETAPI cannot reach it. So the journal keeps a copy of what a
// deletion removes. The types here are part of the journal's stored format.

/** Text stays text, so that the journal can replace an attachment's id in it. */
type Body = { text: string } | { base64: string };

interface CopiedNote {
  noteId: string;
  fields: Required<NoteFields>;
  body: Body;
  attachments: (Attachment & { body: Body })[];
}

export interface DeletionCopy {
  /** The top first, and each other note after one of its parents. */
  notes: CopiedNote[];
  /** All that lead to or from these notes. */
  branches: Branch[];
  /** Their own, and other notes' relations to them. */
  attributes: Attribute[];
}

const parseCopy = (json: Bytes): DeletionCopy => JSON.parse(toText(json));
const endsOf = ({ noteId, type, value }: Attribute): string[] => type === "relation" ? [noteId, value] : [noteId];
const bodyOf = (bytes: Bytes): Body => isUtf8(bytes) ? { text: toText(bytes) } : { base64: bytes.toBase64() };
const bytesOf = (body: Body): Bytes => "text" in body ? toBytes(body.text) : Uint8Array.fromBase64(body.base64);

/** The copy as JSON, or undefined where the notes are too many or too large. */
export async function copyForUndo(call: TriliumCall, gone: Note[], incoming: Attribute[]): Promise<Bytes | undefined> {
  if (gone.length > DELETION_COPY.notes) return undefined;
  let room = DELETION_COPY.bytes;
  const read = async (entity: Note | Attachment): Promise<Body> => {
    if (room < 0) return { text: "" };
    const bytes = await storedContent(call, entity, DELETION_COPY.bytes).catch((error) => {
      if (!(error instanceof TooLargeError)) throw error;
    });
    room -= bytes?.length ?? Infinity;
    return bodyOf(bytes ?? new Uint8Array());
  };
  const notes = await access.inParallel(gone, async (note): Promise<CopiedNote> => {
    const { noteId, title, type, mime, dateCreated, utcDateCreated } = note;
    const attachments = [];
    for (const each of await call.etapi.attachments(noteId)) attachments.push({ ...each, body: await read(each) });
    return { noteId, fields: { title, type, mime, dateCreated, utcDateCreated }, body: await read(note), attachments };
  });
  if (room < 0) return undefined;
  const branchIds = new Set(gone.flatMap((note) => [...note.parentBranchIds, ...note.childBranchIds]));
  const copy: DeletionCopy = {
    notes,
    branches: await access.inParallel([...branchIds], (id) => call.etapi.branch(id)),
    // Trilium derives a note's links from its content again.
    attributes: [...gone.flatMap(ownedAttributes).filter((each) => !isLink(each)), ...incoming],
  };
  return toBytes(JSON.stringify(copy));
}

const LOST_CLONE = "A clone could not be put back, because its parent or child has been deleted or moved since.";

/** The branches whose other end is still there, and that would not put a note below itself. */
async function possibleBranches(call: TriliumCall, { notes, branches }: DeletionCopy): Promise<Branch[]> {
  const ids = new Set(notes.map(({ noteId }) => noteId));
  const living = async (end: "noteId" | "parentNoteId"): Promise<Note[]> =>
    await access.notesById(call, [...new Set(branches.map((branch) => branch[end])).difference(ids)]);
  const parents = await living("parentNoteId");
  for (const child of await living("noteId")) {
    const liesAbove = await Promise.all(parents.map((parent) => access.isUnder(call, parent, child.noteId)));
    if (!liesAbove.includes(true) && await access.isVisible(call, child)) ids.add(child.noteId);
  }
  const parentIds = new Set([...notes, ...parents].map(({ noteId }) => noteId));
  return branches.filter(({ noteId, parentNoteId }) => ids.has(noteId) && parentIds.has(parentNoteId));
}

/** Takes from a new note what its ancestors' `child:` attributes and their template have given it. */
async function strip(call: TriliumCall, writer: EtapiWriter, { noteId, fields }: CopiedNote): Promise<void> {
  const note = await call.etapi.note(noteId);
  for (const { attributeId } of ownedAttributes(note)) await writer.deleteAttribute(attributeId);
  for (const id of note.childBranchIds) await writer.deleteBranch(id);
  for (const { attachmentId } of await call.etapi.attachments(noteId)) await writer.deleteAttachment(attachmentId);
  const { type, mime } = fields;
  if (note.type !== type || note.mime !== mime) await writer.patchNote(noteId, { type, mime });
}

/** Returns the attachments' new ids by their old ones. */
async function fill(writer: EtapiWriter, { noteId, body, attachments }: CopiedNote): Promise<Map<string, string>> {
  const newIds = new Map<string, string>();
  const attach = async (attachment: CopiedNote["attachments"][number]): Promise<void> => {
    const { attachmentId } = await writer.postAttachment(noteId, attachment);
    await writer.putAttachmentContent(attachmentId, bytesOf(attachment.body));
    newIds.set(attachment.attachmentId, attachmentId);
  };
  // Saving the content would schedule the attachments that it does not name for erasure, so those come after it.
  const isNamed = ({ attachmentId }: Attachment): boolean => "text" in body && body.text.includes(attachmentId);
  for (const attachment of attachments.filter(isNamed)) await attach(attachment);
  const renamed = "text" in body
    ? { text: newIds.entries().reduce((text, [oldId, newId]) => text.replaceAll(oldId, newId), body.text) }
    : body;
  await writer.putContent(noteId, bytesOf(renamed));
  for (const attachment of attachments.filter((each) => !isNamed(each))) await attach(attachment);
  return newIds;
}

/**
 * For notes that are back from the trash. That gives back only the places that their latest deletion took, so it lacks
 * those that could not come back at an earlier undo, when the notes at their other ends were deleted too.
 */
export async function restorePlaces(call: TriliumCall, json: Bytes): Promise<void> {
  const copy = parseCopy(json);
  const notes = await access.notesById(call, copy.notes.map(({ noteId }) => noteId));
  const present = new Set(notes.flatMap((note) => [...note.parentBranchIds, ...note.childBranchIds]));
  const missing = copy.branches.filter(({ branchId }) => !present.has(branchId));
  if (missing.length === 0 || notes.length < copy.notes.length) return;
  const possible = (await possibleBranches(call, copy)).filter((each) => missing.includes(each));
  for (const branch of possible) {
    await sendUnrecorded(call, (writer) => writer.postBranch(branch.noteId, branch.parentNoteId, branch));
  }
  if (possible.length < missing.length) call.notices.add(LOST_CLONE);
}

/** A protected note cannot be read, so its link counts as kept. */
async function hasDroppedLink(call: TriliumCall, owner: Note, targetId: string): Promise<boolean> {
  return !owner.isProtected && !toText(await call.etapi.content(owner.noteId)).includes(targetId);
}

/**
 * Puts back the relations that Trilium keeps by itself, and that its trash can lack. Depending on the order of a note's
 * attributes, it removes an inverse relation for good. And it makes none for a link that is saved while its target is deleted.
 */
export async function restoreDerivedRelations(call: TriliumCall, json: Bytes): Promise<void> {
  for (const relation of parseCopy(json).attributes.filter(({ type }) => type === "relation")) {
    const { attributeId, noteId, type, name, value, isInheritable, position } = relation;
    const owner = await call.notes.get(noteId);
    if (!owner || ownedAttributes(owner).some((each) => isSameAttribute(each, relation))) continue;
    if (!await call.notes.get(value)) continue;
    if (isLink(relation) ? await hasDroppedLink(call, owner, value) : !await isInverse(call, owner, relation)) continue;
    const fields = { attributeId, noteId, type, name, value, isInheritable, position };
    await sendUnrecorded(call, (writer) => writer.postAttribute(fields));
  }
}

/** Leaves a relation without its inverse where the copy has it so. `knownIds` are the relations from before the deletion. */
export async function restoreOneSidedRelations(call: TriliumCall, json: Bytes, knownIds: string[] = []): Promise<void> {
  const relations = parseCopy(json).attributes.filter((each) => each.type === "relation" && !isLink(each));
  const keyOf = ({ noteId, name, value }: Attribute): string => `${noteId} ${name} ${value}`;
  const copied = new Set(relations.map(keyOf));
  for (const relation of relations) {
    const owner = await call.notes.get(relation.noteId);
    const inverses = owner ? await inversesOf(call, owner, relation) : [];
    const wasThere = inverses.some((each) => knownIds.includes(each.attributeId) || copied.has(keyOf(each)));
    if (inverses.length > 0 && !wasThere) await removeNewInverses(call, relation);
  }
}

/** Whether a note that had a relation or link to these notes has been deleted too. */
export async function hasDeletedReferrer(call: TriliumCall, json: Bytes): Promise<boolean> {
  const { notes, attributes } = parseCopy(json);
  const ownerIds = new Set(attributes.map(({ noteId }) => noteId)).difference(
    new Set(notes.map(({ noteId }) => noteId)),
  );
  return (await access.notesById(call, [...ownerIds])).length < ownerIds.size;
}

/** A child that also lay outside the caller's root has outlived the deletion, and now lies only there. */
async function assertChildrenInRoot(call: TriliumCall, { notes, branches }: DeletionCopy): Promise<void> {
  for (const child of await access.notesById(call, [...new Set(branches.map(({ noteId }) => noteId))])) {
    if (await access.isInRoot(call, child)) continue;
    throw new UserError(`Note ${notes[0]!.noteId} had a child that is now out of your reach. The owner can undo this.`);
  }
}

/** Adds a relation to the journal's copy of its deleted end, so that it comes back with that. */
async function leaveToOtherEnd(call: TriliumCall, relation: Attribute, deletedId: string): Promise<void> {
  const [journal, notebook] = await Promise.all([call.backend.journal(), notebookIdOf(call.backend)]);
  const record = journal.recordsAbout(notebook, deletedId)
    .find(({ change, state }) => change.kind === "deletion" && state !== "undone");
  const json = record && (journal.load(record) as TriliumChange<"deletion">).copy;
  if (!json) return;
  const copy = parseCopy(json);
  const attributes = [...copy.attributes.filter(({ attributeId }) => attributeId !== relation.attributeId), relation];
  journal.update(record, { copy: toBytes(JSON.stringify({ ...copy, attributes })) });
}

/**
 * Makes the notes again under their own ids. `createTop` sends the first request, with the record that covers the rest.
 * Use it within `withRollback`.
 */
export async function rebuild(
  call: TriliumCall,
  json: Bytes,
  createTop: (send: (writer: EtapiWriter) => Promise<unknown>) => Promise<unknown>,
): Promise<void> {
  const copy = parseCopy(json);
  const [taken] = await access.notesById(call, copy.notes.map(({ noteId }) => noteId));
  if (taken) throw new ConflictError(`Note ${taken.noteId} exists again.`);
  await assertChildrenInRoot(call, copy);
  const [journal, notebook] = await Promise.all([call.backend.journal(), notebookIdOf(call.backend)]);
  for (const record of journal.recordsAbout(notebook, copy.notes[0]!.noteId)) {
    const change = { ...record.change, hasLeftTrash: true };
    if (change.kind === "deletion" && record.state !== "undone") journal.update({ ...record, change });
  }
  const branches = new Set(await possibleBranches(call, copy));
  if (branches.size < copy.branches.length) call.notices.add(LOST_CLONE);
  const unmade = new Set(copy.notes.map(({ noteId }) => noteId));
  const send = <T>(requests: (writer: EtapiWriter) => Promise<T>): Promise<T> => sendUnrecorded(call, requests);

  for (const note of copy.notes) {
    const { noteId, fields } = note;
    const isTop = note === copy.notes[0];
    const place = branches.values().find((each) =>
      each.noteId === noteId && !unmade.has(each.parentNoteId) && !isSystemId(each.parentNoteId)
    );
    if (!place) throw new ConflictError(`The parent of note ${noteId} has been deleted since. Bring that back first.`);
    const { parentNoteId, prefix, notePosition, isExpanded } = place;
    const newNote = { ...fields, noteId, parentNoteId, prefix: prefix ?? undefined, notePosition, isExpanded };
    await (isTop ? createTop : send)((writer) => writer.createNote({ ...newNote, content: "" }));
    await send((writer) => strip(call, writer, note));
    unmade.delete(noteId);
    branches.delete(place);
  }
  for (const branch of branches) await send((writer) => writer.postBranch(branch.noteId, branch.parentNoteId, branch));
  const newIds = await access.inParallel(copy.notes, (note) => send((writer) => fill(writer, note)));

  const ends = copy.attributes.flatMap(endsOf);
  const living = new Map((await access.notesById(call, [...new Set(ends)])).map((note) => [note.noteId, note]));
  for (const attribute of copy.attributes) {
    const { attributeId, noteId, type, name, value, isInheritable, position } = attribute;
    const deletedId = endsOf(attribute).find((id) => !living.has(id));
    if (deletedId !== undefined) {
      await leaveToOtherEnd(call, attribute, deletedId);
      if (!isLink(attribute)) call.notices.add("A relation could not be put back, because its other note is deleted.");
      continue;
    }
    if (isLink(attribute) && await hasDroppedLink(call, living.get(noteId)!, value)) continue;
    // With its id, Trilium does not take a `~template` for a new one and copy the template again.
    await send((writer) => writer.postAttribute({ attributeId, noteId, type, name, value, isInheritable, position }));
  }
  for (const [at, { noteId }] of copy.notes.entries()) {
    for (const [oldId, newId] of newIds[at]!) journal.renameId(notebook, noteId, oldId, newId);
    call.backend.indexes.noteChanged(noteId);
  }
}
