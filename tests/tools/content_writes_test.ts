import assert from "node:assert/strict";
import { LACKS_HISTORY, notebook } from "../support/notebook.ts";

/** Runs search_and_replace_note on a fresh note and gives what is then stored. */
async function replaced(t, stored, args, extra) {
  const noteId = await t.note("T", stored, extra);
  const { contentHash } = (await t.ok("get_note", { noteId })).json;
  const { json } = await t.ok("search_and_replace_note", { noteId, expectedHash: contentHash, ...args });
  assert.equal(json.contentHash, await t.hash(noteId));
  return await t.content(noteId);
}

const LITERAL = { useRegex: false };
const REPLACEMENTS = [
  ["<p>Hello world!</p>", "world", "everyone", {}, "<p>Hello everyone!</p>"],
  ["<p>Hello, hello</p>", "Hello", "Hi", LITERAL, "<p>Hi, Hi</p>"],
  ["<p>World world</p>", "World", "Everyone", { ...LITERAL, searchFlags: "g" }, "<p>Everyone world</p>"],
  ["<p>On 2024-03-05.</p>", "\\d{4}-\\d{2}-\\d{2}", "DATE: $0", { searchFlags: "g" }, "<p>On DATE: 2024-03-05.</p>"],
  [
    "<p>See https://a.example/b</p>",
    "https?://([^\\s]+)",
    "[$1]($0)",
    {},
    "<p>See [a.example/b](https://a.example/b)</p>",
  ],
  ["<p>teh cat, Teh dog</p>", "teh", "the", { ...LITERAL, searchFlags: "gi" }, "<p>the cat, the dog</p>"],
  ["<p>I recieve</p>", "recieve", "receive", LITERAL, "<p>I receive</p>"],
  ["<p>javascript</p>", "JavaScript", "TypeScript", LITERAL, "<p>TypeScript</p>"],
  ["<pre><code>var a = 1;</code></pre>", "var (\\w+)", "let $1", {}, "<pre><code>let a = 1;</code></pre>"],
  ["<p>03/05/2024</p>", "(\\d{2})/(\\d{2})/(\\d{4})", "$3-$1-$2", {}, "<p>2024-03-05</p>"],
  ["<p>a a</p>", "a", "b", { searchFlags: "i" }, "<p>b a</p>"],
  ["<p>one</p><p>two</p>", ".*", "x", {}, /^<p>xx?<\/p><p>xx?<\/p>$/],
  ["<p>cost</p>", "cost", "$& $$5", LITERAL, "<p>$&amp; $$5</p>"],
  ["<p>a very b</p>", "very ", "", LITERAL, "<p>a b</p>"],
  ["<p>x</p>", "x", "a < b & c", {}, "<p>a &lt; b &amp; c</p>"],
  [
    "<p>Ship the <strong>first</strong> batch</p>",
    "the first batch",
    "the first crate",
    {},
    "<p>Ship the <strong>first</strong> crate</p>",
  ],
  [
    '<p class="lead">A <strong>strong</strong> class</p>',
    "class|strong",
    "z",
    {},
    '<p class="lead">A <strong>z</strong> z</p>',
  ],
];

Deno.test("search_and_replace_note changes visible text and never markup", async () => {
  await using t = await notebook();
  for (const [stored, searchPattern, replacePattern, options, expected] of REPLACEMENTS) {
    const result = await replaced(t, stored, { searchPattern, replacePattern, ...options });
    (expected instanceof RegExp ? assert.match : assert.equal)(result, expected);
  }
  const code = { type: "code", mime: "text/x-c" };
  const args = { searchPattern: "^<b>", replacePattern: "a < b", searchFlags: "gm" };
  assert.equal(await replaced(t, "<b>\r\n<b>\r\n", args, code), "a < b\r\na < b\r\n");
});

Deno.test("no match is not an error, and a match in the markup alone is pointed out", async () => {
  await using t = await notebook();
  const noteId = await t.note("T", '<p class="lead">Text</p>');
  const args = { noteId, replacePattern: "x", expectedHash: await t.hash(noteId) };
  const { json } = await t.ok("search_and_replace_note", { ...args, searchPattern: "absent" });
  assert.deepEqual([json.message, json.operationId, json.notice], ["0 replacements made", undefined, undefined]);
  assert.match((await t.ok("search_and_replace_note", { ...args, searchPattern: "lead" })).json.notice, /markup/);
  await t.fails("search_and_replace_note", { ...args, searchPattern: "(" }, /Nothing was changed/);
});

