import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { ALL_RIGHTS, connect, UPDATE } from "../support/client.ts";
import {
  articlePage,
  endless,
  file,
  html,
  png,
  PROSE,
  redirect,
  serveSite,
  serveTripwire,
  SVG,
  WEBP,
} from "../support/web.ts";
import { openClipping } from "../support/web_clipping.ts";

const PDF = new Uint8Array(Buffer.from("%PDF-1.4\n%\xe2\xe3\xcf\xd3\n%%EOF", "latin1"));

Deno.test("an article arrives with its text, labels and images, and a missing image as a link", async () => {
  const head = '<meta property="og:site_name" content="Tea &amp; Co">' +
    '<meta property="article:published_time" content="2024-03-04T10:00:00Z">';
  await using site = serveSite({
    "/post": html(
      articlePage(
        ["a.png", "b.webp", "c.svg", "gone.png", "a.png"].map((name) => `<p><img src="${name}" alt="Pot"></p>`).join(
          "",
        ),
        { head },
      ),
    ),
    "/a.png": file(png(), "application/octet-stream"),
    "/b.webp": file(WEBP, "image/webp"),
    "/c.svg": file(SVG, "image/svg+xml"),
  });
  await using clipping = await openClipping(site, { timeZone: "Pacific/Kiritimati" });
  const today = () => new Date().toLocaleDateString("sv", { timeZone: "Pacific/Kiritimati" });
  const before = today();
  const { reply, note, content, attachments, labels: { clipDate, ...labels } } = await clipping.clip("/post");

  assert.equal(reply.title, "How to brew a pot of tea");
  assert.equal(reply.images, 3);
  assert.equal(reply.warnings.length, 1);
  assert.match(reply.warnings[0], /gone\.png.*404/);
  assert.equal(content.split(PROSE.trim()).length, 5);
  assert.doesNotMatch(content, /Shop|newsletter/);
  assert.ok(content.includes(`<a href="${site.url("/gone.png")}"`));
  assert.equal(content.match(/<img /g).length, 4);
  assert.equal(attachments.length, 3);
  for (
    const [title, mime, bytes] of [["a.png", "image/png", png()], ["b.webp", "image/webp", WEBP], [
      "c.svg",
      "image/svg+xml",
      new TextEncoder().encode(SVG),
    ]]
  ) {
    const attachment = attachments.find((candidate) => candidate.title === title);
    assert.deepEqual([attachment.role, attachment.mime, attachment.utcDateScheduledForErasureSince ?? null], [
      "image",
      mime,
      null,
    ]);
    assert.deepEqual(await clipping.trilium.bytes(`attachments/${attachment.attachmentId}/content`), bytes);
    assert.ok(content.includes(`<img src="api/attachments/${attachment.attachmentId}/image/${title}" alt="Pot">`));
  }
  assert.deepEqual(labels, {
    pageUrl: site.url("/post"),
    clipType: "page",
    iconClass: "bx bx-globe",
    siteName: "Tea & Co",
    publishedDate: "2024-03-04",
  });
  assert.ok([before, today()].includes(clipDate));
  assert.equal((await clipping.note(note.parentNoteIds[0])).title, "Web Clipper");
  assert.deepEqual(site.requests.toSorted(), ["/a.png", "/b.webp", "/c.svg", "/gone.png", "/post"]);
});

Deno.test("parallel clips of one address make separate notes under one Web Clipper note", async () => {
  await using site = serveSite({ "/": html(articlePage("")) });
  await using clipping = await openClipping(site);
  const clips = await Promise.all([1, 2, 3].map(() => clipping.clip("/")));
  clips.push(await clipping.clip("/"));
  const [inboxId, ...others] = await clipping.children();
  assert.deepEqual(others, []);
  assert.deepEqual((await clipping.children(inboxId)).toSorted(), clips.map(({ note }) => note.noteId).toSorted());
  for (const { note } of clips) assert.equal(await clipping.trilium.content(note.noteId), clips[0].content);
});

