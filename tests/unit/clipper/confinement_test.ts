import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { connectSandbox } from "../../../src/sandbox/client.ts";
import { serveSandbox } from "../../../src/sandbox/host.ts";
import { articlePage, file, html, png, redirect, serveSite, serveTripwire } from "../../support/web.ts";
import { openClipper } from "../../support/web_clipper.ts";

const ALLOWED = { fetch: "allowed", deno: "allowed", node: "allowed" };
const DENIED = { fetch: "denied", deno: "denied", node: "denied" };

async function probe(allowedHosts, network, urls) {
  const { port1, port2 } = new MessageChannel();
  const host = serveSandbox(port1, { entry: new URL("../../support/web_probe.ts", import.meta.url), allowedHosts });
  try {
    const options = { signal: new AbortController().signal, budget: { ms: 30_000 }, urls };
    return await connectSandbox(port2).run({ name: "probe", network, concurrency: 1 }, undefined, options);
  } finally {
    host.close();
    port2.close();
  }
}

Deno.test("Deno itself denies a worker every server that is not on its list, and all else", async () => {
  await using site = serveSite();
  await using other = serveTripwire();
  const urls = [site.url("/"), other.url("/")];
  assert.deepEqual(await probe([site.host], "allowed-hosts", urls), { granted: [], net: [ALLOWED, DENIED] });
  assert.deepEqual(await probe([site.host, "public"], "named-hosts", urls), { granted: [], net: [ALLOWED, DENIED] });
  assert.deepEqual(await probe([site.host, "public"], "none", urls), { granted: [], net: [DENIED, DENIED] });
  assert.equal(other.connections, 0);
});

Deno.test("under public, loopback is refused however it is spelled", async () => {
  await using own = serveTripwire();
  using clipper = openClipper(["public"]);
  for (const host of ["127.0.0.1", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]", "localhost"]) {
    await assert.rejects(clipper.clip(`http://${host}:${own.port}/`), /not a public address.*CLIP_ALLOWED_HOSTS/, host);
  }
  await assert.rejects(clipper.clip(`https://localhost:${own.port}/`), /not a public address/);
  assert.equal(own.connections, 0);
});

Deno.test("a name may resolve to loopback when it is named exactly, but not through a wildcard", async () => {
  await using site = serveSite({ "/": file("Hello", "text/plain") });
  const url = `http://localhost:${site.port}/`;
  using wildcard = openClipper(["*.localhost"]);
  await assert.rejects(wildcard.clip(url), /not a public address/);
  assert.deepEqual(site.requests, []);
  using exact = openClipper([`localhost:${site.port}`]);
  assert.equal((await exact.clip(url)).content, "Hello");
});

Deno.test("under public, a named site's redirects and images cannot lead to loopback", async () => {
  await using own = serveTripwire();
  const byName = `http://localhost:${own.port}/a.png`;
  await using site = serveSite({
    "/": html(articlePage(`<img src="${byName}"><img src="${own.url("/b.png")}"><img src="/away">`)),
    "/away": redirect(byName),
  });
  using clipper = openClipper([site.host, "public"]);
  await assert.rejects(clipper.clip(site.url("/away")), /redirects to .* not a public address/);
  const { images, warnings } = await clipper.clip(site.url("/"));
  assert.equal(images.size, 0);
  assert.equal(warnings.filter((warning) => /not a public address/.test(warning)).length, 3);
  assert.equal(own.connections, 0);
});

Deno.test("images that a model wrote are fetched from named hosts only, also after a redirect", async () => {
  await using other = serveTripwire();
  await using site = serveSite({ "/a.png": file(png(), "image/png"), "/away": redirect(other.url("/b.png")) });
  using clipper = openClipper([site.host, "public"]);
  const { images, warnings } = await clipper.namedImages([site.url("/a.png"), site.url("/away"), other.url("/c"), "x"]);
  assert.deepEqual([...images], [[site.url("/a.png"), { bytes: png(), mime: "image/png", name: "a.png" }]]);
  assert.equal(warnings.length, 1);
  assert.match(warnings[0], /is not in CLIP_ALLOWED_HOSTS/);
  assert.equal(other.connections, 0);

  using withoutWorkers = openClipper(["public"], { entry: new URL("no_such_module.ts", import.meta.url) });
  assert.deepEqual(await withoutWorkers.namedImages([other.url("/c")]), { images: new Map(), warnings: [] });
  await assert.rejects(withoutWorkers.clip(other.url("/")), /worker stopped unexpectedly/);
});

Deno.test("under a narrow --allow-net the clipper reaches no further, and says why", async () => {
  await using site = serveSite({ "/": html(articlePage("")) });
  await using other = serveTripwire();
  const script = fileURLToPath(new URL("../../support/web_narrow.ts", import.meta.url));
  for (const list of [`${site.host},${other.host}`, `${site.host},${other.host},public`, "127.0.0.1"]) {
    const args = ["run", "--allow-read", `--allow-net=${site.host}`, script, list, site.url("/"), other.url("/")];
    const { stdout, stderr, success } = await new Deno.Command(Deno.execPath(), { args }).output();
    assert.ok(success, new TextDecoder().decode(stderr));
    const [reached, refused] = await new Response(stdout).json();
    assert.equal(reached, "How to brew a pot of tea");
    assert.match(refused, new RegExp(`--allow-net list that lacks ${other.host}`));
  }
  assert.equal(other.connections, 0);
});
