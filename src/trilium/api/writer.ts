import { ConflictError, ifFound, UserError } from "../../lib/errors.ts";
import { encodeSegment } from "../../lib/http.ts";
import { isSameAttribute, ownedAttributes } from "./attributes.ts";
import { confirmed, type Look } from "./confirm.ts";
import { BOM, EMPTY_BLOB_ID, hashOf, isSameOnceSaved, isText, startsWithBom, withBom } from "./content.ts";
import { etapiReader, isAtLeast, needsHistory } from "./etapi.ts";
import { branchIdOf, route } from "./ids.ts";
import { Transport, type TriliumEndpoint } from "./transport.ts";
import type * as T from "./types.ts";

export type EtapiWriter = ReturnType<typeof etapiWriter>;

/** Runs right before a request is sent, and again if a busy server makes it wait. It throws to keep the request back. */
type LastCheck = () => Promise<void>;

/** The version that a PUT replaces, and the check that it is still there. */
type Replaced = { blobId: string; check: LastCheck };

/**
 * ETAPI's routes that change something, each with how to tell from Trilium whether it was carried out. `onFound` is
 * called when that was needed and it had been. Operations get these only from changes/apply.ts.
 */
export function etapiWriter(endpoint: TriliumEndpoint, onFound: () => void) {
  const [http, read] = [new Transport(endpoint), etapiReader(endpoint)];
  /** `key` is a field that every real answer has. */
  const change = <Answer>(method: string, path: string, key: string, json: object | undefined, look?: Look<Answer>) =>
    confirmed(http.change<Answer>(method, path, key, json), onFound, look);
  const command = (method: string, path: string, look?: Look<true>, body?: T.Bytes | object, check?: LastCheck) =>
    confirmed(http.command(method, path, body, check), onFound, look);
  const isGone = (lookup: () => Promise<unknown>): Look<true> => async () => !await ifFound(lookup()) || undefined;
  const has = <Entity>(lookup: () => Promise<Entity>, fields: object): Look<Entity> => async () => {
    const entity = await ifFound(lookup()) as Record<string, unknown> | undefined;
    const isSet = ([name, value]: [string, unknown]) => value === undefined || (entity![name] ?? "") === value;
    return entity && Object.entries(fields).every(isSet) && entity as Entity;
  };

  /** From 0.103 Trilium drops one leading BOM from text, so it is sent two. Its hash then shows whether that was right. */
  async function put(path: string, lookup: () => Promise<T.Stored>, bytes: T.Bytes, old?: Replaced): Promise<void> {
    const look: Look<true> = async () => {
      const { blobId } = await lookup();
      if (blobId === old?.blobId) return false;
      if (blobId === hashOf(bytes) || isSameOnceSaved(await http.getBytes(path), bytes)) return true;
      // Someone else has saved since, with or without our change.
      return old ? null : false;
    };
    if (!startsWithBom(bytes)) return await command("PUT", path, look, bytes, old?.check);
    const doubled = withBom(bytes);
    const dropsBom = isText(await lookup()) && isAtLeast(await read.appInfo(), 103);
    await command("PUT", path, look, dropsBom ? doubled : bytes, old?.check);
    const misjudged = hashOf(dropsBom ? doubled : bytes.subarray(BOM.length));
    const isMisjudged = async (): Promise<boolean> => (await lookup()).blobId === misjudged;
    try {
      if (!await isMisjudged()) return;
      await command("PUT", path, look, dropsBom ? bytes : doubled, async () => {
        if (!await isMisjudged()) throw new ConflictError("Someone else has saved since.");
      });
    } catch (error) {
      // The write itself is made, so its record must stay.
      if (!(error instanceof UserError)) throw error;
    }
  }

  return {
    createNote: (note: T.NewNote & { noteId: string }) =>
      change("POST", "create-note", "branch", note, async () => {
        const created = await ifFound(read.note(note.noteId));
        return created && { note: created, branch: await read.branch(branchIdOf(note.parentNoteId, note.noteId)) };
      }),
    /** Trilium chooses the id, so a lost answer cannot be looked into. */
    createNoteWithoutId: (note: T.NewNote) => change<{ note: T.Note }>("POST", "create-note", "branch", note),
    patchNote: (id: string, fields: T.NoteFields) =>
      change("PATCH", route`notes/${id}`, "noteId", fields, has(() => read.note(id), fields)),
    putContent: (id: string, bytes: T.Bytes, old?: Replaced) =>
      put(route`notes/${id}/content`, () => read.note(id), bytes, old),
    deleteNote: (id: string) => command("DELETE", route`notes/${id}`, isGone(() => read.note(id))),
    undelete(id: string): Promise<object> {
      const request = change<object>(
        "POST",
        route`notes/${id}/undelete`,
        "success",
        undefined,
        has(() => read.note(id), {}),
      );
      return needsHistory(http, "Undeleting", request);
    },
    /** A server before 0.103 ignores the description, and one before 0.102 cannot show whether it saved the revision. */
    postRevision(noteId: string, description: string): Promise<void> {
      const look = async () =>
        (await read.revisions(noteId)).some((each) => each.description === description) || undefined;
      return command("POST", route`notes/${noteId}/revision`, look, { description });
    },

    /** For a pair that exists, this resets every field that is left out. */
    postBranch(noteId: string, parentNoteId: string, placement: T.Placement): Promise<T.Branch> {
      const look = has(() => read.branch(branchIdOf(parentNoteId, noteId)), {});
      return change("POST", "branches", "branchId", { noteId, parentNoteId, ...placementBody(placement) }, look);
    },
    patchBranch(id: string, placement: T.Placement): Promise<T.Branch> {
      const fields = placementBody(placement);
      return change("PATCH", route`branches/${id}`, "branchId", fields, has(() => read.branch(id), fields));
    },
    deleteBranch: (id: string) => command("DELETE", route`branches/${id}`, isGone(() => read.branch(id))),
    /** It only tells open windows to sort again, so a lost answer does not matter. */
    refreshOrder: (parentNoteId: string) =>
      confirmed(
        http.command("POST", route`refresh-note-ordering/${parentNoteId}`),
        () => {},
        () => Promise.resolve(true),
      ),

    /** With the id of an existing attribute, this takes that attribute over. `twinIds` are the note's equal attributes. */
    postAttribute: (attribute: T.NewAttribute, twinIds: string[] = []) =>
      change(
        "POST",
        "attributes",
        "attributeId",
        attribute,
        async () =>
          ownedAttributes(await read.note(attribute.noteId))
            .find((owned) => isSameAttribute(owned, attribute) && !twinIds.includes(owned.attributeId)),
      ),
    patchLabel: (id: string, fields: { value: string }) =>
      change("PATCH", route`attributes/${id}`, "attributeId", fields, has(() => read.attribute(id), fields)),
    deleteAttribute: (id: string) => command("DELETE", route`attributes/${id}`, isGone(() => read.attribute(id))),

    postAttachment: (ownerId: string, { role, mime, title, position }: T.AttachmentFields) =>
      change(
        "POST",
        "attachments",
        "attachmentId",
        { ownerId, role, mime, title, position, content: "" },
        async () =>
          (await read.attachments(ownerId)).findLast((each) => each.title === title && each.blobId === EMPTY_BLOB_ID),
      ),
    patchAttachment: (id: string, fields: Partial<T.AttachmentFields>) =>
      change("PATCH", route`attachments/${id}`, "attachmentId", fields, has(() => read.attachment(id), fields)),
    putAttachmentContent: (id: string, bytes: T.Bytes, old?: Replaced) =>
      put(route`attachments/${id}/content`, () => read.attachment(id), bytes, old),
    deleteAttachment: (id: string) => command("DELETE", route`attachments/${id}`, isGone(() => read.attachment(id))),

    /** Creates the note, and those above it, where they are missing. `look` finds it without creating it. */
    openCalendarNote: (period: T.Period, date: string, look: Look<T.Note>) =>
      change("GET", `calendar/${period}/${encodeSegment(date)}`, "noteId", undefined, look),
    backup: (name: string) => command("PUT", `backup/${encodeSegment(name)}`),
  };
}

function placementBody({ prefix, notePosition, isExpanded }: T.Placement): T.Placement {
  return { prefix: prefix === null ? "" : prefix, notePosition, isExpanded };
}
