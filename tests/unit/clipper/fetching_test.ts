import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { identifyFile } from "../../../src/clipper/extract/files.ts";
import { MB } from "../../../src/lib/limits.ts";
import { articlePage, endless, file, html, png, PROSE, redirect, serveSite, SVG } from "../../support/web.ts";
import { openClipper } from "../../support/web_clipper.ts";

Deno.test("compressed bodies are read, and counted after decompression", async () => {
  const packed = (text, coding, pack) => file(pack(text), "text/plain", { "content-encoding": coding });
  await using site = serveSite({
    "/gzip": packed("Tea", "gzip", gzipSync),
    "/br": packed("Tea", "br", brotliCompressSync),
    "/bomb": packed(Buffer.alloc(40 * MB, "a"), "gzip", gzipSync),
    "/broken": packed("Tea", "gzip", (text) => text),
    "/full": file(Buffer.alloc(5 * MB, "a"), "text/plain"),
    "/over": file(Buffer.alloc(5 * MB + 1, "a"), "text/plain"),
    "/stream": endless("a".repeat(MB), "text/html"),
  });
  using clipper = openClipper([site.host]);
  for (const path of ["/gzip", "/br"]) assert.equal((await clipper.clip(site.url(path))).content, "Tea");
  assert.equal((await clipper.clip(site.url("/full"))).content.length, 5 * MB);
  for (const path of ["/bomb", "/over", "/stream"]) await assert.rejects(clipper.clip(site.url(path)), /limit of 5 MB/);
  await assert.rejects(clipper.clip(site.url("/broken")), /the transfer failed/);
});

Deno.test("redirects are followed, but not for ever and not to another scheme", async () => {
  await using site = serveSite({
    "/short": redirect("/blog/post"),
    "/blog/post": html(articlePage('<p>See <a href="next">the next post</a> for more about the kettle and pot.</p>')),
    "/loop": redirect("/loop"),
    "/data": redirect("data:text/html,hello"),
  });
  using clipper = openClipper([site.host]);
  assert.ok((await clipper.clip(` <${site.url("/short")}> `)).content.includes(`href="${site.url("/blog/next")}"`));
  await assert.rejects(clipper.clip(site.url("/loop")), /redirects more than 10 times/);
  await assert.rejects(clipper.clip(site.url("/data")), /only http and https/);
});

Deno.test("text is decoded as a browser would: by its BOM, then the header, then the markup", async () => {
  const latin1 = (text) => Buffer.from(text, "latin1");
  await using site = serveSite({
    "/bom": file(Buffer.from("\ufeffcafé", "utf16le"), "text/plain; charset=utf-8"),
    "/header": file(latin1('<meta charset="utf-8">café'), "text/html; charset=iso-8859-1"),
    "/meta": file(latin1('<meta charset="iso-8859-1">café'), "text/html; charset=klingon"),
    "/xml": file(latin1('<?xml version="1.0" encoding="iso-8859-1"?><p>café</p>'), "application/xhtml+xml"),
    "/quoted": file('<meta charset="iso-8859-1">café', "text/plain"),
  });
  using clipper = openClipper([site.host]);
  for (const path of Object.keys(site.routes)) assert.match((await clipper.clip(site.url(path))).content, /café/, path);
});

Deno.test("a script that closes itself does not swallow an XHTML page", async () => {
  const page = articlePage("<p>Stir<br/>twice.</p>", { head: '<script src="a.js"/>' });
  await using site = serveSite({ "/": file(page, "application/xhtml+xml") });
  using clipper = openClipper([site.host]);
  assert.ok((await clipper.clip(site.url("/"))).content.includes(`<p>Stir<br>twice.</p><p>${PROSE}`));
});

