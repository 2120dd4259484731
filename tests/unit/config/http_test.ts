import assert from "node:assert/strict";
import { connect, UPDATE } from "../../support/client.ts";
import { tempDir } from "../../support/process.ts";
import { startSilverBullet } from "../../support/silverbullet/mod.ts";
import { standIn } from "../../e2e/cases/main_job.ts";
import { read, refused, SILVERBULLET, TOKEN, TRILIUM } from "./read.ts";

const PASSWORD = "s3cret and long enough";
const HTTP = { ...TRILIUM, MCP_TRANSPORT: "http" };
const OAUTH = { ...HTTP, MCP_OWNER_PASSWORD: PASSWORD, MCP_PUBLIC_URL: "https://mcp.example" };

Deno.test("OAuth needs both of its settings, and makes the bearer token optional", async () => {
  assert.equal((await read(OAUTH)).http.token, undefined);
  for (const name of ["MCP_OWNER_PASSWORD", "MCP_PUBLIC_URL"]) {
    await refused(read({ ...OAUTH, [name]: "" }), /MCP_AUTH_TOKEN.*MCP_PUBLIC_URL and MCP_OWNER_PASSWORD/);
  }
  await refused(read(OAUTH, "--no-auth"), /--no-auth and MCP_PUBLIC_URL/);
  await refused(read({ ...OAUTH, MCP_OWNER_PASSWORD: TOKEN }), /MCP_OWNER_PASSWORD must have at least 16/);
  await refused(read({ ...OAUTH, MCP_AUTH_TOKEN: PASSWORD }), /must differ/);
});

Deno.test("MCP_PUBLIC_URL is an HTTPS or loopback origin, however it is typed", async () => {
  const originOf = async (url) => (await read(OAUTH, "--public-url", url)).http.publicUrl;
  for (const url of ["https://mcp.example/", " HTTPS://MCP.Example:443/mcp ", "https://mcp.example/mcp/"]) {
    assert.equal(await originOf(url), "https://mcp.example");
  }
  assert.equal(await originOf("http://localhost:6969"), "http://localhost:6969");
  for (const url of ["mcp.example", "http://mcp.example", "http://127.0.0.1.example", "https://me:s3cret@a.example"]) {
    await refused(originOf(url), /must be an address such as https:/);
  }
  await refused(originOf("https://nas.example/notes/mcp"), /cannot have a path/);
});

Deno.test("the password and the headers can come from files", async () => {
  using folder = tempDir();
  Deno.writeTextFileSync(`${folder.path}/password`, `\uFEFF${PASSWORD}\r\n`);
  Deno.writeTextFileSync(`${folder.path}/headers`, "\uFEFFX-Id: one\r\n\r\nX-Secret: two\r\n");
  const settings = await read(
    { ...OAUTH, ...SILVERBULLET, MCP_OWNER_PASSWORD: "", SB_HEADERS_FILE: `${folder.path}/headers` },
    `--owner-password-file=${folder.path}/password`,
  );
  assert.equal(settings.http.ownerPassword, PASSWORD);
  assert.deepEqual(settings.silverbullet.headers, { "x-id": "one", "x-secret": "two" });
  assert.equal(settings.trilium.headers, undefined);
});

Deno.test("headers are read in each usual spelling, and a wrong one is refused without its value", async () => {
  const headersOf = async (TRILIUM_HEADERS) => (await read({ ...TRILIUM, TRILIUM_HEADERS })).trilium.headers;
  const expected = { "cookie": "a=1; b=2, c", "x-from": "https://a.example, https://b.example" };
  const pairs = Object.entries(expected).map(([name, value]) => `${name.toUpperCase()}: ${value}`);
  for (const text of [...["\n", "\\n", ",", " ; "].map((between) => pairs.join(between)), JSON.stringify(expected)]) {
    assert.deepEqual(await headersOf(text), expected, text);
  }
  for (
    const text of ["s3cret", "X-Id=s3cret", "X Id: s3cret", "X-Id: “s3cret”", '{"a": ["s3cret"]}', "{s3cret", "a:"]
  ) {
    await refused(headersOf(text), /TRILIUM_HEADERS must hold headers/);
  }
  await refused(headersOf("Authorization: Basic s3cret"), /Proxy-Authorization/);
});

Deno.test("each back end gets its own headers with every request", async () => {
  await using trilium = await standIn();
  await using space = await startSilverBullet();
  const seen = new Set();
  const proxyFor = (name, { url }) =>
    Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
      seen.add(`${name} ${request.headers.get("x-pass")}`);
      const { pathname, search } = new URL(request.url);
      return fetch(url + pathname + search, request);
    });
  await using first = proxyFor("trilium", trilium);
  await using second = proxyFor("space", space);
  const behind = ({ addr }, { token }, pass) => ({
    url: `http://127.0.0.1:${addr.port}`,
    token,
    headers: { "x-pass": pass },
  });
  await using mcp = await connect({
    rights: UPDATE,
    trilium: behind(first, trilium, "one"),
    silverbullet: behind(second, space, "two"),
  });
  await mcp.ok("create_note", { parentNoteId: "root", title: "Tea", content: "Sencha" });
  await mcp.ok("sb_list_pages");
  assert.deepEqual([...seen].sort(), ["space two", "trilium one"]);
});
