import assert from "node:assert/strict";
import { footnoteEntry, footnoteList, footnoteMark, include } from "../../src/richtext/markdown/editor_markup.ts";
import { UPDATE } from "../support/client.ts";
import { ALL_BYTES, LACKS_SHEETS, notebook, PNG } from "../support/notebook.ts";
import { clone, MARKER } from "../support/planted.ts";
import { doneAndUndone, snapshot } from "../support/snapshot.ts";

const MARKDOWN = { type: "code", mime: "text/x-markdown" };
const link = (noteId, words = "there") => `<a href="#root/${noteId}">${words}</a>`;
const image = (attachmentId) =>
  `<figure class="image"><img src="api/attachments/${attachmentId}/image/a.png"></figure>`;

async function attach(t, ownerId, title, bytes) {
  const kind = bytes === PNG
    ? { role: "image", mime: "image/png" }
    : { role: "file", mime: "application/octet-stream" };
  const { attachmentId } = await t.trilium.etapi("POST", "attachments", { ownerId, title, ...kind, content: "" });
  await t.trilium.etapi("PUT", `attachments/${attachmentId}/content`, bytes);
  return attachmentId;
}

/** Each attachment that the note refers to is its own and safe from erasure. Gives their bytes by title. */
async function filesOf(t, noteId) {
  const [content, attachments] = [await t.content(noteId), await t.attachments(noteId)];
  const used = new Set(content.matchAll(/(?:attachments\/|attachmentId=)(\w+)/g).map(([, id]) => id));
  const living = attachments.filter((each) => used.has(each.attachmentId) && !each.utcDateScheduledForErasureSince);
  assert.equal(living.length, used.size);
  const bytesOf = async (
    { title, attachmentId },
  ) => [title, await t.trilium.bytes(`attachments/${attachmentId}/content`)];
  return Object.fromEntries(await Promise.all(living.map(bytesOf)));
}

Deno.test("a merge brings over all that a note holds, repoints all that leads to it, and is undone whole", async () => {
  await using t = await notebook();
  const [into, source, other] = [await t.note("Tea"), await t.note("Green & white"), await t.note("Shop")];
  const styled = '<p style="text-align:center;"><span style="color:hsl(0,75%,60%);">Sencha</span></p>';
  const pictureId = await attach(t, source, "pot.png", PNG);
  await t.put(source, styled + image(pictureId) + image(pictureId));
  await attach(t, source, "prices.bin", ALL_BYTES);
  await t.put(into, `<p>Black, see ${link(source)}</p>${include(source)}`);
  const [child, both] = [
    await t.trilium.note(source, "Child", "", { prefix: "1." }),
    await t.trilium.note(source, "Both"),
  ];
  await clone(t, both, into);
  await t.trilium.label(t.box, "label:rating", "single,number", true);
  for (
    const [noteId, name, value] of [[into, "rating", "4"], [source, "rating", "5"], [source, "tag", "green"], [
      source,
      "archived",
    ]]
  ) {
    await t.trilium.label(noteId, name, value);
  }
  await t.trilium.relation(source, "soldBy", other);
  await t.trilium.relation(other, "best", source);
  const text = await t.note("Text", `<p>${link(`${t.box}/${source}`)} #root/${source}</p>${include(source)}`);
  const block = await t.note("Block", `<p>${link(`${source}?bookmark=b1`)}</p>`);
  const markdown = await t.note("Markdown", `[[${source}]], [a](#root/${source}), \`[[${source}]]\``, MARKDOWN);
  const boxes = [source, into].map((noteId, x) => ({ noteId, x, y: 0 }));
  const transform = { x: 0, y: 0, scale: 1 };
  const map = await t.note("Map", JSON.stringify({ notes: boxes, transform }), {
    type: "relationMap",
    mime: "application/json",
  });
  const search = await t.note("Search", "", { type: "search" });
  await t.trilium.label(search, "searchString", `~best.noteId = ${source}`);

  await doneAndUndone(t, "merge_notes", { noteIds: [source, into], intoNoteId: into }, async ({ fields }) => {
    assert.equal(await t.exists(source), false);
    const content = await t.content(into);
    assert.ok(content.startsWith(`<p>Black, see ${link(into)}</p><h2>Green &amp; white</h2>${styled}<figure`), content);
    assert.deepEqual(await filesOf(t, into), { "pot.png": PNG, "prices.bin": ALL_BYTES });
    assert.deepEqual((await t.meta(into)).childNoteIds, [both, child]);
    assert.equal((await t.trilium.etapi("GET", `branches/${into}_${child}`)).prefix, "1.");
    assert.deepEqual(await t.owned(into), [`internalLink=${into}`, "rating=4", `soldBy=${other}`, "tag=green"]);
    assert.equal(fields.attributesNotTaken, "#rating=5 #archived");
    assert.deepEqual(await t.owned(other), [`best=${into}`]);
    assert.equal(await t.content(text), `<p>${link(into)} #root/${source}</p>${include(into)}`);
    assert.equal(await t.content(block), `<p>${link(`${into}?bookmark=b1`)}</p>`);
    assert.equal(await t.content(markdown), `[[${into}]], [a](#root/${into}), \`[[${source}]]\``);
    assert.deepEqual(JSON.parse(await t.content(map)), { notes: [{ noteId: into, x: 0, y: 0 }], transform });
    assert.deepEqual(await t.owned(search), [`searchString=~best.noteId = ${into}`]);
    for (const noteId of [other, text, block, markdown, map, search]) assert.ok(fields.repointed.includes(noteId));
  });
});

