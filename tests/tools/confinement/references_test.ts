// What Trilium copies or fetches because a saved note refers to it.
import assert from "node:assert/strict";
import { notebook, PNG } from "../../support/notebook.ts";
import { plant } from "../../support/planted.ts";

const MARKDOWN = { noteType: "code", mime: "text/x-markdown" };
const picture = (id) => `api/attachments/${id}/image/a.png`;
const mindMap = (node, others) => JSON.stringify({ nodeData: { id: "r", topic: "Tea", ...node }, ...others });
const sheet = (source) =>
  JSON.stringify({
    version: 1,
    workbook: { sheetOrder: [], sheets: {}, resources: [{ data: JSON.stringify({ source }) }] },
  });

Deno.test("no type of note can refer to a hidden note's attachment", async () => {
  await using t = await notebook();
  const secret = await plant(t, t.box);
  await t.trilium.label(secret.noteId, "excludeFromLlm");
  const id = secret.attachmentId;
  for (
    const [kind, content] of [
      [{}, `<figure class="include-note" data-attachment-id="${id}" data-box-size="full"></figure>`],
      [{}, `<figure class="include-note" data-attachment-id='${id}'></figure>`],
      [{}, `<section class="link-embed" data-url="https://tea.test/" data-image="${picture(id)}"></section>`],
      [{}, `<p><span class="link-mention" data-favicon="${picture(id)}"></span></p>`],
      [MARKDOWN, `![a](${picture(id)})`],
      [MARKDOWN, `\`\`\`\n[a](#root/x?viewMode=attachments&attachmentId=${id})\n\`\`\``],
      [{ noteType: "mindMap" }, mindMap({ image: { url: picture(id) } })],
      [
        { noteType: "mindMap" },
        mindMap({ image: { url: picture(id) } }).replaceAll("/", "\\/").replace("api", "\\u0061pi"),
      ],
      ...t.trilium.since("0.103.0") ? [[{ noteType: "spreadsheet" }, sheet(picture(id))]] : [],
    ]
  ) {
    const noteId = await t.note("Empty", "", { type: kind.noteType ?? "text", mime: kind.mime });
    await t.fails("update_note_content", { noteId, content }, /There is no attachment/);
    await t.fails("create_note", { parentNoteId: t.box, title: "New", content, ...kind }, /There is no attachment/);
    assert.deepEqual([await t.content(noteId), await t.attachments(noteId)], ["", []]);
  }
  const noteId = await t.note("Code", `![a](${picture(id)})`, { type: "code", mime: "text/plain" });
  await t.fails("update_note_metadata", { noteId, mime: MARKDOWN.mime }, /There is no attachment/);
});

Deno.test("a reference that is only text copies nothing, and does not pave the way for a real one", async () => {
  await using t = await notebook();
  const secret = await plant(t, t.box);
  await t.trilium.label(secret.noteId, "excludeFromLlm");
  const noteId = await t.note("Mine", "<p>text</p>");
  const attribute = `data-attachment-id="${secret.attachmentId}"`;
  await t.ok("update_note_content", {
    noteId,
    content: `<p>${attribute} data-image="${picture(secret.attachmentId)}"</p>`,
  });
  await t.fails(
    "append_to_note",
    { noteId, content: `<figure class="include-note" ${attribute}></figure>` },
    /There is no/,
  );
  assert.deepEqual(await t.attachments(noteId), []);
});

Deno.test("a Markdown note may show a visible attachment, keep the owner's, and give an example", async () => {
  await using t = await notebook();
  const [visible, secret] = [await plant(t, t.box), await plant(t, t.box)];
  await t.trilium.label(secret.noteId, "excludeFromLlm");
  const noteId = await t.note("Mine", `![](${picture(secret.attachmentId)})\n`, { type: "code", mime: MARKDOWN.mime });
  const content = `![](${picture(visible.attachmentId)}) as in \`${picture("ID")}\``;
  await t.ok("append_to_note", { noteId, content });
  assert.ok((await t.content(noteId)).includes(content));
});

Deno.test("a link preview's outside picture is never left for Trilium to fetch", async () => {
  await using t = await notebook({ standIn: true });
  const outside = `${t.trilium.url}/pic.png`;
  const card = (pictures) => `<section class="link-embed" data-url="https://tea.test/"${pictures}></section>`;
  const noteId = await t.note("Mine", "<p>text</p>");
  const { text } = await t.ok("update_note_content", {
    noteId,
    content: card(` data-image="${outside}" DATA-FAVICON='${outside}'`),
  });
  assert.match(text, /left out of a link preview/);
  assert.equal(await t.content(noteId), card(""));
  for (const content of [`<!-- ${card(` data-image="${outside}"`)} -->`, card(` title=' data-favicon="${outside}"'`)]) {
    await t.fails("update_note_content", { noteId, content }, /Trilium would fetch/);
  }
  await t.fails("update_note_content", { noteId, content: card("").replace("https:", "javascript:") }, /ALLOW_SCRIPTS/);
  assert.deepEqual(t.trilium.standIn.fetchedImages, []);

  await t.ok("update_note_content", { noteId, content: card(` data-image="data:image/png;base64,${PNG.toBase64()}"`) });
  const [{ attachmentId }] = await t.attachments(noteId);
  assert.match(await t.content(noteId), new RegExp(`data-image="api/attachments/${attachmentId}/image/`));
  // The owner's own stays.
  const owners = await t.note("Owner's", `<p>text</p>${card(` data-image="${outside}"`)}`);
  await t.ok("edit_note", { noteId: owners, edits: [{ find: "text", replace: "words" }] });
  assert.ok((await t.content(owners)).includes(outside));
});

Deno.test("a mind map may speak of scripts, but not hold one", async () => {
  await using t = await notebook();
  const create = (content) => ["create_note", { parentNoteId: t.box, title: "Map", noteType: "mindMap", content }];
  for (const topic of ["JavaScript: the good parts", "dangerouslySetInnerHTML", "List<String>", "\\u0041"]) {
    await t.ok(...create(mindMap({ topic, tags: [topic], note: topic })));
  }
  for (
    const content of [
      mindMap({ hyperLink: " Java\tScript:go()" }),
      mindMap({ hyperLink: "javascript:go()" }).replace("javas", "\\u006aavas"),
      mindMap({}, { arrows: [{ id: "x", from: "r", to: "r", label: "<img src=x onerror=go()>" }] }),
    ]
  ) await t.fails(...create(content), /ALLOW_SCRIPTS/);
});
