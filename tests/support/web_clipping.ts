import { connect, UPDATE } from "./client.ts";
import { openTrilium } from "./trilium/backend.ts";

/** A server that may clip from `site` alone, into a sandbox that is its writable root. */
export async function openClipping(site, { standIn, ...settings } = {}) {
  const trilium = await openTrilium({ standIn });
  const sandbox = await trilium.sandbox();
  const mcp = await connect({
    trilium: { url: trilium.url, token: trilium.token, writeRoot: sandbox },
    rights: UPDATE,
    clipAllowedHosts: [site.host],
    searchIndex: false,
    ...settings,
  });
  const note = (noteId) => trilium.etapi("GET", `notes/${noteId}`);
  return {
    trilium,
    sandbox,
    mcp,
    note,
    children: async (noteId = sandbox) => (await note(noteId)).childNoteIds,
    /** Clips a path of the site, and gives the reply with what Trilium then holds. */
    async clip(path, args = {}) {
      const { json: reply } = await mcp.ok("clip_url", { url: site.url(path), ...args });
      const stored = await note(reply.noteId);
      return {
        reply,
        note: stored,
        labels: Object.fromEntries(stored.attributes.map(({ name, value }) => [name, value])),
        content: await trilium.content(reply.noteId),
        attachments: await trilium.etapi("GET", `notes/${reply.noteId}/attachments`),
      };
    },
    async [Symbol.asyncDispose]() {
      await mcp[Symbol.asyncDispose]();
      await trilium.close();
    },
  };
}
