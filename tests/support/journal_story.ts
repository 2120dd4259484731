// The operations that tests/fixtures/journal-1 holds, with every kind of change. They give the same ids each time.
import { ALL_RIGHTS, connect } from "./client.ts";
import { notebook } from "./notebook.ts";
import { startSilverBullet } from "./silverbullet/mod.ts";
import { countedIds } from "./trilium/model.ts";

/** Both back ends as they were before the first operation. */
export async function storyStage() {
  const stack = new AsyncDisposableStack();
  using _ids = countedIds("stage");
  const t = stack.use(await notebook({ standIn: true }));
  const sb = stack.use(startSilverBullet());
  await sb.seed({ Page: "\ufeffSüß\r\n", Gone: "Bye\n" });
  for (const noteId of ["plan", "shelf", "loose", "trash", "twice", "back", "files"]) {
    await t.note(noteId, `<p>Buy quince for the ${noteId}</p>`, { noteId });
  }
  await t.trilium.etapi("POST", "branches", { noteId: "twice", parentNoteId: "shelf" });
  await t.trilium.etapi("DELETE", "notes/back");
  const label = { attributeId: "year", noteId: "plan", type: "label", name: "year", value: "1954" };
  await t.trilium.etapi("POST", "attributes", label);
  const attach = async (title) => {
    const fields = { ownerId: "files", role: "file", mime: "text/plain", title, content: title, position: 10 };
    return (await t.trilium.etapi("POST", "attachments", fields)).attachmentId;
  };
  const [kept, dropped] = [await attach("a.txt"), await attach("b.txt")];
  const steps = [
    ["edit_note", { noteId: "plan", edits: [{ find: "quince", replace: "plums" }] }],
    ["update_note_metadata", { noteId: "plan", title: "Plän" }],
    ["create_note", { noteId: "fresh", parentNoteId: "shelf", title: "New", content: "Text" }],
    ["create_branch", { noteId: "plan", parentNoteId: "shelf" }],
    ["update_branch", { branchId: "shelf_plan", prefix: "A" }],
    ["delete_branch", { branchId: "shelf_twice" }],
    ["move_notes", { noteIds: ["loose"], parentNoteId: "shelf" }],
    ["update_attribute", { attributeId: "year", value: "1955" }],
    ["create_attribute", { noteId: "shelf", type: "relation", name: "about", value: "plan" }],
    ["create_attachment", { ownerId: "shelf", title: "c.txt", content: "c" }],
    ["update_attachment_metadata", { attachmentId: kept, title: "d.txt" }],
    ["update_attachment_content", { attachmentId: kept, attachmentContent: "d" }],
    ["delete_attachment", { attachmentId: dropped }],
    ["delete_note", { noteId: "trash" }],
    ["undelete_note", { noteId: "back" }],
    ["create_note_revision", { noteId: "shelf" }],
    ["sb_append_to_page", { page: "Page", content: "More" }],
    ["sb_delete_page", { page: "Gone" }],
  ];
  const serve = async (stateDir) =>
    stack.use(await connect({ trilium: t.trilium, silverbullet: sb, rights: ALL_RIGHTS, stateDir }));
  return {
    t,
    sb,
    steps,
    serve,
    async play(server) {
      for (const [at, [tool, args]] of steps.entries()) {
        using _ids = countedIds(`step${at}`);
        await server.ok(tool, args);
      }
    },
    [Symbol.asyncDispose]: () => stack.disposeAsync(),
  };
}
