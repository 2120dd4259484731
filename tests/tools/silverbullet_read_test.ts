import assert from "node:assert/strict";
import { ALL_RIGHTS, connect, UPDATE } from "../support/client.ts";
import { etagOf, onEveryServer, onStandIns } from "../support/silverbullet/mod.ts";

const names = ({ body }) => body.split("\n").filter(Boolean).map((line) => line.split(" | ")[0]);

onStandIns("the switches decide which SilverBullet tools there are, and none mentions Trilium", async (sb) => {
  const offered = async (rights) => {
    await using mcp = await connect({ silverbullet: sb, rights, tools: "compact" });
    const tools = await mcp.tools();
    assert.doesNotMatch(JSON.stringify(tools) + mcp.client.getInstructions(), /trilium/i);
    return tools.map(({ name }) => name).sort();
  };
  const readers = ["list_changes", "sb_list_pages", "sb_read_page", "sb_search", "sb_status"];
  const writers = ["sb_append_to_page", "sb_move_page", "sb_replace_in_page", "sb_write_page", "undo"];
  assert.deepEqual(await offered(undefined), readers);
  assert.deepEqual(await offered(UPDATE), [...readers, ...writers].sort());
  assert.deepEqual(await offered(ALL_RIGHTS), [...readers, ...writers, "sb_delete_page"].sort());
  assert.equal(sb.server.requests.length, 0);
});

onEveryServer("sb_status checks the token", async (sb) => {
  await sb.seed({ A: "a" });
  await using mcp = await connect({ silverbullet: sb });
  const { fields } = await mcp.ok("sb_status");
  assert.equal(fields.token, "accepted");
  assert.ok(Number(fields.pages) >= 1);
  await using stranger = await connect({ silverbullet: { ...sb, token: "wrong-secret" } });
  const { text } = await stranger.fails("sb_status", {}, /refused the token.*SB_AUTH_TOKEN/);
  assert.doesNotMatch(text, /wrong-secret/);
});

onStandIns("sb_status tells of an open or read-only server, and of ignored conditions, and only reads", async (sb) => {
  await using mcp = await connect({ silverbullet: { ...sb, token: "anything" } });
  Object.assign(sb.server, { open: true, readOnly: true });
  for (const _ of ["in an empty space", "with a page"]) {
    const { fields } = await mcp.ok("sb_status");
    assert.match(fields.token, /open to anyone/);
    assert.equal(fields.serverReadOnly, "true");
    assert.match(fields.conditionalWrites, sb.server.isGo ? /^ignored/ : /^honoured/);
    sb.server.store("A.md", "a");
  }
  assert.ok(sb.server.requests.every(({ method }) => method === "GET"));
});

