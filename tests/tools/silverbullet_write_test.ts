import assert from "node:assert/strict";
import { ALL_RIGHTS, connect, UPDATE } from "../support/client.ts";
import { etagOf, onEveryServer, onStandIns, startSilverBullet } from "../support/silverbullet/mod.ts";

const open = (sb, rights = ALL_RIGHTS) => connect({ silverbullet: sb, rights });
const undo = (mcp, { fields }) => mcp.ok("undo", { operationId: fields.operationId });

onEveryServer("create never overwrites, and a stale ifMatch neither writes nor deletes", async (sb) => {
  await using mcp = await open(sb);
  const { fields } = await mcp.ok("sb_write_page", { page: "A", content: "one", mode: "create" });
  assert.deepEqual([fields.result, fields.etag], ["created", etagOf("one")]);
  await mcp.fails("sb_write_page", { page: "A", content: "x", mode: "create" }, /already exists.*Nothing was changed/);
  await mcp.fails("sb_write_page", { page: "B", content: "x", mode: "create", ifMatch: fields.etag }, /one of them/);
  await mcp.fails("sb_write_page", { page: "B", content: "x", ifMatch: fields.etag }, /CONFLICT/);
  await sb.put("A.md", "theirs");
  await mcp.fails("sb_write_page", { page: "A", content: "x", ifMatch: fields.etag }, /CONFLICT.*changed since/);
  await mcp.fails("sb_delete_page", { page: "A", ifMatch: fields.etag }, /CONFLICT/);
  assert.deepEqual([await sb.paths(), await sb.get("A.md")], [["A.md"], "theirs"]);
  await mcp.ok("sb_write_page", { page: "A", content: "two", ifMatch: ` W/"${etagOf("theirs")}"` });
  await mcp.ok("sb_delete_page", { page: "A", ifMatch: etagOf("two") });
  await mcp.fails("sb_delete_page", { page: "A" }, /no page "A"/);
});

onEveryServer("20 parallel appends keep all 20 lines and the earlier text", async (sb) => {
  await sb.seed({ Log: "earlier\n\n" });
  await using mcp = await open(sb);
  const lines = Array.from({ length: 20 }, (_, at) => `line ${at}`);
  for (const [page, earlier] of [["Log", ["earlier"]], ["New", []]]) {
    await Promise.all(lines.map((content) => mcp.ok("sb_append_to_page", { page, content, separator: "\n" })));
    assert.deepEqual((await sb.get(`${page}.md`)).split("\n").sort(), [...earlier, ...lines].sort());
  }
});

onEveryServer("a BOM and CRLF survive every kind of edit", async (sb) => {
  await sb.seed({ A: "\ufeffone\r\ntwo\r\n", Blank: "\ufeff" });
  await using mcp = await open(sb);
  await mcp.ok("sb_append_to_page", { page: "A", content: "three\nfour" });
  await mcp.ok("sb_replace_in_page", { page: "A", find: "one\ntwo", replace: "1\n2" });
  assert.equal(await sb.get("A.md"), "\ufeff1\r\n2\r\n\r\nthree\r\nfour");
  const { body } = await mcp.ok("sb_read_page", { page: "A" });
  const { fields } = await mcp.ok("sb_write_page", { page: "A", content: body });
  assert.deepEqual([fields.result, fields.operationId], ["unchanged", undefined]);
  await mcp.ok("sb_write_page", { page: "A", content: "new\ntext" });
  assert.equal(await sb.get("A.md"), "\ufeffnew\r\ntext");
  await mcp.ok("sb_append_to_page", { page: "Blank", content: "x" });
  assert.equal(await sb.get("Blank.md"), "\ufeffx");
});

onEveryServer("sb_replace_in_page is literal, and wants one match unless told otherwise", async (sb) => {
  await sb.seed({ A: "a.c abc a.c\r\nmixed\nends\n---" });
  await using mcp = await open(sb);
  await mcp.fails("sb_replace_in_page", { page: "A", find: "a.c", replace: "x" }, /occurs 2 times/);
  await mcp.fails("sb_replace_in_page", { page: "A", find: "--", replace: "x" }, /occurs 2 times/);
  await mcp.fails("sb_replace_in_page", { page: "A", find: "zzz", replace: "x" }, /not found/);
  await mcp.fails("sb_replace_in_page", { page: "None", find: "a", replace: "x" }, /no page/);
  const { fields } = await mcp.ok("sb_replace_in_page", { page: "A", find: "a.c", replace: "$&$1", all: true });
  await mcp.ok("sb_replace_in_page", { page: "A", find: " abc", replace: "" });
  assert.deepEqual([fields.replaced, await sb.get("A.md")], ["2", "$&$1 $&$1\r\nmixed\nends\n---"]);
});