Deno.test("a given parent and title are used, and the clip can be undone", async () => {
  await using site = serveSite({ "/": html(articlePage('<img src="a.png">')), "/a.png": file(png(), "image/png") });
  await using clipping = await openClipping(site);
  const { note, reply } = await clipping.clip("/", { parentNoteId: clipping.sandbox, title: " <Mine> " });
  assert.equal(note.title, "<Mine>");
  assert.deepEqual(await clipping.children(), [note.noteId]);
  await clipping.mcp.ok("undo", { operationId: reply.operationId });
  assert.deepEqual(await clipping.children(), []);
});

Deno.test("undoing the first clip leaves later ones alone", async () => {
  await using site = serveSite({ "/": file("Tea", "text/plain") });
  await using clipping = await openClipping(site, { rights: ALL_RIGHTS });
  const first = await clipping.clip("/");
  const second = await clipping.clip("/");
  await clipping.mcp.ok("undo", { operationId: first.reply.operationId });
  assert.deepEqual(await clipping.children(second.note.parentNoteIds[0]), [second.note.noteId]);
});

Deno.test("an image or redirect that leads off the list causes no connection", async () => {
  await using other = serveTripwire();
  await using site = serveSite({
    "/": html(
      articlePage(
        `<img src="${other.url("/a.png")}"><img src="/away"><img alt=" src='${other.url("/c")}'" src="/b.png">`,
      ),
    ),
    "/away": redirect(other.url("/b")),
    "/b.png": file(png(), "image/png"),
  });
  await using clipping = await openClipping(site);
  await clipping.mcp.fails("clip_url", { url: other.url("/") }, /not in CLIP_ALLOWED_HOSTS.*Nothing was changed/);
  await clipping.mcp.fails("clip_url", { url: site.url("/away") }, /redirects to .* not in CLIP_ALLOWED_HOSTS/);
  const { reply, content } = await clipping.clip("/");
  assert.deepEqual([reply.images, reply.warnings.length], [1, 2]);
  assert.doesNotMatch(content, /<img[^>]*\ssrc=["']http/);
  assert.deepEqual(clipping.trilium.standIn?.fetchedImages ?? [], []);
  assert.equal(other.connections, 0);
});

Deno.test("a page without <body>, in Shift_JIS, with lazy and inline images", async () => {
  const tea = Buffer.from("82a8928382f088f982dd82dc82b78142", "hex");
  const inline = `data:image/png;base64,${Buffer.from(png(5)).toString("base64")}`;
  const page = Buffer.concat(
    [
      '<!doctype html><meta charset="Shift_JIS"><title>',
      tea,
      "</title><p>",
      ...Array(30).fill(tea),
      `<p><img data-src="/a"><img srcset="/b 1x, /c 2x"><img src="${inline}">`,
    ].map((piece) => Buffer.from(piece)),
  );
  await using site = serveSite({
    "/": file(page, "text/html"),
    "/a": file(png(3), "image/png"),
    "/c": file(png(4), "image/png"),
  });
  await using clipping = await openClipping(site);
  const { reply, content, attachments } = await clipping.clip("/");
  assert.deepEqual([reply.title, reply.warnings], ["お茶を飲みます。", []]);
  assert.ok(content.startsWith(`<p>${"お茶を飲みます。".repeat(30)}</p>`));
  assert.deepEqual(attachments.map(({ title }) => title).toSorted(), ["a.png", "c.png", "image.png"]);
});

Deno.test("a hostile page makes no script, include, note link or copy of an attachment", async () => {
  await using site = serveSite({
    "/fake.png": file("<html>Log in</html>", "image/png"),
    "/active.svg": file(SVG.replace("<circle", '<circle onload="a()"'), "image/svg+xml"),
  });
  await using clipping = await openClipping(site);
  const { trilium, sandbox } = clipping;
  const diary = await trilium.note(sandbox, "Diary");
  const { attachmentId } = await trilium.etapi("POST", "attachments", {
    ownerId: diary,
    role: "image",
    mime: "image/png",
    title: "a",
  });
  const references = `<section class="include-note" data-note-id="${diary}">Included</section>
    <a class="reference-link" href="#root/${diary}">one</a> <a href="/x?attachmentId=${attachmentId}">two</a>
    <img src="api/attachments/${attachmentId}/image/a"> <img src="api/images/${diary}/a">`;
  site.routes["/"] = html(articlePage(
    `<p onclick="a()">${PROSE}${references}<script>a()</script><img src="fake.png"><img src="active.svg">
    <img src="data:image/png;base64,AAAA"></p><pre>${references.replaceAll("<", "&lt;")}</pre>`,
  ));
  const { reply, note, content, attachments } = await clipping.clip("/");
  assert.deepEqual([reply.images, reply.warnings.length, attachments], [0, 5, []]);
  assert.deepEqual(note.attributes.filter(({ type }) => type === "relation"), []);
  assert.doesNotMatch(content, /<(script|section|img)|onclick|href="#/);
  assert.ok(content.includes(`href=&quot;#root/${diary}&quot;`), "the code block keeps its text");
});

Deno.test("a page with no article is saved whole, with a warning", async () => {
  await using site = serveSite({
    "/": html('<title>Menu</title><nav><a href="/a">Assam</a></nav><script>a()</script><p>Closed today'),
    "/app": html('<div id="app"></div><script src="/app.js"></script>'),
  });
  await using clipping = await openClipping(site);
  const menu = await clipping.clip("/");
  assert.equal(menu.content, `<p><a href="${site.url("/a")}">Assam</a></p><p>Closed today</p>`);
  assert.match(menu.reply.warnings[0], /No article/);
  const app = await clipping.clip("/app");
  assert.equal(app.note.title, "app");
  assert.match(app.reply.warnings[0], /only a link/);
});

Deno.test("text comes out right in any encoding, or with a warning", async () => {
  const page = (text) => `<title>Tea</title><p>${text.repeat(12)}</p>`;
  const accented = "Café crème and a naïve façade cost £5, but that’s déjà vu. ";
  const gbk = Buffer.from(
    "c2ccb2e8cac7d6d0b9fab5c4d6f7d2aab2e8c0e0d6aed2bba3acced2c3c7c3bfccecb6bcbac8a1a3".repeat(12),
    "hex",
  );
  const western = Buffer.from(page(accented).replaceAll("’", "\x92"), "latin1");
  await using site = serveSite({
    "/utf-16": file(Buffer.from(`\ufeff${page(accented)}`, "utf16le"), "text/html; charset=utf-8"),
    "/1252": file(western, "text/html"),
    "/gbk": file(Buffer.concat([Buffer.from("<p>"), gbk]), "text/html"),
    "/mislabelled": file(western, "text/html; charset=utf-8"),
  });
  await using clipping = await openClipping(site);
  for (
    const [path, text] of [["/utf-16", accented], ["/1252", accented], [
      "/gbk",
      "绿茶是中国的主要茶类之一，我们每天都喝。",
    ]]
  ) {
    const { content, reply } = await clipping.clip(path);
    assert.deepEqual([content, reply.warnings], [`<p>${text.repeat(12).trim()}</p>`, []], path);
  }
  assert.match((await clipping.clip("/mislabelled")).reply.warnings[0], /not in the encoding that it names/);
});

Deno.test("a PDF, an image and a text become notes of their kind", async () => {
  await using site = serveSite({
    "/Tea%20menu.pdf": file(PDF, "application/octet-stream"),
    "/pot": file(png(), "image/png"),
    "/a.txt": file(Buffer.from("caf\xe9 <b>\r\n", "latin1"), "Text/Plain; Charset=ISO-8859-1"),
  });
  await using clipping = await openClipping(site);
  for (
    const [path, expected, bytes] of [
      ["/Tea%20menu.pdf", ["Tea menu.pdf", "file", "application/pdf"], PDF],
      ["/pot", ["pot.png", "image", "image/png"], png()],
      ["/a.txt", ["a.txt", "code", "text/plain"], new TextEncoder().encode("café <b>\r\n")],
    ]
  ) {
    const { note, labels } = await clipping.clip(path);
    assert.deepEqual([note.title, note.type, note.mime], expected);
    assert.deepEqual(await clipping.trilium.bytes(`notes/${note.noteId}/content`), bytes);
    assert.equal(labels.pageUrl, site.url(path));
  }
});

Deno.test("what cannot be clipped is an error that names the cause, and leaves no note", async () => {
  await using site = serveSite({
    "/members": () => new Response("No", { status: 403 }),
    "/film": endless("x", "video/mp4"),
  });
  await using clipping = await openClipping(site);
  for (
    const [url, cause] of [
      [site.url("/gone"), /404 Not Found/],
      [site.url("/members"), /403 Forbidden/],
      [site.url("/film"), /video\/mp4/],
      ["file:///notes.txt", /http:\/\/ or https:\/\//],
      [`http://me:secret@${site.host}/`, /password/],
    ]
  ) await clipping.mcp.fails("clip_url", { url }, cause);
  await clipping.mcp.fails("clip_url", { url: site.url("/unasked"), parentNoteId: "noSuchNote01" }, /noSuchNote01/);
  assert.ok(!site.requests.includes("/unasked"));
  assert.deepEqual(await clipping.children(), []);
});

Deno.test("other calls are answered while a page hangs", async () => {
  const asked = Promise.withResolvers();
  const answer = Promise.withResolvers();
  await using site = serveSite({ "/slow": () => (asked.resolve(), answer.promise), "/": file("Tea", "text/plain") });
  await using clipping = await openClipping(site);
  const slow = clipping.clip("/slow");
  await asked.promise;
  assert.equal((await clipping.clip("/")).content, "Tea");
  answer.resolve(file("At last", "text/plain")());
  assert.equal((await slow).content, "At last");
});

Deno.test("clip_url is a write, so it is absent by default", async () => {
  await using trilium = serveTripwire();
  const offered = async (rights) => {
    await using mcp = await connect({ trilium: { url: trilium.url(""), token: "t" }, rights, searchIndex: false });
    return (await mcp.tools()).some(({ name }) => name === "clip_url");
  };
  assert.deepEqual([await offered(undefined), await offered(UPDATE)], [false, true]);
});

Deno.test("an image in a written note is stored only when its host is named", async () => {
  await using other = serveTripwire();
  await using site = serveSite({ "/a.png": file(png(), "image/png") });
  await using clipping = await openClipping(site, { clipAllowedHosts: [site.host, "public"] });
  const content = `![Pot](${site.url("/a.png")}) ![Leak](${other.url("/secret.png")})`;
  await clipping.mcp.ok("create_note", { parentNoteId: clipping.sandbox, title: "Tea", content });
  const stored = await clipping.trilium.content((await clipping.children())[0]);
  assert.match(stored, /<img src="api\/attachments\/\w+\/image\/a\.png"/);
  assert.ok(stored.includes(`<a href="${other.url("/secret.png")}"`));
  assert.equal(other.connections, 0);
});

Deno.test("a clip whose upload fails leaves no half-made note", async () => {
  await using site = serveSite({ "/": html(articlePage('<img src="a.png">')), "/a.png": file(png(), "image/png") });
  await using clipping = await openClipping(site, { standIn: true });
  clipping.trilium.standIn.intercept = ({ method, url }) =>
    method === "PUT" && url.includes("/attachments/")
      ? Response.json({ status: 500, code: "GENERIC", message: "The disk is full" }, { status: 500 })
      : undefined;
  await clipping.mcp.fails("clip_url", { url: site.url("/"), parentNoteId: clipping.sandbox }, /disk is full/);
  assert.deepEqual(await clipping.children(), []);
});
