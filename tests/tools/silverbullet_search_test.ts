import assert from "node:assert/strict";
import { ALL_RIGHTS, connect } from "../support/client.ts";
import { onEveryServer, onStandIns, startSilverBullet } from "../support/silverbullet/mod.ts";

const found = async (mcp, query, args = {}) =>
  (await mcp.ok("sb_search", { query, ...args })).body.match(/^\S.*$/gm)?.map((line) => line.split(" | ")[0]).sort() ??
    [];

onEveryServer("sb_search finds words and phrases, with line, heading and excerpt", async (sb) => {
  await sb.seed({
    Garden: "\ufeff# Garden\r\n\r\n## Spring\r\n\r\nDig first. Plant red tomatoes in May. Then rest.\r\n",
    Kitchen: "Tomatoes that are red go in the sauce.",
  });
  await using mcp = await connect({ silverbullet: sb });
  assert.deepEqual(await found(mcp, "RED tomato"), ["Garden", "Kitchen"]);
  assert.deepEqual(await found(mcp, "kitchen"), ["Kitchen"]);
  const { fields, body } = await mcp.ok("sb_search", { query: "red tomatoes", mode: "phrase" });
  assert.deepEqual([fields.total, body], ["1", "Garden | line 5 | under Spring\n  Plant red tomatoes in May."]);
  assert.match((await mcp.ok("sb_search", { query: "sauce unicorn" })).text, /match: partial[^]*lacks unicorn/);
  assert.deepEqual((await mcp.ok("sb_search", { query: "red", limit: 1 })).fields, { total: "2", nextOffset: "1" });
  assert.equal((await found(mcp, "red", { offset: 1 })).length, 1);
  assert.deepEqual(await found(mcp, 'standard* "library'), []);
  await mcp.fails("sb_search", { query: " ?! " }, /no letter or digit/);
});

onEveryServer("scope goes by tag, not by name", async (sb) => {
  const meta = {
    List: "---\ntags:\n- work\n- meta/template/page\n---\nneedle",
    Inline: '\ufeff---\r\ntags: [a, "meta"]\r\n---\r\nneedle',
    Paragraph: "# Title\n#template #work\n\nneedle",
  };
  const pages = {
    "CONFIG": "needle",
    "Library/Mine": "---\ntitle: meta\ntags: metal\n---\nneedle",
    "Prose": "A needle about #meta things.\n\n- #meta\n\n```\n\n#meta\n\n```",
  };
  await sb.seed({ ...meta, ...pages });
  await using mcp = await connect({ silverbullet: sb });
  assert.deepEqual(await found(mcp, "needle", { scope: "meta" }), Object.keys(meta).sort());
  assert.deepEqual(await found(mcp, "needle", { scope: "pages" }), Object.keys(pages));
  assert.equal((await found(mcp, "needle")).length, 6);
});

for (const searchIndex of [true, false]) {
  onEveryServer(`search follows edits, ours and others', with the index ${searchIndex ? "on" : "off"}`, async (sb) => {
    await sb.seed({ A: "apple", B: "apple", C: "apple" });
    await using mcp = await connect({ silverbullet: sb, rights: ALL_RIGHTS, searchIndex });
    assert.deepEqual(await found(mcp, "apple"), ["A", "B", "C"]);
    await mcp.ok("sb_replace_in_page", { page: "A", find: "apple", replace: "melon" });
    await sb.seed({ B: "melon", D: "melon" });
    await sb.remove("C.md");
    assert.deepEqual([await found(mcp, "apple"), await found(mcp, "melon")], [[], ["A", "B", "D"]]);
  });
}

onStandIns("a warm search asks for the list, and for the pages that changed", async (sb) => {
  for (let page = 0; page < 30; page++) sb.server.store(`P${page}.md`, "text", { lastModified: 1000 });
  await using mcp = await connect({ silverbullet: sb });
  const requestsOfSearch = async () => {
    await found(mcp, "text");
    return sb.server.requests.splice(0).map(({ path }) => path);
  };
  assert.equal((await requestsOfSearch()).length, 31);
  assert.deepEqual(await requestsOfSearch(), ["/.fs"]);
  sb.server.store("P3.md", "next", { lastModified: 2000 });
  assert.deepEqual(await requestsOfSearch(), ["/.fs", "/.fs/P3.md"]);
});

onStandIns("a page that cannot be read is named, and the rest is searched", async (sb) => {
  await sb.seed({ A: "apple", Bad: "apple" });
  await using mcp = await connect({ silverbullet: sb });
  sb.server.intercept = ({ path }) => path === "/.fs/Bad.md" && new Response(null, { status: 500 });
  const { fields } = await mcp.ok("sb_search", { query: "apple" });
  assert.equal(fields.total, "1");
  assert.match(fields.notice, /Not searched: 1 page \("Bad"\)/);
  sb.server.intercept = undefined;
  assert.deepEqual(await found(mcp, "apple"), ["A", "Bad"]);
});

onStandIns("natural search is said to be unavailable where the server has none", async (sb) => {
  await using mcp = await connect({ silverbullet: sb });
  await mcp.fails("sb_search", { query: "what to cook", mode: "natural" }, /unavailable.*"words"/);
});

Deno.test("natural search uses the server's own, and hits outside the prefix neither show nor crowd", async () => {
  await using sb = startSilverBullet({ version: "edge" });
  for (let page = 0; page < 60; page++) sb.server.store(`Other ${page}.md`, "secret soup");
  await sb.seed({ "notes/Dinner": "# Dinner\nLeek soup" });
  await using mcp = await connect({ silverbullet: { ...sb, prefix: "notes/" } });
  assert.match((await mcp.ok("sb_status")).fields.searchModes, /natural/);
  const args = { query: "some warm soup", mode: "natural" };
  assert.equal((await mcp.ok("sb_search", args)).body, "Dinner | line 2\n  Leek soup");
  await mcp.fails("sb_search", { ...args, query: "x" }, /too short/);
  sb.server.intercept = ({ path }) =>
    path === "/.search/query" && Response.json({ items: [{ page: "Other 1", line: 1, excerpt: "secret" }], total: 1 });
  assert.equal((await mcp.ok("sb_search", args)).fields.total, "0");
});
