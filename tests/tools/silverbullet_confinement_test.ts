import assert from "node:assert/strict";
import { ALL_RIGHTS, connect } from "../support/client.ts";
import { onEveryServer, onStandIns } from "../support/silverbullet/mod.ts";

const LUA = "```space-lua\nprint(1)\n```";
const inNotes = (sb) => connect({ silverbullet: { ...sb, prefix: `${sb.prefix}notes/` }, rights: ALL_RIGHTS });

onStandIns("a name that could leave the folder is refused before any request", async (sb) => {
  await using mcp = await inNotes(sb);
  const escapes = ["../Top", "a/../../Top", "[[../Top]]", "%2e%2e/Top", "%252E%252E/Top", "a%2F..%2FTop", "..\\Top"];
  for (const page of [...escapes, ".git/config", "a/.git/x", "../Top#x", "//Top", "a\0b", "", "x".repeat(300)]) {
    for (
      const [tool, args] of [
        ["sb_read_page", { page }],
        ["sb_write_page", { page, content: "x" }],
        ["sb_append_to_page", { page, content: "x" }],
        ["sb_replace_in_page", { page, find: "a", replace: "b" }],
        ["sb_delete_page", { page }],
        ["sb_move_page", { page, to: "B" }],
        ["sb_move_page", { page: "A#b", to: page }],
      ]
    ) await mcp.fails(tool, args, /is not a page name/);
  }
  assert.deepEqual(sb.server.requests, []);
});

onEveryServer("the prefix confines reads, lists, search, moves and link updates", async (sb) => {
  const link = `[[${sb.prefix}notes/A]]`;
  const outside = { "Top": `secret ${link}`, "Notes/Upper": "secret", "notes2/Near": "secret" };
  await sb.seed({ ...outside, "notes/A": "inside", "notes/B": link, "notes/notes/A": "nested" });
  await using mcp = await inNotes(sb);
  const read = async (page) => (await mcp.ok("sb_read_page", { page })).body;
  assert.deepEqual((await mcp.ok("sb_list_pages")).body.match(/^\S+/gm), ["A", "B", "notes/A"]);
  assert.equal((await mcp.ok("sb_status")).fields.pages, "3");
  assert.deepEqual([await read("/A"), await read("notes/A"), await read(link)], ["inside", "nested", "inside"]);
  assert.equal(await read(`${sb.prefix}notes/B`), link);
  for (const page of ["Top", "/Top", "top", `[[${sb.prefix}Top]]`]) {
    await mcp.fails("sb_read_page", { page }, /no page.*exact/);
  }
  assert.equal((await mcp.ok("sb_search", { query: "secret" })).fields.total, "0");

  const moved = await mcp.ok("sb_move_page", { page: "A", to: "/Top" });
  assert.match(moved.fields.notice, /outside/);
  assert.deepEqual([await sb.get("notes/Top.md"), await sb.get("notes/B.md")], ["inside", `[[${sb.prefix}notes/Top]]`]);
  for (const [name, text] of Object.entries(outside)) assert.equal(await sb.get(`${name}.md`), text);
  const routes = (sb.server?.requests ?? []).map(({ path }) => path.split("/")[1]);
  assert.ok(routes.every((route) => [".fs", ".config", ".ping", ".search"].includes(route)));
});

onEveryServer("without ALLOW_SCRIPTS no write adds code", async (sb) => {
  await sb.seed({ A: "text" });
  await using mcp = await connect({ silverbullet: sb, rights: ALL_RIGHTS });
  for (const content of [LUA, "~~~space-style\na{}\n~~~", "${1 + 1}", "<img src=x onerror=go()>"]) {
    await mcp.fails("sb_write_page", { page: "New", content }, /ALLOW_SCRIPTS.*Nothing was changed/);
    await mcp.fails("sb_append_to_page", { page: "A", content }, /line 3.*ALLOW_SCRIPTS/);
    await mcp.fails("sb_replace_in_page", { page: "A", find: "text", replace: content }, /ALLOW_SCRIPTS/);
  }
  for (const page of ["_plug/x.plug.js", "x.plug.js", "x.plug.js?", "x.plug%2ejs"]) {
    await mcp.call("sb_write_page", { page, content: "x" });
  }
  await mcp.fails("sb_move_page", { page: "A", to: "x.plug.js" }, /only pages are written/);
  assert.deepEqual([await sb.paths(), await sb.get("A.md")], [["A.md", "x.plug.js?.md"], "text"]);

  await using trusted = await connect({ silverbullet: sb, rights: ALL_RIGHTS, allowScripts: true });
  await trusted.ok("sb_write_page", { page: "A", content: `${LUA}\n\${1}` });
  assert.equal(await sb.get("A.md"), `${LUA}\n\${1}`);
});

onEveryServer("code cannot be put together over two edits", async (sb) => {
  await using mcp = await connect({ silverbullet: sb, rights: ALL_RIGHTS });
  for (
    const [harmless, tool, args] of [
      ["$", "sb_append_to_page", { content: "{1}", separator: "" }],
      ["${1", "sb_append_to_page", { content: "}", separator: "" }],
      ["```space-", "sb_append_to_page", { content: "lua\nprint(1)", separator: "" }],
      ["```lua\nprint(1)\n```", "sb_replace_in_page", { find: "lua", replace: "space-lua" }],
      ["$X{1}", "sb_replace_in_page", { find: "X", replace: "" }],
      ["Type `${1}`.", "sb_replace_in_page", { find: "`", replace: "", all: true }],
      [`\`\`\`\`\n${LUA}\n\`\`\`\``, "sb_replace_in_page", { find: "````", replace: "", all: true }],
      ["```sh\necho ${HOME}\n```", "sb_append_to_page", { content: "#meta/template/page" }],
      ["```sh\necho ${HOME}\n```", "sb_append_to_page", { content: "![[A@8]]" }],
    ]
  ) {
    await mcp.ok("sb_write_page", { page: "A", content: harmless });
    await mcp.fails(tool, { page: "A", ...args }, /ALLOW_SCRIPTS/);
    assert.equal(await sb.get("A.md"), harmless);
  }
});

onEveryServer("the rest of a page with scripts stays editable, and the scripts do not", async (sb) => {
  await sb.seed({ A: `Intro \${count(1)} here.\n\n${LUA}\n`, Open: "```space-lua\nprint(1)" });
  await using mcp = await connect({ silverbullet: sb, rights: ALL_RIGHTS });
  await mcp.ok("sb_replace_in_page", { page: "A", find: "Intro", replace: "# Title\n\nSum" });
  await mcp.ok("sb_append_to_page", { page: "A", content: "End" });
  await mcp.fails("sb_replace_in_page", { page: "A", find: "print(1)", replace: "print(2)" }, /ALLOW_SCRIPTS/);
  await mcp.fails("sb_replace_in_page", { page: "A", find: "count", replace: "other" }, /ALLOW_SCRIPTS/);
  await mcp.fails("sb_append_to_page", { page: "A", content: LUA }, /ALLOW_SCRIPTS/);
  await mcp.fails("sb_append_to_page", { page: "Open", content: "print(2)" }, /ALLOW_SCRIPTS/);
  await mcp.ok("sb_move_page", { page: "A", to: "B" });
  assert.equal(await sb.get("B.md"), `# Title\n\nSum \${count(1)} here.\n\n${LUA}\n\nEnd`);
});