onEveryServer("an address with a path part too many is an error, never a success", async (sb) => {
  await using mcp = await connect({ silverbullet: { ...sb, url: `${sb.url}/extra` }, rights: ALL_RIGHTS });
  const page = "Lost";
  for (
    const [tool, args] of [
      ["sb_status", {}],
      ["sb_list_pages", {}],
      ["sb_read_page", { page }],
      ["sb_search", { query: "lost" }],
      ["sb_write_page", { page, content: "x" }],
      ["sb_append_to_page", { page, content: "x" }],
      ["sb_delete_page", { page }],
    ]
  ) await mcp.fails(tool, args, /not from SilverBullet's API.*SB_URL/);
  assert.deepEqual(await sb.paths(), []);
});

onStandIns("an address without the server's URL prefix is not taken for a missing page", async (sb) => {
  await sb.seed({ A: "a" });
  await using right = await connect({ silverbullet: sb });
  assert.equal((await right.ok("sb_read_page", { page: "A" })).body, "a");
  await using wrong = await connect({ silverbullet: { ...sb, url: sb.url.replace("/notes", "") } });
  await wrong.fails("sb_read_page", { page: "A" }, /SB_URL.*URL prefix/);
}, { urlPrefix: "/notes" });

onEveryServer("sb_list_pages filters, sorts and pages", async (sb) => {
  await sb.put("Work/b.md", "b", { "X-Last-Modified": "1700000300000" });
  await sb.put("Work/A.md", "a", { "X-Last-Modified": "1700000100000" });
  await sb.put("Work/C.md", "c", { "X-Last-Modified": "1700000200000" });
  await sb.put("Work/photo.png", "png");
  await sb.put("Home.md", "h");
  await using mcp = await connect({ silverbullet: sb });
  const list = (args) => mcp.ok("sb_list_pages", { prefix: "/work", ...args });
  assert.deepEqual(names(await list()), ["Work/A", "Work/b", "Work/C"]);
  assert.deepEqual(names(await list({ sort: "modified" })), ["Work/b", "Work/C", "Work/A"]);
  assert.match((await list({ includeAttachments: true })).body, /^Work\/photo\.png \| 3 B .* attachment$/m);
  assert.deepEqual((await list({ limit: 2 })).fields, { total: "3", nextOffset: "2" });
  assert.deepEqual(names(await list({ limit: 2, offset: 2 })), ["Work/C"]);
});

onEveryServer("a page is read by any form of its name", async (sb) => {
  await sb.seed({ "Projects/Alpha": "alpha", "C": "c", "a^b": "caret", "Odd#one": "odd", "Odd": "even" });
  await using mcp = await connect({ silverbullet: sb });
  const read = async (page) => (await mcp.ok("sb_read_page", { page })).body;
  const forms = [
    "N",
    " /N ",
    "N.md",
    "[[N]]",
    "![[N]]",
    "[[N#Top|see]]",
    "[[^N]]",
    "N#Status",
    "N@12",
    "N@L2C3",
    "N$here",
  ];
  for (const form of forms) assert.equal(await read(form.replace("N", "Projects/Alpha")), "alpha", form);
  assert.equal(await read("a^b"), "caret");
  assert.equal(await read("Odd#one"), "odd");
  await mcp.fails("sb_read_page", { page: "C# notes" }, /no page "C# notes"/);
  await mcp.fails("sb_read_page", { page: "projects/ALPHA" }, /Did you mean "Projects\/Alpha"/);
});

onEveryServer("sb_read_page gives lines, and the ETag of the stored bytes", async (sb) => {
  const stored = "\ufeffone\r\ntwo\r\nthree\r\n";
  await sb.seed({ A: stored, Empty: "" });
  await using mcp = await connect({ silverbullet: sb });
  const whole = await mcp.ok("sb_read_page", { page: "A" });
  assert.deepEqual([whole.body, whole.fields.etag, whole.fields.lines], [stored.slice(1), etagOf(stored), "3"]);
  const part = await mcp.ok("sb_read_page", { page: "A", fromLine: 2, toLine: 2 });
  assert.deepEqual([part.body, part.fields.lines], ["two\r\n", "2-2 of 3"]);
  assert.equal((await mcp.ok("sb_read_page", { page: "A", fromLine: 3, toLine: 99 })).body, "three\r\n");
  assert.equal((await mcp.ok("sb_read_page", { page: "Empty" })).body, "");
  await mcp.fails("sb_read_page", { page: "A", fromLine: 4 }, /last line is 3/);
  await mcp.fails("sb_read_page", { page: "A", fromLine: 3, toLine: 2 }, /before fromLine/);
});

onEveryServer("a long page comes in pieces, and only the last one's etag lets it be replaced", async (sb) => {
  const long = Array.from({ length: 3000 }, (_, line) => `Line ${line} of a long page.\n`).join("") +
    "x".repeat(40_000);
  await sb.seed({ Long: long });
  await using mcp = await connect({ silverbullet: sb, rights: UPDATE });
  const pieces = [await mcp.ok("sb_read_page", { page: "Long" })];
  for (let offset; (offset = pieces.at(-1).fields.nextOffset);) {
    pieces.push(await mcp.ok("sb_read_page", { page: "Long", offset: Number(offset) }));
  }
  assert.equal(pieces.map(({ body }) => body).join(""), long);
  assert.ok(pieces.length > 2 && pieces.slice(0, -1).every(({ fields }) => fields.etag.startsWith("partial:")));

  const write = { page: "Long", content: "short" };
  const partial = pieces[0].fields.etag;
  for (const ifMatch of [undefined, "*", partial]) {
    await mcp.fails("sb_write_page", { ...write, ifMatch }, /plain etag/);
  }
  await mcp.fails("sb_write_page", { ...write, ifMatch: partial.replace("partial:", "") }, /CONFLICT/);
  const untouched = await mcp.ok("sb_replace_in_page", { page: "Long", find: "Line 7 ", replace: "Line 7 " });
  assert.equal(untouched.fields.etag, partial);
  assert.equal(await sb.get("Long.md"), long);
  await mcp.ok("sb_write_page", { ...write, ifMatch: pieces.at(-1).fields.etag });
  assert.equal(await sb.get("Long.md"), "short");
});

onStandIns("a server's fault is reported without its disk paths, and a silent server times out", async (sb) => {
  await sb.put("Folder.md/inner.md", "x");
  await using mcp = await connect({ silverbullet: { ...sb, timeoutMs: 300 } });
  assert.doesNotMatch((await mcp.fails("sb_read_page", { page: "Folder" }, /HTTP 500/)).text, /\/space/);
  const silence = Promise.withResolvers();
  sb.server.intercept = () => silence.promise;
  await mcp.fails("sb_list_pages", {}, /did not answer within 300 ms.*SB_TIMEOUT_MS/);
  silence.resolve();
});
