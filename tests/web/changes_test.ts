import assert from "node:assert/strict";
import { notebook } from "../support/notebook.ts";
import { logIn, serveWeb, Visitor } from "../support/oauth.ts";

const cardsOf = ({ document }) => [...document.querySelectorAll(".cards > li")];
const linkOf = ({ document }, text) =>
  [...document.querySelectorAll("a")].find((link) => link.textContent === text).getAttribute("href");

async function scene(t, stack) {
  const site = stack.use(await serveWeb({ trilium: t.trilium }));
  const connect = async (client_name) =>
    stack.use(await logIn(site, { metadata: { client_name }, consent: { access: "write" } }));
  return { owner: new Visitor(site), connect };
}

Deno.test("changes are listed by client and in pages, and notes and names stay text", async () => {
  await using t = await notebook({ standIn: true });
  await using stack = new AsyncDisposableStack();
  const { owner, connect } = await scene(t, stack);
  const markup = "<img src=x> & co";
  const [phone, laptop] = [await connect(markup), await connect("Laptop")];
  const noteId = await t.note(markup, "<p>Tea</p>");
  await phone.ok("append_to_note", { noteId, content: `\`${markup}\`` });
  for (let count = 0; count < 16; count++) await laptop.ok("append_to_note", { noteId, content: `Cup ${count}` });

  const first = await owner.openAsOwner("/");
  assert.match(cardsOf(first)[0].querySelector("ins").textContent, /Cup 15/);
  assert.deepEqual([cardsOf(first).length, cardsOf(await owner.open(linkOf(first, "Older"))).length], [15, 2]);
  const filtered = await owner.open(linkOf(first, markup));
  const [card, ...others] = cardsOf(filtered);
  assert.deepEqual([others, filtered.document.querySelector("main img")], [[], null]);
  for (const part of ["h2", "strong", "ins"]) assert.ok(card.querySelector(part).textContent.includes(markup), part);
});

Deno.test("an undo that conflicts says so and changes nothing, and a hidden note leaves the page", async () => {
  await using t = await notebook({ standIn: true });
  await using stack = new AsyncDisposableStack();
  const { owner, connect } = await scene(t, stack);
  const noteId = await t.note("Tea", "<p>Sencha is mild.</p>");
  const edit = { noteId, edits: [{ find: "mild", replace: "sweet" }] };
  const { operationId } = (await (await connect("Phone")).ok("edit_note", edit)).fields;
  await t.put(noteId, "<p>Sencha is bitter.</p>");
  const refused = await owner.submit(await owner.openAsOwner("/"));
  assert.equal(refused.status, 409);
  assert.match(refused.document.querySelector("[role=alert]").textContent, /CONFLICT/);
  assert.equal(await t.content(noteId), "<p>Sencha is bitter.</p>");

  await t.trilium.label(noteId, "excludeFromLlm");
  for (const path of ["/", `/changes/${operationId}`]) {
    assert.doesNotMatch((await owner.open(path)).source, /Sencha|Tea/);
  }
});
