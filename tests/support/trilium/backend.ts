// The Trilium that a test talks to: a stand-in of its own, or the real server named by TRILIUM_TEST_URL and
// TRILIUM_TEST_TOKEN. A real server is shared, so keep to sandboxes and run the test files one at a time.
import { type StandIn, startStandIn } from "./server.ts";
import { isAtLeast } from "./versions.ts";
import { type Protection, webProtection } from "./web_session.ts";

/** Deleting a note sooner than 5 s after Trilium stored an image for it ends Trilium's process. */
const IMAGE_SETTLE_MS = 6000;

export type Backend = Awaited<ReturnType<typeof openTrilium>>;

export interface BackendOptions {
  /** The stand-in's version; a real server has its own. */
  version?: string;
  port?: number;
  /** Use a stand-in even when a real server is named, for tests that inject faults or read its logs. */
  standIn?: boolean;
}

export async function openTrilium(options: BackendOptions = {}) {
  const realUrl = Deno.env.get("TRILIUM_TEST_URL")?.replace(/\/+$/, "");
  const realToken = Deno.env.get("TRILIUM_TEST_TOKEN");
  const standIn = realUrl && realToken && !options.standIn ? undefined : startStandIn(options);
  const url = standIn?.url ?? realUrl ?? "";
  const token = standIn?.token ?? realToken ?? "";
  const sandboxes: string[] = [];
  let unlocked = false;

  /** `path` is below /etapi. An object is sent as JSON, text and bytes as they are. */
  async function send(method: string, path: string, body?: unknown): Promise<Response> {
    const isRaw = typeof body === "string" || body instanceof Uint8Array;
    const headers = new Headers({ authorization: token });
    if (body !== undefined) headers.set("content-type", isRaw ? "application/octet-stream" : "application/json");
    const response = await fetch(`${url}/etapi/${path.replace(/^\/(etapi\/)?/, "")}`, {
      method,
      headers,
      body: isRaw ? body as BodyInit : JSON.stringify(body),
    });
    if (response.ok) return response;
    const text = await response.text();
    const error = new Error(`${method} ${path} answered ${response.status}: ${text}`);
    throw Object.assign(error, { status: response.status, code: /"code":"(\w+)"/.exec(text)?.[1] });
  }

  const bytes = async (path: string) => await (await send("GET", path)).bytes();
  const text = async (response: Response) =>
    new TextDecoder("utf-8", { ignoreBOM: true }).decode(await response.bytes());

  /** Content routes give text whatever their mime, the others parsed JSON. */
  async function etapi(method: string, path: string, body?: unknown) {
    const response = await send(method, path, body);
    const isJson = response.headers.get("content-type")?.includes("json") && !path.endsWith("/content");
    return isJson ? await response.json() : await text(response);
  }

  /** The PUT is what makes Trilium follow the note's links. `extra` holds further create-note fields. */
  async function note(parentNoteId: string, title: string, content: string | Uint8Array = "", extra: object = {}) {
    const created = await etapi("POST", "create-note", { parentNoteId, title, type: "text", content: "", ...extra });
    const noteId: string = created.note.noteId;
    if (content.length > 0) await etapi("PUT", `notes/${noteId}/content`, content);
    return noteId;
  }

  async function attribute(fields: object): Promise<string> {
    return (await etapi("POST", "attributes", fields)).attributeId;
  }

  async function setUnlocked(open: boolean) {
    if (!protection) throw new Error("Protected notes on a real Trilium need TRILIUM_TEST_PASSWORD.");
    await (open ? protection.unlock() : protection.lock());
    unlocked = open;
  }

  async function waitForImages(sandboxId: string) {
    const since = new Date(Date.now() - 2 * IMAGE_SETTLE_MS).toISOString().replace("T", " ");
    const search = `# note.type = text AND note.utcDateModified >= "${since}"`;
    const query = new URLSearchParams({ search, ancestorNoteId: sandboxId, includeArchivedNotes: "true" });
    let safeAt = 0;
    for (const { noteId } of (await etapi("GET", `notes?${query}`)).results) {
      for (const { role, utcDateModified } of await etapi("GET", `notes/${noteId}/attachments`)) {
        if (role === "image") safeAt = Math.max(safeAt, Date.parse(utcDateModified) + IMAGE_SETTLE_MS);
      }
    }
    await new Promise((resolve) => setTimeout(resolve, Math.max(0, safeAt - Date.now())));
  }

  const version: string = standIn?.store.version ?? (await etapi("GET", "app-info")).appVersion;
  const protection = protectionFor(url, version, standIn);
  return {
    url,
    token,
    real: !standIn,
    version,
    since: (wanted: string) => isAtLeast(version, wanted),
    standIn,
    etapi,
    bytes,
    note,
    async sandbox() {
      const noteId = await note("root", "Sandbox");
      sandboxes.push(noteId);
      return noteId;
    },
    label: (noteId: string, name: string, value = "", isInheritable = false) =>
      attribute({ noteId, type: "label", name, value, isInheritable }),
    relation: (noteId: string, name: string, targetId: string) =>
      attribute({ noteId, type: "relation", name, value: targetId }),
    content: async (noteId: string) => await text(await send("GET", `notes/${noteId}/content`)),
    canProtect: protection !== undefined,
    /** Leaves the protected session as it was: closed, unless `unlock` was called. */
    async protect(noteId: string) {
      const wasUnlocked = unlocked;
      await setUnlocked(true);
      await protection?.protect(noteId);
      if (!wasUnlocked) await setUnlocked(false);
    },
    unlock: () => setUnlocked(true),
    lock: () => setUnlocked(false),
    async close() {
      if (standIn) return await standIn.close();
      if (unlocked) await setUnlocked(false);
      for (const noteId of sandboxes.splice(0)) {
        await waitForImages(noteId);
        await etapi("DELETE", `notes/${noteId}`);
      }
    },
  };
}

function protectionFor(url: string, version: string, standIn?: StandIn): Protection | undefined {
  if (!standIn) {
    const password = Deno.env.get("TRILIUM_TEST_PASSWORD");
    return password ? webProtection(url, password, version) : undefined;
  }
  const { store } = standIn;
  return {
    protect: (noteId) => store.protect(noteId),
    unlock: () => store.unlocked = true,
    lock: () => store.unlocked = false,
  };
}
