// A job that fails at any of its writes, or meets a person's edit, leaves nothing half done.
import assert from "node:assert/strict";
import { DELETION_COPY } from "../../src/lib/limits.ts";
import { notebook, PNG } from "../support/notebook.ts";
import { snapshot } from "../support/snapshot.ts";

async function scene(t) {
  const [into, source] = [await t.note("Into", "<p>a</p>"), await t.note("Source")];
  const file = { ownerId: source, title: "a.png", role: "image", mime: "image/png", content: "" };
  const { attachmentId } = await t.trilium.etapi("POST", "attachments", file);
  await t.trilium.etapi("PUT", `attachments/${attachmentId}/content`, PNG);
  await t.put(source, `<h2>One</h2><p><img src="api/attachments/${attachmentId}/image/a.png"></p><h2>Two</h2><p>b</p>`);
  const child = await t.trilium.note(source, "Child", `<p><a href="#root/${source}">up</a></p>`);
  for (const noteId of [source, child]) await t.trilium.label(noteId, "topic", "tea");
  await t.trilium.label(t.box, "label:topic", "single", true);
  await t.trilium.relation(child, "about", source);
  // Deleting waits for pictures that are only seconds old.
  for (const attachment of t.trilium.standIn.store.attachments.values()) {
    attachment.utcDateModified = "2020-01-01 00:00:00.000Z";
  }
  return { into, source, child };
}

const JOBS = {
  merge_notes: ({ source, into }) => ({ noteIds: [source], intoNoteId: into }),
  split_note: ({ source }) => ({ noteId: source }),
  rename_attribute: () => ({ name: "topic", newName: "subject" }),
};

for (const [tool, argumentsOf] of Object.entries(JOBS)) {
  Deno.test(`${tool} leaves nothing behind, whichever of its writes Trilium refuses`, async () => {
    await using t = await notebook({ standIn: true });
    const args = argumentsOf(await scene(t));
    const before = await snapshot(t);
    for (let failing = 1;; failing++) {
      let writes = 0;
      t.trilium.standIn.intercept = ({ method }) => {
        if (method === "GET" || ++writes !== failing) return;
        return Response.json({ status: 500, code: "GENERIC", message: "disk full" }, { status: 500 });
      };
      const { isError, text } = await t.call(tool, args);
      if (writes < failing) return assert.ok(!isError && failing > 5, text);
      assert.ok(isError, `write ${failing}: ${text}`);
      const operationId = /\bop\d+/.exec(text)?.[0];
      if (operationId) await t.ok("undo", { operationId });
      assert.deepEqual(await snapshot(t), before, `write ${failing}: ${text}`);
    }
  });
}

Deno.test("a merge does not delete what a person writes into a source meanwhile", async () => {
  await using t = await notebook({ standIn: true });
  const { source, into } = await scene(t);
  const progress = [];
  t.trilium.standIn.intercept = async ({ method, url }) => {
    if (method === "PUT" && url.includes(into)) await t.put(source, "<p>Theirs</p>");
  };
  const { text } = await t.call("merge_notes", JOBS.merge_notes({ source, into }), {
    onprogress: (step) => progress.push(step),
  });
  assert.match(text, /^CONFLICT.*Nothing was changed/);
  assert.deepEqual([await t.content(source), await t.content(into)], ["<p>Theirs</p>", "<p>a</p>"]);
  assert.ok(progress.length > 2);
});

Deno.test("a merge is not undone in part", async () => {
  await using t = await notebook({ standIn: true });
  const { source, into, child } = await scene(t);
  const { operationId } = (await t.ok("merge_notes", JOBS.merge_notes({ source, into }))).fields;
  await t.trilium.etapi("PATCH", `branches/${into}_${child}`, { prefix: "theirs" });
  const before = await snapshot(t);
  await t.fails("undo", { operationId }, /CONFLICT/);
  assert.deepEqual(await snapshot(t), before);
});

/** Makes every deletion too large for a copy in the journal. */
function withoutDeletionCopies() {
  const { bytes } = DELETION_COPY;
  DELETION_COPY.bytes = 1;
  return { [Symbol.dispose]: () => DELETION_COPY.bytes = bytes };
}

Deno.test("a merge whose deletion cannot be undone is not undone at all", async () => {
  await using t = await notebook({ standIn: true, version: "0.101.1" });
  using _noCopies = withoutDeletionCopies();
  const { fields } = await t.ok("merge_notes", JOBS.merge_notes(await scene(t)));
  assert.match(fields.cannotBeUndone, /0\.102/);
  const merged = await snapshot(t);
  await t.fails("undo", { operationId: fields.operationId }, /cannot be undone.*0\.102/);
  assert.deepEqual(await snapshot(t), merged);
});
