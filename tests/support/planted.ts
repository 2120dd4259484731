// Notes with a marker in every part, for tests of what must not be seen or changed.
import { Buffer } from "node:buffer";
import { LACKS_HISTORY } from "./notebook.ts";
import { readZip } from "./trilium/zip.ts";

export const MARKER = "xylomarker";
/** In every planted title and content, so that a search can aim at them without quoting the marker. */
export const BAIT = "quillwort";

/** A note under `parentId` with a label, a prefix, an attachment and a revision. Gives the id of each. */
export async function plant({ trilium }, parentId, marker = MARKER) {
  const { etapi } = trilium;
  const noteId = await trilium.note(parentId, `${BAIT} ${marker}title`, `<p>${marker}past</p>`, {
    prefix: `${marker}prefix`,
  });
  await etapi("POST", `notes/${noteId}/revision`);
  const file = { ownerId: noteId, role: "file", mime: "text/plain", title: `${marker}file`, content: `${marker}bytes` };
  const { attachmentId } = await etapi("POST", "attachments", file);
  await etapi(
    "PUT",
    `notes/${noteId}/content`,
    `<h2>Part</h2><p>${BAIT} ${marker}text <a href="#root/${noteId}?viewMode=attachments&amp;attachmentId=${attachmentId}">f</a></p>` +
      `<ul class="todo-list"><li><label class="todo-list__label"><input type="checkbox" disabled="disabled">` +
      `<span class="todo-list__label__description">${marker}task</span></label></li></ul>`,
  );
  return {
    noteId,
    branchId: `${parentId}_${noteId}`,
    attachmentId,
    attributeId: await trilium.label(noteId, "topic", `${marker}label`),
    revisionId: LACKS_HISTORY ? undefined : (await etapi("GET", `notes/${noteId}/revisions`))[0].revisionId,
  };
}

/** All that the back end holds about a note. */
export async function stateOf(t, noteId) {
  const { etapi } = t.trilium;
  const note = await t.meta(noteId);
  return {
    note,
    branches: await Promise.all(note.parentBranchIds.map((id) => etapi("GET", `branches/${id}`))),
    attachments: await t.attachments(noteId),
    revisions: LACKS_HISTORY ? [] : await etapi("GET", `notes/${noteId}/revisions`),
  };
}

/** A result as text, with its binary blocks decoded and its zips unpacked. */
export function everythingIn({ content }) {
  return content.map((block) => {
    const bytes = Buffer.from(block.data ?? block.resource?.blob ?? "", "base64");
    const files = block.resource?.mimeType === "application/zip" ? [...readZip(bytes)].flat() : [];
    return [JSON.stringify(block), bytes, ...files].join("\n");
  }).join("\n");
}

export const clone = (t, noteId, parentNoteId) => t.trilium.etapi("POST", "branches", { noteId, parentNoteId });

/** A `notebook` whose client is confined to the folder `inside`, by TRILIUM_ROOT or as `setting` says. */
export async function confine(t, setting = "root", others = {}) {
  const [inside, outside] = [await t.note("Inside"), await t.note(`${MARKER} outside`)];
  return { inside, outside, mcp: await t.serve({ [setting]: inside, ...others }) };
}
