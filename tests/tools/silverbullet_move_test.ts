import assert from "node:assert/strict";
import { connect, UPDATE } from "../support/client.ts";
import { onEveryServer, onStandIns } from "../support/silverbullet/mod.ts";

const open = (sb) => connect({ silverbullet: sb, rights: UPDATE });
const contents = async (sb) =>
  Object.fromEntries(
    await Promise.all((await sb.paths()).map(async (path) => [path.slice(0, -3), await sb.get(path)])),
  );

onEveryServer("a move keeps the page's bytes, links follow, and undo takes it all back", async (sb) => {
  const links = (name) =>
    `\ufeffSee [[${sb.prefix}${name}#Top|see]] and [it](${name}).\r\n\`[[${sb.prefix}A]]\` [[${sb.prefix}AB]]`;
  const before = { A: "\ufeff# Top\r\nbody  \r\n", B: links("A"), C: "A" };
  await sb.seed(before);
  await using mcp = await open(sb);
  const { fields, body } = await mcp.ok("sb_move_page", { page: "A", to: "X/A" });
  assert.deepEqual([fields.page, fields.pagesUpdated, body], ["X/A", "1", "links updated in B"]);
  assert.deepEqual(await contents(sb), { "X/A": before.A, "B": links("X/A"), "C": "A" });
  await mcp.ok("undo", { operationId: fields.operationId });
  assert.deepEqual(await contents(sb), before);
});

onEveryServer("the moved page's own links still lead where they did", async (sb) => {
  await sb.seed({ "P/A": `![](photo.png) [b](../B) [[${sb.prefix}P/A#Top]] [[#Top]] [web](https://example.com/A)` });
  await using mcp = await open(sb);
  await mcp.ok("sb_move_page", { page: "P/A", to: "Z" });
  assert.deepEqual(await contents(sb), {
    Z: `![](P/photo.png) [b](B) [[${sb.prefix}Z#Top]] [[#Top]] [web](https://example.com/A)`,
  });
});

onEveryServer("a move never overwrites, also when two moves race for one name", async (sb) => {
  await sb.seed({ A: "a", B: "b", Empty: "" });
  await using mcp = await open(sb);
  await mcp.fails("sb_move_page", { page: "A", to: "Empty" }, /already exists.*Nothing was changed/);
  await mcp.fails("sb_move_page", { page: "A", to: "[[A]]" }, /already named/);
  await mcp.fails("sb_move_page", { page: "None", to: "C" }, /no page "None"/);
  const results = await Promise.all(["A", "B"].map((page) => mcp.call("sb_move_page", { page, to: "C" })));
  assert.equal(results.filter(({ isError }) => isError).length, 1);
  assert.deepEqual(Object.values(await contents(sb)).sort(), ["", "a", "b"]);
});

onEveryServer("a move is not undone in part", async (sb) => {
  await sb.seed({ A: "a", B: `[[${sb.prefix}A]]` });
  await using mcp = await open(sb);
  const { fields } = await mcp.ok("sb_move_page", { page: "A", to: "Z" });
  await sb.put("B.md", "edited");
  await mcp.fails("undo", { operationId: fields.operationId }, /CONFLICT/);
  assert.deepEqual(await contents(sb), { B: "edited", Z: "a" });
});

onEveryServer("undoing a move takes the page's later edits along", async (sb) => {
  await sb.seed({ "P/A": "![](photo.png)\n\nText\n", "B": `[[${sb.prefix}P/A]]` });
  await using mcp = await open(sb);
  const { fields: { operationId } } = await mcp.ok("sb_move_page", { page: "P/A", to: "Z" });
  await sb.put("Z.md", "![](Q/other.png)\n\nText\n");
  await mcp.fails("undo", { operationId }, /CONFLICT.*Nothing was changed/);
  await sb.put("Z.md", "![](P/photo.png)\n\nText\n\nMine\n");
  const moved = await contents(sb);
  const undo = await mcp.ok("undo", { operationId });
  assert.deepEqual(await contents(sb), { "P/A": "![](photo.png)\n\nText\n\nMine\n", "B": `[[${sb.prefix}P/A]]` });
  await mcp.ok("undo", { operationId: undo.fields.operationId });
  assert.deepEqual(await contents(sb), moved);
});

onStandIns("a page that is edited during its move stays where it is", async (sb) => {
  await sb.seed({ A: "a", B: "[[A]]" });
  await using mcp = await open(sb);
  sb.server.intercept = ({ method }) => method === "PUT" && sb.server.store("A.md", "edited");
  await mcp.fails("sb_move_page", { page: "A", to: "Z" }, /CONFLICT.*Nothing was changed/);
  assert.deepEqual(await contents(sb), { A: "edited", B: "[[A]]" });
});

onStandIns("when the original's deletion is in doubt, the copy stays", async (sb) => {
  await sb.seed({ A: "a" });
  await using mcp = await open(sb);
  sb.server.intercept = ({ method }) => method === "DELETE" && new Response(null, { status: 504 });
  await mcp.fails("sb_move_page", { page: "A", to: "Z" }, /HTTP 504.*also in "Z"/);
  assert.deepEqual(await contents(sb), { A: "a", Z: "a" });
});

onStandIns("a link that cannot be updated is reported, and the others follow", async (sb) => {
  await sb.seed({ A: "a", B: "[[A]]", C: "[[A]]" });
  await using mcp = await open(sb);
  sb.server.intercept = ({ method, path }) =>
    method === "PUT" && path === "/.fs/B.md" && new Response(null, { status: 403 });
  const { fields, body } = await mcp.ok("sb_move_page", { page: "A", to: "Z" });
  assert.deepEqual([fields.pagesUpdated, fields.pagesNotUpdated], ["1", "1"]);
  assert.match(body, /NOT updated in B/);
  assert.deepEqual(await contents(sb), { B: "[[A]]", C: "[[Z]]", Z: "a" });
});

onStandIns("a short link follows only where the server resolves it to the page", async (sb) => {
  await sb.seed({ "P/One": "", "P/Two": "2", "Q/Two": "2", "B": "[[One]] [[Two]]" });
  await using mcp = await open(sb);
  await mcp.ok("sb_move_page", { page: "P/One", to: "Q/One" });
  await mcp.ok("sb_move_page", { page: "P/Two", to: "P/Zwei" });
  assert.equal(await sb.get("B.md"), "[[One]] [[Two]]");
  await mcp.ok("sb_move_page", { page: "Q/One", to: "Q/Eins" });
  assert.equal(await sb.get("B.md"), sb.server.isGo ? "[[One]] [[Two]]" : "[[Q/Eins]] [[Two]]");
});
