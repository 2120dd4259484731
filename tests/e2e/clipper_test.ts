import assert from "node:assert/strict";
import { join } from "node:path";
import { BROAD_FLAGS } from "../../scripts/bundle.ts";
import { MAIN, SOURCE, tempDir, triliumEnv } from "../support/process.ts";
import { articlePage, file, html, png, redirect, serveSite } from "../support/web.ts";
import { connectStdio, standIn, WRITABLE } from "./cases/main_job.ts";
import { certificate } from "./fixtures/certificates.ts";

Deno.test("clips over HTTPS, from no server whose certificate is untrusted, expired or for another name", async () => {
  const issuer = certificate({ name: "Home", isAuthority: true });
  using folder = tempDir();
  const DENO_CERT = join(folder.path, "ca.pem");
  await Deno.writeTextFile(DENO_CERT, issuer.cert);

  await using stranger = serveSite({}, certificate());
  await using expired = serveSite({}, certificate({ issuer, days: -1 }));
  await using byName = serveSite({ "/a.png": file(png(), "image/png") }, certificate({ issuer, dnsName: "localhost" }));
  const images = `<img src="https://localhost:${byName.port}/a.png"><img src="${stranger.url("/b.png")}">`;
  await using secure = serveSite({ "/tea": html(articlePage(images)) }, certificate({ issuer }));
  await using plain = serveSite({ "/": redirect(secure.url("/tea")) });
  const hosts = [stranger, expired, byName, secure, plain].map(({ host }) => host);
  const CLIP_ALLOWED_HOSTS = [...hosts, `localhost:${byName.port}`].join();
  await using trilium = await standIn();
  await using mcp = await connectStdio(SOURCE, triliumEnv(trilium, { ...WRITABLE, CLIP_ALLOWED_HOSTS, DENO_CERT }));

  const { json: clip } = await mcp.ok("clip_url", { url: plain.url("/") });
  assert.match(await trilium.content(clip.noteId), /The kettle.*<img src="api\/attachments\//);
  assert.equal(clip.images, 1);
  assert.match(clip.warnings.join(), /b\.png" stays a link: its TLS certificate was refused/);
  for (const site of [stranger, expired, byName]) {
    await mcp.fails("clip_url", { url: site.url("/") }, /TLS certificate was refused/);
  }
  assert.deepEqual([stranger.requests, expired.requests, byName.requests], [[], [], ["/a.png"]]);
});

// A quarter of the limits in a quarter of the heap, to keep it quick.
Deno.test("no page or image inside the limits exhausts the heap", async () => {
  const tag = `<b ${Array.from({ length: 200 }, (_, index) => `a${index}`).join(" ")}></b>`;
  await using site = serveSite({
    // So little text that it is read twice.
    "/gallery": html(`<article><p>A few words.</p>${'<br class="a" b c>'.repeat(25_000)}`),
    // Text to a browser, and tags to a simpler parser.
    "/frame": html(`<iframe>${tag.repeat(1400)}`),
    "/code": html("<div><pre>".repeat(250) + "€a".repeat(300_000)),
    "/formula": html(`<math>${'<mi class="a" b c>x</mi>'.repeat(24_900)}`),
    "/drawing.svg": file(`<svg>${"&#1;".repeat(1_300_000)}`, "image/svg+xml"),
  });
  await using trilium = await standIn();
  const flags = BROAD_FLAGS.map((flag) => flag.replace("--v8-flags=", "$&--max-old-space-size=128,"));
  await using mcp = await connectStdio(
    { command: [Deno.execPath(), "run", ...flags, MAIN] },
    triliumEnv(trilium, { ...WRITABLE, CLIP_ALLOWED_HOSTS: site.host, TIMEOUT_MS: "55000" }),
  );
  for (const path of Object.keys(site.routes)) {
    const { json } = await mcp.ok("clip_url", { url: site.url(path) });
    assert.equal((await trilium.etapi("GET", `notes/${json.noteId}`)).title, path.slice(1));
  }
});
