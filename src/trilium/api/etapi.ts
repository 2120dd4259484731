import { NotFoundError, UserError } from "../../lib/errors.ts";
import { encodeSegment } from "../../lib/url_path.ts";
import { NoRouteError } from "./answers.ts";
import { checkId, route } from "./ids.ts";
import { type ReadOptions, Transport } from "./transport.ts";
import type {
  Attachment,
  AttachmentFields,
  Attribute,
  Branch,
  Bytes,
  HistoryRow,
  NewAttribute,
  NewNote,
  Note,
  NoteFields,
  Placement,
  Revision,
  SearchRequest,
} from "./types.ts";

export { endpointOf } from "./transport.ts";

export interface AppInfo {
  appVersion: string;
}

export type Period = "days" | "weeks" | "months" | "years";

/** Node refuses a request line and headers of more than 16 KB. */
const MAX_QUERY_LENGTH = 14_000;

/** Whether this version has the routes for history, revisions and undeleting. */
export function hasHistory({ appVersion }: AppInfo): boolean {
  const [major = 0, minor = 0] = appVersion.split(".").map((part) => parseInt(part));
  return major > 0 || minor >= 102;
}

/** ETAPI's routes as they are, with no policy. */
export class Etapi extends Transport {
  appInfo(): Promise<AppInfo> {
    return this.get("app-info");
  }

  async search(request: SearchRequest): Promise<Note[]> {
    const given = Object.entries(request).filter(([, value]) => value !== undefined);
    const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
    if (query.length > MAX_QUERY_LENGTH) throw new UserError("The search is too long for Trilium. Shorten it.");
    return (await this.get<{ results: Note[] }>(`notes?${query}`)).results;
  }

  async note(noteId: string): Promise<Note> {
    const note = await this.get<Note>(route`notes/${noteId}`);
    // The id `history` is also a route.
    if (note.noteId !== noteId) throw new NotFoundError(`Note '${noteId}' not found.`);
    return note;
  }

  content(noteId: string, options?: ReadOptions): Promise<Bytes> {
    return this.getBytes(route`notes/${noteId}/content`, options);
  }

  createNote(note: NewNote): Promise<{ note: Note; branch: Branch }> {
    return this.change("POST", "create-note", note);
  }

  patchNote(noteId: string, fields: NoteFields): Promise<Note> {
    return this.change("PATCH", route`notes/${noteId}`, fields);
  }

  putContent(noteId: string, bytes: Bytes): Promise<void> {
    return this.command("PUT", route`notes/${noteId}/content`, bytes);
  }

  deleteNote(noteId: string): Promise<void> {
    return this.command("DELETE", route`notes/${noteId}`);
  }

  async exportNote(noteId: string, format: "html" | "markdown", stream: WritableStream<Uint8Array>): Promise<void> {
    const accepts = (response: Response): boolean => response.ok;
    await this.getBytes(route`notes/${noteId}/export?format=${format}`, { sink: { accepts, stream } });
  }

  branch(branchId: string): Promise<Branch> {
    return this.get(route`branches/${branchId}`);
  }

  /** For a pair that exists, this resets every field that is left out. */
  postBranch(noteId: string, parentNoteId: string, placement: Placement): Promise<Branch> {
    return this.change("POST", "branches", { noteId, parentNoteId, ...placementBody(placement) });
  }

  patchBranch(branchId: string, placement: Placement): Promise<Branch> {
    return this.change("PATCH", route`branches/${branchId}`, placementBody(placement));
  }

  deleteBranch(branchId: string): Promise<void> {
    return this.command("DELETE", route`branches/${branchId}`);
  }

  refreshOrder(parentNoteId: string): Promise<void> {
    return this.command("POST", route`refresh-note-ordering/${parentNoteId}`);
  }

  attribute(attributeId: string): Promise<Attribute> {
    return this.get(route`attributes/${attributeId}`);
  }

  /** With the id of an existing attribute, this takes that attribute over. */
  postAttribute({ attributeId, noteId, type, name, value, isInheritable, position }: NewAttribute): Promise<Attribute> {
    return this.change("POST", "attributes", { attributeId, noteId, type, name, value, isInheritable, position });
  }

  patchLabel(attributeId: string, fields: { value: string; position?: number }): Promise<Attribute> {
    return this.change("PATCH", route`attributes/${attributeId}`, fields);
  }

  deleteAttribute(attributeId: string): Promise<void> {
    return this.command("DELETE", route`attributes/${attributeId}`);
  }

  attachments(noteId: string): Promise<Attachment[]> {
    return this.get(route`notes/${noteId}/attachments`);
  }

  attachment(attachmentId: string): Promise<Attachment> {
    return this.get(route`attachments/${attachmentId}`);
  }

  attachmentContent(attachmentId: string, options?: ReadOptions): Promise<Bytes> {
    return this.getBytes(route`attachments/${attachmentId}/content`, options);
  }

  postAttachment(ownerId: string, { role, mime, title, position }: AttachmentFields): Promise<Attachment> {
    return this.change("POST", "attachments", { ownerId, role, mime, title, position, content: "" });
  }

  patchAttachment(attachmentId: string, fields: Partial<AttachmentFields>): Promise<Attachment> {
    return this.change("PATCH", route`attachments/${attachmentId}`, fields);
  }

  putAttachmentContent(attachmentId: string, bytes: Bytes): Promise<void> {
    return this.command("PUT", route`attachments/${attachmentId}/content`, bytes);
  }

  deleteAttachment(attachmentId: string): Promise<void> {
    return this.command("DELETE", route`attachments/${attachmentId}`);
  }

  /** Creates the note, and those above it, where they are missing. */
  openCalendarNote(period: Period, date: string): Promise<Note> {
    return this.change("GET", `calendar/${period}/${encodeSegment(date)}`);
  }

  backup(name: string): Promise<void> {
    return this.command("PUT", `backup/${encodeSegment(name)}`);
  }

  postRevision(noteId: string): Promise<void> {
    return this.command("POST", route`notes/${noteId}/revision`);
  }

  revisions(noteId: string): Promise<Revision[]> {
    return this.#since102("Listing revisions", this.get(route`notes/${noteId}/revisions`));
  }

  revision(revisionId: string): Promise<Revision> {
    return this.#since102("Reading a revision", this.get(route`revisions/${revisionId}`));
  }

  revisionContent(revisionId: string, options?: ReadOptions): Promise<Bytes> {
    return this.#since102("Reading a revision", this.getBytes(route`revisions/${revisionId}/content`, options));
  }

  history(ancestorNoteId: string): Promise<HistoryRow[]> {
    return this.#since102(
      "The history of changes",
      this.get(`notes/history?ancestorNoteId=${checkId(ancestorNoteId)}`),
    );
  }

  async undelete(noteId: string): Promise<void> {
    await this.#since102("Undeleting", this.change("POST", route`notes/${noteId}/undelete`));
  }

  /** An older server answers these routes with one of two kinds of 404, so its version tells what a 404 means. */
  async #since102<T>(feature: string, request: Promise<T>): Promise<T> {
    try {
      return await request;
    } catch (error) {
      if (!(error instanceof NoRouteError || error instanceof NotFoundError)) throw error;
      const info = await this.appInfo();
      if (hasHistory(info)) throw error;
      throw new UserError(
        `${feature} needs Trilium 0.102 or later; this server is ${info.appVersion}. Trilium's own UI can do it.`,
      );
    }
  }
}

function placementBody({ prefix, notePosition, isExpanded }: Placement): Placement {
  return { prefix: prefix === null ? "" : prefix, notePosition, isExpanded };
}
