import { createHash } from "node:crypto";
import { ALL_RIGHTS, connect } from "./client.ts";
import { openTrilium } from "./trilium/backend.ts";

/** One transparent pixel. */
export const PNG = Uint8Array.fromBase64(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==",
);
export const ALL_BYTES = Uint8Array.from({ length: 256 }, (_, byte) => byte);

export const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");

/**
 * A Trilium with an empty folder `box` to work in, and a client of a server that may do everything unless `settings` say
 * otherwise: `await using t = await notebook()`. `t.trilium` reaches the back end directly.
 */
export async function notebook({ standIn, version, timeoutMs, ...settings } = {}) {
  const trilium = await openTrilium({ standIn, version });
  const box = await trilium.sandbox();
  const servers = [];
  /** Another server on the same Trilium. */
  const serve = async ({ root, writeRoot, ...others } = {}) => {
    const backend = { url: trilium.url, token: trilium.token, timeoutMs, root, writeRoot };
    servers.push(await connect({ rights: ALL_RIGHTS, ...others, trilium: backend }));
    return servers.at(-1);
  };
  const meta = (noteId) => trilium.etapi("GET", `notes/${noteId}`);
  return {
    ...await serve(settings),
    trilium,
    box,
    serve,
    /** Makes a note in the box, behind the server's back. */
    note: (title, content, extra) => trilium.note(box, title, content, extra),
    content: trilium.content,
    put: (noteId, content) => trilium.etapi("PUT", `notes/${noteId}/content`, content),
    meta,
    hash: async (noteId) => (await meta(noteId)).blobId,
    exists: (noteId) => meta(noteId).then(() => true, (error) => error.status === 404 ? false : Promise.reject(error)),
    attachments: (noteId) => trilium.etapi("GET", `notes/${noteId}/attachments`),
    /** A note's own attributes as sorted `name=value` strings. */
    owned: async (noteId) =>
      (await meta(noteId)).attributes.filter((each) => each.noteId === noteId)
        .map(({ name, value }) => value ? `${name}=${value}` : name).sort(),
    async [Symbol.asyncDispose]() {
      for (const server of servers) await server[Symbol.asyncDispose]();
      await trilium.close();
    },
  };
}

/** A temporary folder that goes away with its scope. */
export async function scratchFolder() {
  const path = await Deno.realPath(await Deno.makeTempDir());
  return { path, [Symbol.asyncDispose]: () => Deno.remove(path, { recursive: true }) };
}

const real = Deno.env.get("TRILIUM_TEST_URL") ? await openTrilium() : undefined;

/** The tests run on a real Trilium that lacks the routes of 0.102. */
export const LACKS_HISTORY = real !== undefined && Number(real.version.split(".")[1]) < 102;
/** The tests run on a real Trilium that has no spreadsheets or chats. */
export const LACKS_SHEETS = real !== undefined && Number(real.version.split(".")[1]) < 103;
/** The tests run on a real Trilium whose password they were not given. */
export const CANNOT_PROTECT = real?.canProtect === false;