Deno.test("a merge keeps inverse relations in pairs, and takes sources that lie in each other", async () => {
  await using t = await notebook();
  const [into, source, shop] = [await t.note("Into"), await t.note("Source"), await t.note("Shop")];
  const nested = await t.trilium.note(source, "Nested", "<p>n</p>");
  await t.trilium.label(source, "relation:shop", "multi,inverse=sells");
  await t.trilium.label(shop, "relation:sells", "multi,inverse=shop");
  await t.trilium.relation(source, "shop", shop);
  await doneAndUndone(t, "merge_notes", { noteIds: [source, nested], intoNoteId: into }, async () => {
    assert.deepEqual(await t.owned(into), ["relation:shop=multi,inverse=sells", `shop=${shop}`]);
    assert.deepEqual(await t.owned(shop), ["relation:sells=multi,inverse=shop", `sells=${into}`]);
    assert.equal(await t.content(into), "<h2>Nested</h2><p>n</p>");
  });
});

Deno.test("a merge converts only where nothing is lost, and keeps footnotes apart", async () => {
  await using t = await notebook();
  const noted = (words) =>
    `<p>${words}${footnoteMark({ id: "a", index: 1 })}</p>${
      footnoteList(footnoteEntry({ id: "a", index: 1 }, `<p>On ${words}</p>`))
    }`;
  const into = await t.note("Tea", noted("one"));
  const sources = [
    await t.note("tea", noted("two")),
    await t.note("M", "**b**", MARKDOWN),
    await t.note("P", "a < b", { type: "code", mime: "text/x-python" }),
  ];
  await t.ok("merge_notes", { noteIds: sources, intoNoteId: into });
  assert.equal(
    (await t.ok("read_note", { noteId: into })).body.trim(),
    "one[^1]\n\ntwo[^2]\n\n## M\n\n**b**\n\n## P\n\n```python\na < b\n```\n\n[^1]: On one\n[^2]: On two",
  );

  const [first, second] = [
    await t.note("A", "a[^1]\r\n\r\n[^1]: x\r\n", MARKDOWN),
    await t.note("B", "b[^1]\n\n[^1]: y\n", MARKDOWN),
  ];
  await t.fails("merge_notes", { noteIds: [into], intoNoteId: first }, /cannot be appended.*Nothing was changed/);
  await t.ok("merge_notes", { noteIds: [second], intoNoteId: first });
  assert.equal(await t.content(first), "a[^1]\r\n\r\n[^1]: x\r\n\r\n## B\r\n\r\nb[^1-2]\r\n\r\n[^1-2]: y\r\n");
});

Deno.test("a merge obeys the guards, and never tells of a hidden note", async () => {
  await using t = await notebook();
  const inside = await t.note("Inside");
  const note = (...args) => t.trilium.note(inside, ...args);
  const [into, source] = [await note("Into"), await note("Source", '<p onclick="owners()">x</p>')];
  const hidden = await note(MARKER, `<p>${link(source)}</p>`);
  await t.trilium.label(hidden, "excludeFromLlm");
  await t.trilium.relation(source, "secret", hidden);
  const readOnly = await t.note("Outside", `<p>${link(source)}</p>`);
  const mcp = await t.serve({ writeRoot: inside });
  const shared = await note("Shared");
  await clone(t, shared, "_share");
  const folder = await note("Folder");
  await t.trilium.label(await t.trilium.note(folder, MARKER), "excludeFromLlm");
  const [unclosed, below] = [
    await note("Unclosed", '<p>a</p><a onclick="x()" '),
    await t.trilium.note(source, "Below"),
  ];
  const script = await note("Script", "1", { type: "code", mime: "application/javascript;env=frontend" });

  const before = await snapshot(t);
  for (
    const [noteId, intoNoteId, reason] of [
      [source, shared, /ALLOW_SHARING/],
      [folder, into, /its owner can/],
      [unclosed, into, /inside a tag/],
      [source, below, /lies below/],
      [script, into, /ALLOW_SCRIPTS/],
      [into, into, /names no note/],
    ]
  ) await mcp.fails("merge_notes", { noteIds: [noteId], intoNoteId }, reason);
  await (await t.serve({ rights: UPDATE })).fails(
    "merge_notes",
    { noteIds: [source], intoNoteId: into },
    /DELETING_DISABLED/,
  );
  assert.deepEqual(await snapshot(t), before);

  const { text, fields } = await mcp.ok("merge_notes", { noteIds: [source], intoNoteId: into });
  assert.equal(fields.brokenLinksIn, `Outside (${readOnly})`);
  assert.ok(!text.includes(hidden) && !text.includes(MARKER) && !text.includes("secret"), text);
  assert.equal(await t.content(into), '<h2>Source</h2><p onclick="owners()">x</p>');
  assert.equal(await t.content(hidden), `<p>${link(source)}</p>`);
});

