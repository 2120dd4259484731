// Routes for the parts of a note: its branches, attributes and attachments.
import { createAttribute, keepSorted } from "./creation.ts";
import { deleteBranch } from "./deletion.ts";
import { removeWithInverses } from "./inverses.ts";
import { type Branch, EtapiError, now, touch } from "./model.ts";
import {
  type Allowed,
  contentResponse,
  find,
  findUnprotected,
  json,
  MODIFY,
  putContent,
  READ_CONTENT,
  type Routes,
  validated,
} from "./route.ts";
import type { AttachmentFields, AttributeFields } from "./store.ts";
import { attachmentView, attributeView } from "./views.ts";

const BRANCH: Allowed = { notePosition: "integer", prefix: "stringOrNull", isExpanded: "boolean" };
const LABEL: Allowed = { value: "string", position: "integer" };
const ATTACHMENT: Allowed = { role: "string", mime: "string", title: "string", position: "integer" };

export const PART_ROUTES: Routes = {
  "POST branches": (call) => {
    const { store } = call;
    const fields = validated<Branch>(call, { ...BRANCH, noteId: "note", parentNoteId: "note" });
    if (!fields.noteId || !fields.parentNoteId) {
      throw new EtapiError(400, "GENERIC", "noteId and parentNoteId are mandatory properties for Branch");
    }
    const existed = store.branches.has(`${fields.parentNoteId}_${fields.noteId}`);
    const branch = store.link(fields.noteId, fields.parentNoteId, fields);
    keepSorted(store, store.note(fields.parentNoteId));
    return json(branch, existed ? 200 : 201);
  },
  "GET branches/:id": ({ store, id }) => find(store.branches, "Branch", id),
  "PATCH branches/:id": (call) => {
    const { store } = call;
    const branch = find(store.branches, "Branch", call.id);
    store.link(branch.noteId, branch.parentNoteId, { ...branch, ...validated(call, BRANCH) });
    if (branch.noteId !== "root") keepSorted(store, store.note(branch.parentNoteId));
    return branch;
  },
  "DELETE branches/:id": ({ store, id }) => {
    const branch = store.branches.get(id);
    if (branch) deleteBranch(store, branch);
  },
  "POST refresh-note-ordering/:id": ({ store, id }) => void find(store.notes, "Note", id),

  "POST attributes": (call) => {
    const sent = call.body as AttributeFields;
    if (sent.type === "relation") find(call.store.notes, "Note", String(sent.value));
    const fields = validated<AttributeFields>(call, {
      ...LABEL,
      attributeId: "newId",
      noteId: "note",
      type: "attributeType",
      name: "string",
      isInheritable: "boolean",
    });
    if (!fields.type) throw new Error("Invalid attribute type 'undefined'");
    return json(attributeView(createAttribute(call.store, fields)), 201);
  },
  "GET attributes/:id": ({ store, id }) => attributeView(find(store.attributes, "Attribute", id)),
  "PATCH attributes/:id": (call) => {
    const attribute = find(call.store.attributes, "Attribute", call.id);
    const isRelation = attribute.type === "relation";
    // Trilium demands a target here and then refuses it, so no relation can be patched.
    if (isRelation) find(call.store.notes, "Note", String((call.body as AttributeFields).value));
    const fields = validated(call, isRelation ? { position: "integer" } : LABEL);
    return attributeView(Object.assign(attribute, fields, { utcDateModified: now().utcDateModified }));
  },
  "DELETE attributes/:id": ({ store, id }) => {
    const attribute = store.attributes.get(id);
    if (attribute) removeWithInverses(store, attribute);
  },

  "POST attachments": (call) => {
    const { store } = call;
    const fields = validated<AttachmentFields & { ownerId?: string; content?: string }>(call, {
      ...ATTACHMENT,
      ownerId: "note",
      content: "stringOrNull",
    });
    if (!fields.ownerId) throw new Error("Missing owner ID.");
    for (const key of ["role", "mime", "title"] as const) {
      if (!fields[key]?.trim()) throw new Error(`'${key}' must be given to initialize a Attachment entity`);
    }
    if (store.isLocked(store.note(fields.ownerId))) {
      throw new Error("Cannot update content of blob since protected session is not available.");
    }
    const view = attachmentView(store, store.attach(fields.ownerId, fields, fields.content ?? ""));
    return json({ ...view, utcDateScheduledForErasureSince: undefined, contentLength: undefined }, 201);
  },
  "GET attachments/:id": ({ store, id }) => attachmentView(store, find(store.attachments, "Attachment", id)),
  "PATCH attachments/:id": (call) => {
    const attachment = findUnprotected(call.store.attachments, "Attachment", call.id, MODIFY);
    touch(Object.assign(attachment, validated(call, ATTACHMENT)));
    return attachmentView(call.store, attachment);
  },
  "DELETE attachments/:id": ({ store, id }) => {
    const attachment = store.attachments.get(id);
    if (attachment) store.detach(attachment);
  },
  "GET attachments/:id/content": ({ store, id }) =>
    contentResponse(findUnprotected(store.attachments, "Attachment", id, READ_CONTENT)),
  "PUT attachments/:id/content": (call) =>
    putContent(call, findUnprotected(call.store.attachments, "Attachment", call.id, MODIFY), "attachmentId"),
};
