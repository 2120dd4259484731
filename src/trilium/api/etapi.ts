import { NotFoundError, UserError } from "../../lib/errors.ts";
import { route } from "./ids.ts";
import { NoRouteError, notEtapi, type ReadOptions, Transport, type TriliumEndpoint } from "./transport.ts";
import type { Attachment, Attribute, Branch, HistoryRow, Note, Revision, SearchRequest } from "./types.ts";

export interface AppInfo {
  appVersion: string;
  dataDirectory?: string;
}

/** Node refuses a request line and headers of more than 16 KB. */
const MAX_QUERY_LENGTH = 14_000;

/** Whether the server's version is 0.`minor` or later. */
export function isAtLeast({ appVersion }: AppInfo, minor: number): boolean {
  const [ownMajor = 0, ownMinor = 0] = appVersion.split(".").map((part) => parseInt(part));
  return ownMajor > 0 || ownMinor >= minor;
}

/** Whether this version has the routes for history, revisions and undeleting. */
export function hasHistory(info: AppInfo): boolean {
  return isAtLeast(info, 102);
}

/** An older server answers those routes with one of two kinds of 404, so its version tells what a 404 means. */
export async function needsHistory<T>(http: Transport, feature: string, request: Promise<T>): Promise<T> {
  try {
    return await request;
  } catch (error) {
    if (!(error instanceof NoRouteError || error instanceof NotFoundError)) throw error;
    const info = await http.get<AppInfo>("app-info", "appVersion");
    if (hasHistory(info)) throw error;
    throw new UserError(
      `${feature} needs Trilium 0.102 or later; this server is ${info.appVersion}. Trilium's own UI can do it.`,
    );
  }
}

export type Etapi = ReturnType<typeof etapiReader>;

/** ETAPI's reading routes as they are, with no access rule. */
export function etapiReader(endpoint: TriliumEndpoint, signal?: AbortSignal) {
  const http = new Transport(endpoint, signal);
  const getHistory = <T>(feature: string, path: string, key: string): Promise<T> =>
    needsHistory(http, feature, http.get<T>(path, key));
  return {
    serverTime: () => http.serverTime,
    appInfo: () => http.get<AppInfo>("app-info", "appVersion"),
    /** A text that changes whenever an attachment is added or deleted. It is empty where Trilium has no metrics. */
    attachmentCount: (): Promise<string> =>
      http.get<{ database: Record<string, number> }>("metrics?format=json", "database").then(
        ({ database }) => `${database.totalAttachments} ${database.activeAttachments}`,
        (error) => error instanceof UserError ? "" : Promise.reject(error),
      ),
    async search(request: SearchRequest): Promise<Note[]> {
      const given = Object.entries(request).filter(([, value]) => value !== undefined);
      const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
      if (query.length > MAX_QUERY_LENGTH) throw new UserError("The search is too long for Trilium. Shorten it.");
      return (await http.get<{ results: Note[] }>(`notes?${query}`, "results")).results;
    },
    async note(id: string): Promise<Note> {
      // The id `history` is also a route.
      if (id.toLowerCase() === "history") throw new NotFoundError(`Note '${id}' not found.`);
      const note = await http.get<Note>(route`notes/${id}`, "noteId");
      if (note.noteId !== id) throw notEtapi(endpoint, 200);
      // Of a deleted note whose relation has been undeleted, Trilium gives an empty ghost.
      if (note.type === undefined) throw new NotFoundError(`Note '${id}' not found.`);
      return note;
    },
    content: (id: string, options?: ReadOptions) => http.getBytes(route`notes/${id}/content`, options),
    exportNote: (id: string, format: string, stream: WritableStream<Uint8Array>) =>
      http.getBytes(route`notes/${id}/export?format=${format}`, { sink: { accepts: ({ ok }) => ok, stream } }),
    branch: (id: string) => http.get<Branch>(route`branches/${id}`, "branchId"),
    attribute: (id: string) => http.get<Attribute>(route`attributes/${id}`, "attributeId"),
    attachments: (noteId: string) => http.get<Attachment[]>(route`notes/${noteId}/attachments`, "length"),
    attachment: (id: string) => http.get<Attachment>(route`attachments/${id}`, "attachmentId"),
    attachmentContent: (id: string, options?: ReadOptions) => http.getBytes(route`attachments/${id}/content`, options),
    revisions: (noteId: string) =>
      getHistory<Revision[]>("Listing revisions", route`notes/${noteId}/revisions`, "length"),
    revision: (id: string) => getHistory<Revision>("Reading a revision", route`revisions/${id}`, "revisionId"),
    revisionContent: (id: string, options?: ReadOptions) =>
      needsHistory(http, "Reading a revision", http.getBytes(route`revisions/${id}/content`, options)),
    history: (topId: string) =>
      getHistory<HistoryRow[]>("The history of changes", route`notes/history?ancestorNoteId=${topId}`, "length"),
  };
}