Deno.test("a split moves sections with their markup, files and footnotes, and is undone whole", async () => {
  await using t = await notebook();
  const noteId = await t.note("Handbook");
  const [pictureId, fileId] = [await attach(t, noteId, "pot.png", PNG), await attach(t, noteId, "a.bin", ALL_BYTES)];
  const [one, two] = [{ id: "a", index: 1 }, { id: "b", index: 2 }];
  const intro = `<p>Intro${footnoteMark(one)}</p>`;
  const green = `<p style="margin-left:40px;">Leaf${footnoteMark(two)}</p><h3>Sencha</h3>${image(pictureId).repeat(2)}`;
  const black = `<p>${link(`${noteId}?viewMode=attachments&amp;attachmentId=${fileId}`)}</p>`;
  const notes = footnoteList(footnoteEntry(one, "<p>First</p>") + footnoteEntry(two, "<p>Second</p>"));
  await t.put(noteId, `${intro}<h2>Green &amp; <em>white</em></h2>${green}<h2>Black</h2>${black}${notes}`);

  await doneAndUndone(t, "split_note", { noteId }, async ({ fields, body }) => {
    const [first, second] = (await t.meta(noteId)).childNoteIds;
    assert.equal(body, `Green & white (${first})\nBlack (${second})`);
    assert.equal(fields.notice, undefined);
    const reference = (id, title) => `<p><a class="reference-link" href="#root/${id}">${title}</a></p>`;
    assert.equal(
      await t.content(noteId),
      intro + reference(first, "Green &amp; white") + reference(second, "Black") +
        footnoteList(footnoteEntry(one, "<p>First</p>")),
    );
    const moved = { id: "b", index: 1 };
    const [{ attachmentId }] = await t.attachments(first);
    assert.equal(
      await t.content(first),
      green.replace(footnoteMark(two), footnoteMark(moved)).replaceAll(pictureId, attachmentId) +
        footnoteList(footnoteEntry(moved, "<p>Second</p>")),
    );
    assert.deepEqual([await filesOf(t, first), await filesOf(t, second)], [{ "pot.png": PNG }, { "a.bin": ALL_BYTES }]);
  });

  await t.fails("split_note", { noteId, sections: ["Black", "Oolong"] }, /no section "Oolong"[^]*Nothing was changed/);
  const { body } = await (await t.serve({ rights: UPDATE })).ok("split_note", { noteId, sections: ["sencha"] });
  assert.match(body, /^Sencha \(\w+\)$/);
  await t.fails("split_note", { noteId: await t.note("Flat", "<p>x</p>") }, /no headings/);
});

Deno.test("a Markdown note splits into Markdown notes, with its line endings and definitions", async () => {
  await using t = await notebook();
  const text = "Intro [x]\n# One\n\n```\n# code\n```\nSee[^1]\n\nTwo\n===\nEnd\n\n[^1]: Note\n[x]: #root\n";
  const noteId = await t.note("Doc", text.replaceAll("\n", "\r\n"), MARKDOWN);
  await doneAndUndone(t, "split_note", { noteId }, async () => {
    const [one, two] = (await t.meta(noteId)).childNoteIds;
    assert.equal((await t.meta(one)).mime, MARKDOWN.mime);
    assert.equal(await t.content(one), "```\r\n# code\r\n```\r\nSee[^1]\r\n\r\n[^1]: Note\r\n");
    assert.equal(
      await t.content(noteId),
      `Intro [x]\r\n\r\n[One](#root/${one})\r\n\r\n[Two](#root/${two})\r\n\r\n[x]: #root\r\n`,
    );
  });
});