Deno.test("a runaway pattern is stopped, and the next call works", async () => {
  await using t = await notebook();
  const noteId = await t.note("T", `<p>${"a".repeat(50)}!</p>`);
  const args = { noteId, replacePattern: "x", expectedHash: await t.hash(noteId) };
  for (const searchPattern of ["(a+)+$", "(a|a)+$"]) {
    await t.fails("search_and_replace_note", { ...args, searchPattern }, /Nothing was changed/);
  }
  assert.equal((await t.ok("search_and_replace_note", { ...args, searchPattern: "!" })).json.replacements, 1);
});

Deno.test("of 50 parallel replacements with one hash, one succeeds", async () => {
  await using t = await notebook();
  const noteId = await t.note("T", "<p>start</p>");
  const args = { noteId, searchPattern: "start", expectedHash: await t.hash(noteId) };
  const results = await Promise.all(
    Array.from(
      { length: 50 },
      (_, index) => t.call("search_and_replace_note", { ...args, replacePattern: `n${index}` }),
    ),
  );
  assert.equal(results.filter(({ isError, text }) => isError && text.startsWith("CONFLICT:")).length, 49);
  assert.equal(await t.content(noteId), `<p>n${results.findIndex(({ isError }) => !isError)}</p>`);
});

Deno.test("an edit that lands between our read and our write is never lost", async () => {
  await using t = await notebook({ standIn: true });
  const noteId = await t.note("T", "<p>one</p>");
  const interfere = (content) => {
    t.trilium.standIn.intercept = async (request) => {
      if (!request.url.endsWith("/revision")) return;
      t.trilium.standIn.intercept = undefined;
      await t.put(noteId, content);
    };
  };
  interfere("<p>theirs</p>");
  await t.fails("update_note_content", { noteId, content: "<p>ours</p>" }, /^CONFLICT.*Nothing was changed/);
  assert.equal(await t.content(noteId), "<p>theirs</p>");
  interfere("<p>theirs again</p>");
  await t.ok("append_to_note", { noteId, content: "ours" });
  assert.equal(await t.content(noteId), "<p>theirs again</p><p>ours</p>");
});

Deno.test("the returned hash is that of what Trilium stored, also where it rewrote a link", async () => {
  await using t = await notebook();
  const noteId = await t.note("T", "<p>x</p>");
  const content = `<p><a href="http://nas/#root/${t.box}">box</a></p>`;
  const { json } = await t.ok("update_note_content", { noteId, content });
  assert.notEqual(await t.content(noteId), content);
  assert.equal(json.contentHash, (await t.ok("get_note", { noteId })).json.contentHash);
});

Deno.test(
  "every replacement saves a revision first, unless declined or switched off",
  { ignore: LACKS_HISTORY },
  async () => {
    await using t = await notebook();
    const noteId = await t.note("T", "<p>v1</p>");
    const saved = async () => {
      const revisions = await t.trilium.etapi("GET", `notes/${noteId}/revisions`);
      return (await Promise.all(
        revisions.map((each) => t.trilium.etapi("GET", `revisions/${each.revisionId}/content`)),
      )).sort();
    };
    await t.ok("update_note_content", { noteId, content: "<p>v2</p>" });
    const { contentHash } = (await t.ok("update_note_content", { noteId, content: "<p>v3</p>" })).json;
    const args = { noteId, searchPattern: "v3", replacePattern: "v4", expectedHash: contentHash, revision: false };
    await t.ok("search_and_replace_note", args);
    await t.trilium.label(noteId, "disableVersioning");
    assert.match(
      (await t.ok("update_note_content", { noteId, content: "<p>v5</p>" })).json.notice,
      /#disableVersioning/,
    );
    assert.deepEqual(await saved(), ["<p>v1</p>", "<p>v2</p>"]);
  },
);

Deno.test("an empty body and a BOM are stored as given, and a canvas stays JSON", async () => {
  await using t = await notebook();
  const noteId = await t.note("T", "x", { type: "code", mime: "application/json" });
  for (const content of ['\uFEFF{"a": 1}', ""]) {
    await t.ok("update_note_content", { noteId, content });
    assert.equal(await t.content(noteId), content);
  }
  const canvas = await t.note("C", '{"elements":[]}', { type: "canvas" });
  await t.fails("update_note_content", { noteId: canvas, content: '{"elements":[}' }, /holds JSON/);
});