onEveryServer("a write never lands on a page whose name is only the start of the one given", async (sb) => {
  await sb.seed({ a: "a", C: "# notes", Issue: "# Status" });
  await using mcp = await open(sb);
  await mcp.ok("sb_write_page", { page: "a^b", content: "caret" });
  for (const page of ["C# notes", "[[C# notes]]", "a|b", "Issue#12", "a@1", "a$b", "Node.js"]) {
    for (const tool of ["sb_write_page", "sb_append_to_page"]) {
      await mcp.fails(tool, { page, content: "x" }, /cannot be named|names a place/);
    }
    await mcp.fails("sb_delete_page", { page }, /no page|names a place/);
  }
  await mcp.fails("sb_write_page", { page: "Issue#Status", content: "x" }, /names a place/);
  await mcp.fails("sb_append_to_page", { page: "issue", content: "x" }, /but there is "Issue"/);
  await mcp.ok("sb_append_to_page", { page: "Issue#Status", content: "open" });
  await mcp.ok("sb_write_page", { page: "[[Café/50% off? a+b|alias]]", content: "x" });
  assert.deepEqual(await sb.paths(), ["C.md", "Café/50% off? a+b.md", "Issue.md", "a.md", "a^b.md"]);
  assert.deepEqual(await Promise.all(["a.md", "C.md", "Issue.md"].map(sb.get)), ["a", "# notes", "# Status\n\nopen"]);
});

onEveryServer("bytes that are not UTF-8, and pages past the limit, are left as they are", async (sb) => {
  const latin1 = new Uint8Array([99, 97, 102, 0xe9]);
  await sb.seed({ Old: latin1, A: "a".repeat(1000) });
  await using mcp = await open(sb);
  await mcp.fails("sb_append_to_page", { page: "Old", content: "x" }, /not UTF-8/);
  await undo(mcp, await mcp.ok("sb_delete_page", { page: "Old" }));
  await mcp.ok("sb_move_page", { page: "Old", to: "New" });
  assert.deepEqual(await sb.bytes("New.md"), latin1);
  await mcp.fails("sb_write_page", { page: "Big", content: "x".repeat(11 << 20) }, /limit.*10 MB/);
  await mcp.fails("sb_replace_in_page", { page: "A", find: "a", replace: "x".repeat(1 << 20), all: true }, /10 MB/);
  assert.deepEqual(await sb.paths(), ["A.md", "New.md"]);
});

Deno.test("a page past the limit can be read in pieces, but is neither changed, deleted nor searched", async () => {
  await using sb = startSilverBullet({ version: "2.11" });
  sb.server.store("Big.md", "word ".repeat(2_200_000));
  await using mcp = await open(sb);
  assert.ok((await mcp.ok("sb_read_page", { page: "Big" })).fields.nextOffset);
  await mcp.fails("sb_append_to_page", { page: "Big", content: "x" }, /limit.*10 MB/);
  await mcp.fails("sb_delete_page", { page: "Big" }, /limit.*10 MB/);
  assert.match((await mcp.ok("sb_search", { query: "word" })).fields.notice, /Not searched.*"Big"/);
  assert.ok(sb.server.requests.every(({ method }) => method === "GET"));
});

onEveryServer("undo takes back a creation, an edit and a deletion, but not over a later edit", async (sb) => {
  const original = "\ufeffkeep ${this}\r\n";
  await sb.seed({ A: original });
  await using mcp = await open(sb);
  await undo(mcp, await mcp.ok("sb_write_page", { page: "A", content: "gone" }));
  const restored = await undo(mcp, await mcp.ok("sb_delete_page", { page: "A" }));
  assert.equal(await sb.get("A.md"), original);
  await undo(mcp, await undo(mcp, restored));
  assert.equal(await sb.get("A.md"), original);

  const { fields } = await mcp.ok("sb_append_to_page", { page: "A", content: "more" });
  await sb.put("A.md", "theirs");
  await mcp.fails("undo", { operationId: fields.operationId }, /CONFLICT.*"A" has changed/);
  assert.equal(await sb.get("A.md"), "theirs");

  await using updater = await open(sb, UPDATE);
  await undo(updater, await updater.ok("sb_append_to_page", { page: "New", content: "x" }));
  assert.deepEqual(await sb.paths(), ["A.md"]);
});

