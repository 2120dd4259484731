import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { notebook, PNG, scratchFolder } from "../../support/notebook.ts";
import { file, serveSite } from "../../support/web.ts";

const NEEDS = /ALLOW_SCRIPTS=true/;
const openSite = () => serveSite({ "*": file(PNG, "image/png") });

Deno.test("scripts, handlers and javascript: addresses are refused in new HTML", async () => {
  await using t = await notebook();
  const noteId = await t.note("Plain", "<p>text</p>");
  for (
    const markup of [
      "<script>/**/</script>",
      "<p/OnClick=void(0)>a</p>",
      '<a href=" jav&#x09;ascript&colon;void 0">a</a>',
      "<svg><script>/**/</script></svg>",
      '<iframe srcdoc="a"></iframe>',
      `<a href="api/notes/${noteId}/open">a</a>`,
      // Making a link of this image takes the end of the comment with it.
      '<!-- <figure class="image --><img src="x"></figure><p title="--><script>/**/</script>">',
    ]
  ) {
    const content = `<p>text</p>${markup}`;
    await t.fails("update_note_content", { noteId, content }, NEEDS);
    await t.fails("create_note", { parentNoteId: noteId, title: "New", content }, NEEDS);
  }
  assert.deepEqual([await t.content(noteId), (await t.meta(noteId)).childNoteIds], ["<p>text</p>", []]);
});

