// What only the stand-in offers: its logs, fault injection and the demo's notes.
import assert from "node:assert/strict";
import { openTrilium } from "../support/trilium/backend.ts";
import { addSampleNotes } from "../support/trilium/samples.ts";

function withStandIn(name, run, options = {}) {
  Deno.test(name, async () => {
    const trilium = await openTrilium({ standIn: true, ...options });
    try {
      await run(trilium, trilium.standIn);
    } finally {
      await trilium.close();
    }
  });
}

withStandIn("an external image is recorded, never fetched, and a quick delete is a crash", async (trilium, standIn) => {
  const src = `${standIn.url}/picture.png`;
  const noteId = await trilium.note("root", "Remote", `<img src="${src}">`);
  await trilium.etapi("DELETE", `notes/${noteId}`);
  assert.deepEqual(standIn.fetchedImages, [src]);
  assert.deepEqual(standIn.requests.map(({ method }) => method), ["POST", "PUT", "DELETE"]);
  assert.equal(standIn.crashes.length, 1);
});

withStandIn("an intercept can answer, or read a request and let it through", async (trilium, standIn) => {
  const bodies = [];
  standIn.intercept = async (request) => {
    if (request.method === "GET") return new Response("down", { status: 502 });
    bodies.push(await request.text());
  };
  await trilium.etapi("PUT", "notes/root/content", "<p>hello</p>");
  await assert.rejects(trilium.content("root"), { status: 502 });
  assert.deepEqual([bodies, standIn.store.note("root").content.toString()], [["<p>hello</p>"], "<p>hello</p>"]);
});

Deno.test("closing does not wait for an intercept that never answers", async () => {
  const trilium = await openTrilium({ standIn: true });
  const arrived = Promise.withResolvers();
  trilium.standIn.intercept = () => new Promise(() => arrived.resolve());
  const refused = assert.rejects(trilium.content("root"));
  await arrived.promise;
  await trilium.close();
  await refused;
});

withStandIn("before 0.102 the history routes do not exist", async (trilium) => {
  await assert.rejects(trilium.etapi("GET", "notes/history"), { status: 404, code: "NOTE_NOT_FOUND" });
  await assert.rejects(trilium.etapi("GET", "notes/root/revisions"), { status: 404, code: undefined });
}, { version: "0.101.1" });

withStandIn("the sample notes link to each other and fill the journal", async (trilium) => {
  const ids = await addSampleNotes(trilium);
  const search = async (query) => (await trilium.etapi("GET", `notes?search=${encodeURIComponent(query)}`)).results;
  assert.equal((await search(`~internalLink.noteId = ${ids["Kitchen renovation"]}`)).length, 2);
  assert.equal((await search(`#dateNote AND note.ancestors.noteId = ${ids.Journal}`)).length, 3);
  assert.equal((await search("#excludeFromLlm")).length, 1);
});