Deno.test("links to anchors and blocks are backlinks, and follow a split", async () => {
  await using t = await notebook();
  const noteId = await t.note(
    "Teas",
    '<p><a id="top"></a><a href="#steep">go</a></p><h2>Green</h2><p><a id="steep"></a>Hot</p>' +
      '<h2 data-trilium-block-id="b1">Black</h2><p><a href="#top">up</a></p>',
  );
  const links = (green, black) =>
    `<p>${link(`${green}?bookmark=steep`)}${link(`${black}?block=b1`)}${link(`${noteId}?bookmark=top`)}</p>`;
  const other = await t.note("Other", links(noteId, noteId));
  const markdown = await t.note("Plain", `See [[${noteId}]]`, MARKDOWN);
  const { backlinks } = (await t.ok("read_note", { noteId })).fields;
  assert.ok(backlinks.includes(other) && backlinks.includes(markdown), backlinks);

  const { operationId } = (await t.ok("split_note", { noteId })).fields;
  const [green, black] = (await t.meta(noteId)).childNoteIds;
  assert.equal(await t.content(other), links(green, black));
  assert.ok((await t.content(noteId)).includes(link(`${green}?bookmark=steep`, "go")));
  assert.equal(
    await t.content(black),
    `<h2 data-trilium-block-id="b1">Black</h2><p>${link(`${noteId}?bookmark=top`, "up")}</p>`,
  );
  await t.ok("undo", { operationId });
  assert.equal(await t.content(other), links(noteId, noteId));
});

Deno.test("a merge keeps a title that stands alone, and code as it was typed", async () => {
  await using t = await notebook();
  const merged = async (intoNoteId, ...noteIds) => {
    await t.ok("merge_notes", { noteIds, intoNoteId });
    return await t.content(intoNoteId);
  };
  const sources = [await t.note("Call Bob", ""), await t.note("List", "`m[[name]]`", MARKDOWN)];
  assert.equal(
    await merged(await t.note("List", "<p>a</p>"), ...sources),
    "<p>a</p><h2>Call Bob</h2><p><code>m[[name]]</code></p>",
  );
  assert.equal(
    await merged(await t.note("Open", "```js\nx", MARKDOWN), await t.note("More", "text", MARKDOWN)),
    "```js\nx\n```\n\n## More\n\ntext",
  );
});

Deno.test("among many Markdown notes, a new link is a backlink at once", async () => {
  await using t = await notebook();
  const noteId = await t.note("Teas");
  for (let count = 0; count < 52; count++) await t.note("Old", "", MARKDOWN);
  assert.equal((await t.ok("read_note", { noteId })).fields.backlinks, undefined);
  const fan = await t.note("Fan", `[[${noteId}]]`, MARKDOWN);
  assert.equal((await t.ok("read_note", { noteId })).fields.backlinks, `Fan (${fan})`);
});

Deno.test("a merge refuses a web view or saved search, whose address or query would be lost", async () => {
  await using t = await notebook();
  const intoNoteId = await t.note("Tea", "<p>Tea</p>");
  for (const type of ["webView", "search"]) {
    const noteId = await t.note("Shop", "", { type });
    await t.fails("merge_notes", { noteIds: [noteId], intoNoteId }, /would be lost/);
    assert.ok(await t.exists(noteId));
  }
});

Deno.test("a deletion names, and a merge repoints, the links of mind maps and canvases", async () => {
  await using t = await notebook();
  const [into, source] = [await t.note("Tea", "<p>a</p>"), await t.note("Green", "<p>b</p>")];
  const mapTo = (id) => JSON.stringify({ nodeData: { id: "top", topic: "Tea", hyperLink: `#root/${id}` } });
  const canvasTo = (path) => JSON.stringify({ elements: [{ id: "a", type: "embeddable", link: `root/${path}` }] });
  const map = await t.note("Map", mapTo(source), { type: "mindMap", mime: "application/json" });
  const canvas = await t.note("Canvas", canvasTo(`${t.box}/${source}`), { type: "canvas", mime: "application/json" });
  const { json } = await t.ok("delete_note", { noteId: source, dryRun: true });
  for (const noteId of [map, canvas]) assert.ok(json.brokenLinksIn.includes(noteId));
  await doneAndUndone(t, "merge_notes", { noteIds: [source], intoNoteId: into }, async () => {
    assert.deepEqual([await t.content(map), await t.content(canvas)], [mapTo(into), canvasTo(into)]);
  });
});

Deno.test("a merge does not claim to have repointed a chat", async () => {
  await using t = await notebook({ standIn: LACKS_SHEETS });
  const [into, source] = [await t.note("Tea", "<p>a</p>"), await t.note("Green", "<p>b</p>")];
  const messages = [{ role: "assistant", content: `See [[${source}]].` }];
  const chat = await t.note("Chat", JSON.stringify({ version: 1, messages }), { type: "llmChat" });
  await t.trilium.relation(chat, "internalLink", source);
  const { fields } = await t.ok("merge_notes", { noteIds: [source], intoNoteId: into });
  assert.deepEqual([fields.repointed, fields.brokenLinksIn], [undefined, `Chat (${chat})`]);
});