Deno.test("Markdown and replacements either refuse a script or store it as text", async () => {
  await using t = await notebook();
  for (const text of ["<script>/**/</script>", '<b onclick="void 0">a</b>', "[a](javascript:void(0))"]) {
    const calls = {
      append_to_note: { content: text },
      write_note: { content: text, expectedHash: true },
      edit_note: { edits: [{ find: "text", replace: text }] },
      search_and_replace_note: { searchPattern: "text", replacePattern: text, expectedHash: true },
    };
    for (const [name, args] of Object.entries(calls)) {
      const noteId = await t.note("Plain", "<p>text</p>");
      const result = await t.call(name, {
        noteId,
        ...args,
        ...args.expectedHash && { expectedHash: await t.hash(noteId) },
      });
      if (result.isError) assert.match(result.text, NEEDS);
      assert.doesNotMatch(await t.content(noteId), /<script|<b onclick|href="javascript/);
    }
  }
});

Deno.test("text that Trilium's own rewriting would turn into a script is refused or escaped", async () => {
  await using t = await notebook();
  const noteId = await t.note("Plain", "<p>text</p>");
  for (
    const content of [
      "<p a=href=\" b#root='x onclick=void(0)'>",
      '<p><a href="data:text/plain;base64,YQ==">&lt;script&gt;/**/&lt;/script&gt;</a></p>',
    ]
  ) {
    await t.fails("update_note_content", { noteId, content }, /into other markup/);
  }
  assert.equal(await t.content(noteId), "<p>text</p>");
  for (const content of ['<p>href="</p><!-- #root <script></script> -->', "<p>src=\"<b id='/api/images/<script>'>"]) {
    await t.ok("update_note_content", { noteId, content });
    assert.equal(await t.content(noteId), content.replace('"', "&quot;"));
  }
  await t.ok("update_note_content", { noteId, content: `<p><a href="${t.trilium.url}/#root/${t.box}">a</a></p>` });
  assert.equal(await t.content(noteId), `<p><a href="#root/${t.box}">a</a></p>`);
});

Deno.test("code blocks may hold anything", async () => {
  await using t = await notebook();
  await using site = openSite();
  const sample = `<script>f()</script><a href="javascript:f()" onclick="f()"><img src="${site.url("/a.png")}"></a>`;
  const content = `\`\`\`html\n${sample}\n\`\`\`\n\nUse \`${sample}\`.`;
  const { noteId } = (await t.ok("create_note", { parentNoteId: t.box, title: "Samples", content })).json.note;
  await t.ok("edit_note", { noteId, edits: [{ find: "f()", replace: "g()", all: true }] });
  assert.equal((await t.ok("read_note", { noteId })).body.trim(), content.replaceAll("f()", "g()"));
  assert.deepEqual(site.requests, []);
});

Deno.test("a note that holds the owner's script or outside image stays editable", async () => {
  await using t = await notebook({ standIn: true });
  await using site = openSite();
  const owners = `<script>/* a */</script><p onclick="void 0"><img src="${site.url("/a.png?x=1&amp;y=2")}"></p>`;
  const noteId = await t.note("Old", `<p>text</p>${owners}`);
  await t.ok("edit_note", { noteId, edits: [{ find: "text", replace: "words" }] });
  await t.ok("append_to_note", { noteId, content: "More" });
  assert.equal(await t.content(noteId), `<p>words</p>${owners}<p>More</p>`);
  await t.fails("update_note_content", { noteId, content: owners.replace("/* a */", "/* b */") }, NEEDS);
  const { operationId } = (await t.ok("update_note_content", { noteId, content: "<p>gone</p>" })).json;
  await t.ok("undo", { operationId });
  assert.ok((await t.content(noteId)).includes(owners));
});

for (const allowScripts of [false, true]) {
  Deno.test(`a new outside image becomes a link, ${allowScripts ? "also with" : "without"} ALLOW_SCRIPTS`, async () => {
    await using t = await notebook({ allowScripts });
    await using site = openSite();
    await using folder = await scratchFolder();
    await Deno.writeFile(`${folder.path}/a.png`, PNG);
    const [url, local] = [site.url("/a.png"), pathToFileURL(`${folder.path}/a.png`).href];
    for (const src of [url, local]) {
      for (const tag of [`<img src="${src}" alt="a">`, `<IMG\nSRC='${src}'/>`, `<img src=${src}>`]) {
        const content = `<p>text</p><figure class="image">${tag}</figure>`;
        const { noteId } = (await t.ok("create_note", { parentNoteId: t.box, title: "New", content })).json.note;
        const other = await t.note("Plain", "<p>text</p>");
        assert.match((await t.ok("update_note_content", { noteId: other, content })).json.notice, /CLIP_ALLOWED_HOSTS/);
        for (const id of [noteId, other]) {
          assert.equal(
            await t.content(id),
            `<p>text</p><p><a href="${src}">${tag.includes("alt") ? "a" : src}</a></p>`,
          );
          assert.deepEqual(await t.attachments(id), []);
        }
      }
      const noteId = await t.note("Plain", "<p>text</p>");
      await t.ok("append_to_note", { noteId, content: `![a](${src})` });
      await t.ok("edit_note", { noteId, edits: [{ find: "text", replace: `![b](${src})` }] });
      for (const hidden of [`<!-- <img src="${src}"> -->`, `<img alt=' src="${src}"'>`, `<imgx src="${src}">`]) {
        await t.fails("update_note_content", { noteId, content: `<p>a</p>${hidden}` }, /would fetch|loads when shown/);
      }
      assert.doesNotMatch(await t.content(noteId), /<img/i);
      const code = await t.note("Code", `<img src="${src}">`, { type: "code", mime: "text/html" });
      await t.fails("update_note_metadata", { noteId: code, noteType: "text" }, /would be fetched/);
    }
    assert.deepEqual([site.requests, t.trilium.standIn?.fetchedImages ?? []], [[], []]);
  });
}

Deno.test("an image from a host that the owner has named is stored by us, not by Trilium", async () => {
  await using site = openSite();
  await using t = await notebook({ clipAllowedHosts: [site.host] });
  const noteId = await t.note("Plain");
  await t.ok("append_to_note", { noteId, content: `![a](${site.url("/a.png")})` });
  const [{ attachmentId }] = await t.attachments(noteId);
  assert.match(await t.content(noteId), new RegExp(`src="api/attachments/${attachmentId}/image/`));
  assert.deepEqual([site.requests, t.trilium.standIn?.fetchedImages ?? []], [["/a.png"], []]);
});
