import { NotFoundError, UserError } from "../../lib/errors.ts";
import { checkId, route } from "./ids.ts";
import { NoRouteError, type ReadOptions, Transport } from "./transport.ts";
import type { Attachment, Attribute, Branch, Bytes, HistoryRow, Note, Revision, SearchRequest } from "./types.ts";

export interface AppInfo {
  appVersion: string;
}

/** Node refuses a request line and headers of more than 16 KB. */
const MAX_QUERY_LENGTH = 14_000;

/** Whether this version has the routes for history, revisions and undeleting. */
export function hasHistory({ appVersion }: AppInfo): boolean {
  const [major = 0, minor = 0] = appVersion.split(".").map((part) => parseInt(part));
  return major > 0 || minor >= 102;
}

/** ETAPI's reading routes as they are, with no access rule. */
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

  async exportNote(noteId: string, format: "html" | "markdown", stream: WritableStream<Uint8Array>): Promise<void> {
    const accepts = (response: Response): boolean => response.ok;
    await this.getBytes(route`notes/${noteId}/export?format=${format}`, { sink: { accepts, stream } });
  }

  branch(branchId: string): Promise<Branch> {
    return this.get(route`branches/${branchId}`);
  }

  attribute(attributeId: string): Promise<Attribute> {
    return this.get(route`attributes/${attributeId}`);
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

  revisions(noteId: string): Promise<Revision[]> {
    return this.needsHistory("Listing revisions", this.get(route`notes/${noteId}/revisions`));
  }

  revision(revisionId: string): Promise<Revision> {
    return this.needsHistory("Reading a revision", this.get(route`revisions/${revisionId}`));
  }

  revisionContent(revisionId: string, options?: ReadOptions): Promise<Bytes> {
    return this.needsHistory("Reading a revision", this.getBytes(route`revisions/${revisionId}/content`, options));
  }

  history(ancestorNoteId: string): Promise<HistoryRow[]> {
    return this.needsHistory(
      "The history of changes",
      this.get(`notes/history?ancestorNoteId=${checkId(ancestorNoteId)}`),
    );
  }

  /** An older server answers these routes with one of two kinds of 404, so its version tells what a 404 means. */
  protected async needsHistory<T>(feature: string, request: Promise<T>): Promise<T> {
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