/** Someone else saves the page after our read: just before the comparison on 2.9, just before the write on 2.11. */
function editMeanwhile({ server }, path, text) {
  let reads = 0;
  server.intercept = ({ method }) => {
    if (server.isGo ? ++reads < 3 : method === "GET") return;
    server.intercept = undefined;
    server.store(path, text);
  };
}

onStandIns("an edit between our read and our write is kept", async (sb) => {
  await sb.seed({ A: "one" });
  await using mcp = await open(sb);
  editMeanwhile(sb, "A.md", "one two");
  await mcp.ok("sb_append_to_page", { page: "A", content: "ours" });
  assert.equal(await sb.get("A.md"), "one two\n\nours");
  editMeanwhile(sb, "A.md", "three");
  await mcp.fails("sb_write_page", { page: "A", content: "ours" }, /CONFLICT.*Nothing was changed/);
  editMeanwhile(sb, "A.md", "four");
  await mcp.fails("sb_delete_page", { page: "A" }, /CONFLICT.*Nothing was changed/);
  assert.equal(await sb.get("A.md"), "four");
});

onStandIns("writes carry our own strong ETag and their source, also behind a proxy that weakens tags", async (sb) => {
  await using mcp = await open(sb);
  await mcp.ok("sb_append_to_page", { page: "A", content: "one" });
  await mcp.ok("sb_append_to_page", { page: "A", content: "two" });
  const sent = sb.server.requests.filter(({ method }) => method === "PUT")
    .map(({ headers }) =>
      ["if-none-match", "if-match", "x-source", "x-last-modified"].map((name) => headers.get(name))
    );
  assert.deepEqual(sent, [["*", null, "external", null], [null, `"${etagOf("one")}"`, "external", null]]);
}, { weakEtags: true });

Deno.test("a half-written page is neither shown nor built on", async () => {
  await using sb = startSilverBullet({ version: "2.9" });
  await using mcp = await open(sb);
  const whole = "word ".repeat(2000).trim();
  const beingWritten = (...lengths) => {
    sb.server.intercept = () => sb.server.store("A.md", whole.slice(0, lengths.shift()), { lastModified: 1 });
  };
  beingWritten(0, 4096, 8192);
  assert.equal((await mcp.ok("sb_read_page", { page: "A" })).body, whole);
  beingWritten(0, 0);
  await mcp.ok("sb_append_to_page", { page: "A", content: "end" });
  assert.equal(sb.server.text("A.md"), `${whole}\n\nend`);
  beingWritten(1, 2, 3, 4, 5, 6, 7, 8, 9);
  await mcp.fails("sb_read_page", { page: "A" }, /being written/);
});

onStandIns("a write whose answer is lost is looked up, not sent twice", async (sb) => {
  await sb.seed({ A: "one" });
  await using mcp = await open(sb);
  sb.server.intercept = ({ method }, proceed) => method === "PUT" && proceed() && new Response(null, { status: 502 });
  await mcp.ok("sb_append_to_page", { page: "A", content: "two" });
  sb.server.intercept = ({ method }) => method === "PUT" && new Response(null, { status: 502 });
  await mcp.fails("sb_append_to_page", { page: "A", content: "three" }, /HTTP 502.*was not made/);
  sb.server.intercept = ({ method }) =>
    method !== "GET" && new Response("<html>", { headers: { "content-type": "text/html" } });
  await mcp.fails("sb_append_to_page", { page: "A", content: "three" }, /not from SilverBullet's API/);
  await mcp.fails("sb_delete_page", { page: "A" }, /not from SilverBullet's API/);
  assert.equal(await sb.get("A.md"), "one\n\ntwo");
});

onStandIns("a page that a full disk cut short can be put back", async (sb) => {
  await sb.seed({ A: "precious" });
  await using mcp = await open(sb);
  sb.server.intercept = ({ method }) => {
    if (method !== "PUT") return;
    sb.server.intercept = sb.server.store("A.md", "");
    return new Response("Write failed", { status: 500 });
  };
  const { text } = await mcp.fails("sb_append_to_page", { page: "A", content: "x" }, /HTTP 500.*undo/);
  await mcp.ok("undo", { operationId: /op\d+/.exec(text)[0] });
  assert.equal(await sb.get("A.md"), "precious");
});

onStandIns("a read-only server or page is named as the cause", async (sb) => {
  await sb.seed({ A: "a" });
  await using mcp = await open(sb);
  await mcp.fails("sb_append_to_page", { page: "Library/Std", content: "x" }, /page .* is read-only/);
  sb.server.readOnly = true;
  await mcp.fails("sb_write_page", { page: "A", content: "x" }, /server is read-only.*Nothing was changed/);
  await mcp.fails("sb_delete_page", { page: "A" }, /server is read-only/);
});