Deno.test("a slow, endless or pathological page ends with the timeout", async () => {
  const { promise: late, resolve } = Promise.withResolvers();
  await using site = serveSite({
    "/silent": () => late,
    "/drip": endless("<p>more</p>", "text/html"),
    // The parser compares each attribute with all before it.
    "/heavy": html(`<p ${Array.from({ length: 200_000 }, (_, index) => `a${index}`).join(" ")}>`),
  });
  using clipper = openClipper([site.host], { timeoutMs: 1000 });
  await Promise.all(
    ["/silent", "/drip", "/heavy"].map((path) =>
      assert.rejects(clipper.clip(site.url(path)), /longer than TIMEOUT_MS/, path)
    ),
  );
  resolve(new Response());
});

Deno.test("an image that never ends costs only that image", async () => {
  await using site = serveSite({ "/drip.png": endless("x", "image/png"), "/a.png": file(png(), "image/png") });
  using clipper = openClipper([site.host], { timeoutMs: 3000 });
  const { images, warnings } = await clipper.namedImages([site.url("/drip.png"), site.url("/a.png")]);
  assert.deepEqual([...images.keys()], [site.url("/a.png")]);
  assert.match(warnings.join(), /drip.png" stays a link: it took longer/);
});

Deno.test("a cancelled clip ends at once and leaves the clipper usable", async () => {
  const cancel = new AbortController();
  await using site = serveSite({
    "/drip": () => (cancel.abort(), endless("<p>more</p>", "text/html")()),
    "/": file("Tea", "text/plain"),
  });
  using clipper = openClipper([site.host]);
  await assert.rejects(clipper.clip(site.url("/drip"), cancel.signal), { name: "AbortError" });
  assert.equal((await clipper.clip(site.url("/"))).content, "Tea");
});

Deno.test("images are limited in number, in size and together, and fetched a few at a time", async () => {
  let running = 0, most = 0;
  const padded = (size) => file(Buffer.concat([png()], size), "image/png");
  await using site = serveSite({
    "/huge.png": padded(20 * MB + 1),
    "/large.png": padded(20 * MB),
    "/small.png": async () => {
      most = Math.max(most, ++running);
      await new Promise((resolve) => setTimeout(resolve, 2));
      running--;
      return file(png(), "image/png")();
    },
  });
  using clipper = openClipper([site.host]);
  const copies = (path, length) => clipper.namedImages(Array.from({ length }, (_, n) => site.url(`${path}?${n}`)));

  const many = await copies("/small.png", 210);
  assert.equal(many.images.size, 200);
  assert.ok(most <= 6);
  assert.match(many.warnings[0], /only the first 200/);
  assert.equal(many.warnings.at(-1), "5 more images could not be stored.");
  assert.match((await copies("/huge.png", 1)).warnings[0], /limit of 20 MB/);
  const large = await copies("/large.png", 6);
  assert.equal(large.images.size, 5);
  assert.match(large.warnings[0], /100 MB together/);
});

Deno.test("an SVG is an image only while it cannot run code", () => {
  const inside = (markup) => Buffer.from(SVG.replace("<circle", `${markup}<circle`));
  const exported = `\ufeff<?xml version="1.0"?>\r\n<!-- drawn -->\r\n<!DOCTYPE svg PUBLIC "a" "b">\r\n${SVG}`;
  assert.equal(identifyFile(Buffer.from(exported), "a").mime, "image/svg+xml");
  assert.equal(identifyFile(Buffer.from(`<html><body>${SVG}`), "a"), undefined);
  for (
    const markup of [
      "<script>a()</script>",
      '<s:script xmlns:s="http://www.w3.org/2000/svg"/>',
      '<g\nonload="a()"/>',
      '<a href="&#x6a;ava&#10;script:a()"/>',
      `<!--${"a".repeat(65_450)}--><a href="${"&#106;".repeat(20)}avascript:a()"/>`,
      '<set attributeName="onclick" to="a()"/>',
      '<foreignObject><iframe srcdoc="a"/></foreignObject>',
    ]
  ) assert.throws(() => identifyFile(inside(markup), "a"), /could run a script/, markup);
});
