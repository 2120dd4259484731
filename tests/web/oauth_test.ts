import assert from "node:assert/strict";
import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { KNOWN_CLIENT_IDS } from "../../src/lib/known_clients.ts";
import { standIn } from "../e2e/cases/main_job.ts";
import { clockAhead } from "../support/clock.ts";
import {
  authorizePath,
  logIn,
  newCode,
  newTokens,
  PASSWORD,
  postToken,
  register,
  rpc,
  serveWeb,
  spawnWeb,
  VERIFIER,
  Visitor,
} from "../support/oauth.ts";
import { SOURCE, tempDir, triliumEnv } from "../support/process.ts";

const [CLAUDE, CLAUDE_CODE, CHATGPT, VS_CODE] = KNOWN_CLIENT_IDS;
const GRANTS = ["authorization_code", "refresh_token"];

/** Each client's metadata as other people have reported it. `uses` is the redirect that it logs in with. */
const SHAPES = {
  "Claude": {
    id: CLAUDE,
    redirect_uris: ["https://claude.ai/api/mcp/auth_callback"],
    grant_types: [...GRANTS, "urn:ietf:params:oauth:grant-type:jwt-bearer"],
    registersWith: "client_secret_post",
  },
  "Claude Code": {
    id: CLAUDE_CODE,
    redirect_uris: ["http://localhost/callback", "http://127.0.0.1/callback"],
    uses: "http://localhost:49152/callback",
  },
  "ChatGPT": {
    id: CHATGPT,
    redirect_uris: ["https://chatgpt.com/connector_platform_oauth_redirect"],
    token_endpoint_auth_methods_supported: ["none", "private_key_jwt"],
    jwks_uri: "https://chatgpt.com/oauth/jwks.json",
    registersWith: "client_secret_basic",
  },
  "VS Code": {
    id: VS_CODE,
    redirect_uris: ["http://127.0.0.1:33418/", "https://vscode.dev/redirect"],
    grant_types: [...GRANTS, "urn:ietf:params:oauth:grant-type:device_code"],
  },
  "Cursor": {
    redirect_uris: ["cursor://anysphere.cursor-mcp/oauth/callback", "http://localhost:8787/callback"],
  },
};

function documentOf(client_name) {
  const { id, uses: _, registersWith: __, ...metadata } = SHAPES[client_name];
  return { client_id: id, client_name, grant_types: GRANTS, token_endpoint_auth_method: "none", ...metadata };
}

const DOCUMENTS = Object.fromEntries(Object.keys(SHAPES).map((name) => [SHAPES[name].id, documentOf(name)]));

async function serve(options) {
  const trilium = await standIn();
  const site = await serveWeb({ trilium, documents: DOCUMENTS, ...options });
  return { ...site, trilium, [Symbol.asyncDispose]: () => site[Symbol.asyncDispose]().then(trilium.close) };
}

for (const [name, { id, uses, redirect_uris, registersWith = "none" }] of Object.entries(SHAPES)) {
  for (const clientMetadataUrl of new Set([undefined, id])) {
    const how = clientMetadataUrl ? "its metadata document" : "registering";
    Deno.test(`a client in ${name}'s shape logs in by ${how}, calls a tool and refreshes`, async () => {
      await using site = await serve();
      const { client_id: _, token_endpoint_auth_methods_supported: __, ...document } = documentOf(name);
      const metadata = { ...document, token_endpoint_auth_method: clientMetadataUrl ? "none" : registersWith };
      await using mcp = await logIn(site, { metadata, clientMetadataUrl, redirectUrl: uses ?? redirect_uris[0] });
      assert.deepEqual(site.fetched, clientMetadataUrl ? [id] : []);
      const { refresh_token } = mcp.saved.tokens;
      mcp.saved.tokens.access_token = "expired";
      await mcp.ok("get_tree");
      assert.notEqual(mcp.saved.tokens.refresh_token, refresh_token);
      const { text } = await new Visitor(site).openAsOwner("/clients");
      assert.match(text, new RegExp(`${name} ${clientMetadataUrl ? "Published by" : "Name not verified"}.*just now`));
    });
  }
}

Deno.test("a known client can prove itself with a key from the address that its document names", async () => {
  const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
  const keys = await crypto.subtle.generateKey(algorithm, true, ["sign"]);
  const { jwks_uri, redirect_uris: [redirect_uri] } = SHAPES.ChatGPT;
  const { kty, crv, x, y } = await crypto.subtle.exportKey("jwk", keys.publicKey);
  await using site = await serve({ documents: { ...DOCUMENTS, [jwks_uri]: { keys: [{ kty, crv, x, y }] } } });
  const callback = await new Visitor(site).consent(authorizePath(CHATGPT, { redirect_uri }));
  const encode = (bytes) => new Uint8Array(bytes).toBase64({ alphabet: "base64url", omitPadding: true });
  const claims = { iss: CHATGPT, sub: CHATGPT, aud: site.origin, jti: "1", exp: Math.floor(Date.now() / 1000) + 60 };
  const signed = [{ alg: "ES256" }, claims].map((part) => encode(new TextEncoder().encode(JSON.stringify(part)))).join(
    ".",
  );
  const signature = await crypto.subtle.sign(algorithm, keys.privateKey, new TextEncoder().encode(signed));
  const { access_token } = await postToken(site, {
    grant_type: "authorization_code",
    code: callback.searchParams.get("code"),
    code_verifier: VERIFIER,
    client_assertion_type: "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
    client_assertion: `${signed}.${encode(signature)}`,
  });
  assert.equal((await rpc(site, access_token)).status, 200);
  assert.deepEqual(site.fetched, [CHATGPT, jwks_uri]);
});

Deno.test("no other client id is fetched", async () => {
  await using site = await serve();
  let connections = 0;
  using other = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  other.accept().then((connection) => connection.close(connections++), () => {});
  const id = `https://127.0.0.1:${other.addr.port}/client.json`;
  const page = await new Visitor(site).open(authorizePath(id));
  assert.match(page.text, /not one of the known clients/);
  const fields = { grant_type: "refresh_token", refresh_token: "a:b:c" };
  assert.equal((await postToken(site, { ...fields, client_id: id })).error, "invalid_client");
  const authorization = `Basic ${btoa(`${encodeURIComponent(id)}:x`)}`;
  assert.equal((await postToken(site, fields, { authorization })).error, "invalid_client");
  assert.deepEqual([site.fetched, connections], [[], 0]);
});

Deno.test("the last good copy of a document serves after a restart, while its host is down", async () => {
  using state = tempDir();
  const options = { clientMetadataUrl: CLAUDE_CODE, redirectUrl: SHAPES["Claude Code"].uses };
  for (const documents of [DOCUMENTS, {}]) {
    await using site = await serve({ stateDir: state.path, documents });
    await using first = await logIn(site, options);
    await using second = await logIn(site, options);
    // Two installations have one id and one redirect, and neither ends the other's connection.
    for (const mcp of [first, second]) assert.equal((await rpc(site, mcp.saved.tokens.access_token)).status, 200);
    assert.deepEqual(site.fetched, [CLAUDE_CODE]);
  }
});

Deno.test("where Deno does not allow the known clients' hosts, they register instead", async () => {
  await using site = await serve({ http: { mayFetchClientDocuments: false } });
  await using mcp = await logIn(site, { clientMetadataUrl: CLAUDE_CODE });
  await mcp.ok("get_tree");
  assert.deepEqual(site.fetched, []);
});

Deno.test("discovery names the public address whatever the Host, and the bearer token still works", async () => {
  const publicUrl = "https://mcp.example";
  await using site = await serve({ http: { publicUrl, token: "fixed" } });
  const json = async (path) => await (await fetch(`${site.origin}/.well-known/${path}`)).json();
  for (const path of ["oauth-protected-resource", "oauth-protected-resource/mcp"]) {
    const { resource, authorization_servers } = await json(path);
    assert.deepEqual([resource, authorization_servers], [`${publicUrl}/mcp`, [publicUrl]]);
  }
  const server = await json("oauth-authorization-server");
  assert.deepEqual([server.issuer, server.code_challenge_methods_supported], [publicUrl, ["S256"]]);
  const { status, headers } = await rpc(site);
  const challenge = `Bearer resource_metadata="${publicUrl}/.well-known/oauth-protected-resource/mcp", scope="notes"`;
  assert.deepEqual([status, headers.get("www-authenticate")], [401, challenge]);
  assert.deepEqual([(await rpc(site, "fixed")).status, (await rpc(site, PASSWORD)).status], [200, 401]);
});

Deno.test("a faulty request for consent sends nobody on by itself, and a denial reaches the client", async () => {
  await using site = await serve();
  const { client_id } = await register(site, { token_endpoint_auth_method: "client_secret_post" });
  const owner = new Visitor(site);
  const denied = await owner.submit(await owner.openAsOwner(authorizePath(client_id)), { decision: "deny" });
  assert.deepEqual(Object.fromEntries(denied.location.searchParams), { error: "access_denied", iss: site.origin });
  const faults = [
    [{ redirect_uri: "http://127.0.0.1:1/other" }],
    [{ client_id: "unknown" }],
    [{ code_challenge: undefined, code_challenge_method: undefined }, "invalid_request"],
    [{ code_challenge_method: "plain" }, "invalid_request"],
    [{ resource: "https://other.example/mcp" }, "invalid_target"],
  ];
  for (const [fault, error] of faults) {
    const path = authorizePath(client_id, fault);
    for (const [visitor, offered] of [[new Visitor(site)], [owner, error]]) {
      const { status, document } = await visitor.open(path);
      const link = URL.parse(document.querySelector("a[href^=http]")?.getAttribute("href"));
      assert.deepEqual([status, link?.searchParams.get("error")], [400, offered], path);
    }
  }
});

Deno.test("a code needs its verifier and resource, and a token is good only at its own address", async () => {
  using state = tempDir();
  await using site = await serve({ stateDir: state.path });
  const fields = await newCode(site);
  assert.equal((await postToken(site, { ...fields, code_verifier: "w".repeat(50) })).error, "invalid_grant");
  assert.equal((await postToken(site, { ...fields, resource: "https://other.example/mcp" })).error, "invalid_target");
  const { access_token, refresh_token } = await postToken(site, { ...fields, scope: "offline_access claudeai" });
  assert.deepEqual([(await rpc(site, access_token)).status, (await rpc(site, refresh_token)).status], [200, 401]);
  await using other = await serveWeb({ trilium: site.trilium, stateDir: state.path });
  assert.equal((await rpc(other, access_token)).status, 401);
  assert.match((await new Visitor(other).openAsOwner("/clients")).text, /No client/);

  const owner = new Visitor(site);
  await owner.openAsOwner("/");
  const stored = readdirSync(state.path).filter((name) => name.startsWith("logins"))
    .map((name) => readFileSync(`${state.path}/${name}`, "utf8")).join();
  assert.ok(stored.includes(fields.client_id));
  for (const secret of [access_token, refresh_token, fields.code, owner.cookie, PASSWORD]) {
    assert.ok(!stored.includes(secret.split(/[:=]/).at(-1)));
  }
  await postToken(site, { token: refresh_token, client_id: fields.client_id });
  assert.equal((await rpc(site, access_token)).status, 401);
});

Deno.test("two processes agree: a code is good once, and a revocation acts at once", async () => {
  using state = tempDir();
  await using site = await serve({ stateDir: state.path });
  const env = triliumEnv(site.trilium, { MCP_STATE_DIR: state.path, MCP_PUBLIC_URL: site.origin });
  await using twin = await spawnWeb(SOURCE, env);
  for (let round = 0; round < 5; round++) {
    const fields = await newCode(site);
    const answers = await Promise.all([twin, twin, site, site].map((server) => postToken(server, fields)));
    assert.deepEqual(answers.map(({ status }) => status).sort(), [200, 400, 400, 400]);
  }
  const { access_token, refresh } = await newTokens(site);
  assert.equal((await rpc(twin, access_token)).status, 200);
  const owner = new Visitor(site);
  assert.match((await owner.submit(await owner.openAsOwner("/clients"))).text, /access has ended.*No client/);
  assert.equal((await rpc(twin, access_token)).status, 401);
  assert.equal((await postToken(twin, refresh)).error, "invalid_grant");
});

Deno.test("a client that refreshes three times at once can keep any of the answers, until it is revoked", async () => {
  await using site = await serve();
  const { refresh } = await newTokens(site);
  const [{ refresh_token }] = await Promise.all([1, 2, 3].map(() => postToken(site, refresh)));
  const renewed = await postToken(site, { ...refresh, refresh_token });
  assert.equal((await rpc(site, renewed.access_token)).status, 200);
  await postToken(site, { token: renewed.refresh_token, client_id: refresh.client_id });
  assert.equal((await postToken(site, { ...refresh, refresh_token })).error, "invalid_grant");
});

Deno.test("a token lasts an hour, a code ten minutes, and a connection 90 days from its last use", async () => {
  await using site = await serve();
  const [{ access_token, refresh }, unused, code] = [await newTokens(site), await newTokens(site), await newCode(site)];
  const [MINUTE, DAY] = [60_000, 86_400_000];
  async function after(ms, ask) {
    using _ = clockAhead(ms);
    return await ask();
  }
  assert.equal((await after(11 * MINUTE, () => postToken(site, code))).error, "invalid_grant");
  assert.equal((await after(59 * MINUTE, () => rpc(site, access_token))).status, 200);
  assert.equal((await after(61 * MINUTE, () => rpc(site, access_token))).status, 401);
  const { refresh_token } = await after(89 * DAY, () => postToken(site, refresh));
  assert.equal((await after(91 * DAY, () => postToken(site, unused.refresh))).error, "invalid_grant");
  assert.equal((await after(178 * DAY, () => postToken(site, { ...refresh, refresh_token }))).status, 200);
});

Deno.test("a client without a visible name is called unnamed", async () => {
  await using site = await serve();
  for (const client_name of [undefined, "\u3164\u200b"]) {
    const { client_id } = await register(site, { client_name });
    assert.match((await new Visitor(site).openAsOwner(authorizePath(client_id))).text, /^Let Unnamed client use/);
  }
});

Deno.test("registrations are limited in rate, size and number, and a connected client stays", async () => {
  using state = tempDir();
  await using site = await serve({ stateDir: state.path });
  const { refresh } = await newTokens(site);
  assert.equal((await register(site, { client_name: "x".repeat(20_000) })).status, 413);
  const accepted = async (count, addressOf) => {
    const ids = [];
    for (let n = 0; n < count; n++) ids.push((await register(site, {}, { "x-forwarded-for": addressOf(n) })).client_id);
    return ids.filter(Boolean).length;
  };
  assert.equal(await accepted(32, (n) => `made-up-${n}, 192.0.2.1`), 30);
  assert.equal(await accepted(75, (n) => `198.51.100.${n}`), 69);
  using database = new DatabaseSync(`${state.path}/logins.db`);
  for (const count of [100, 10]) {
    database.exec("UPDATE attempts SET time = time - 600000");
    assert.equal(await accepted(count, (n) => `198.51.100.${n}`), count);
  }
  assert.equal(database.prepare("SELECT count(*) AS n FROM records WHERE key LIKE 'client:%'").get().n, 201);
  assert.equal((await postToken(site, refresh)).status, 200);
});

// Each fixture was written by a login at the time. It is never rewritten: add another for each new format.
for (const format of [1, 2]) {
  Deno.test(`logins of format ${format} open whole`, async () => {
    const fixture = new URL(`../fixtures/logins-${format}/`, import.meta.url);
    const { savedAt, cookie, access_token, refresh, created = {} } = JSON.parse(
      readFileSync(new URL("secrets.json", fixture)),
    );
    using state = tempDir();
    copyFileSync(new URL("logins.db", fixture), `${state.path}/logins.db`);
    const { now } = Date;
    const shift = savedAt - now();
    using _ = { [Symbol.dispose]: () => void (Date.now = now) };
    Date.now = () => now() + shift;
    await using trilium = await standIn();
    // A notebook is known by when these were made.
    for (const [id, date] of Object.entries(created)) trilium.standIn.store.notes.get(id).utcDateCreated = date;
    const garden = { parentNoteId: "root", noteId: "garden000001", title: "Garden", type: "text", content: "" };
    await trilium.etapi("POST", "create-note", garden);
    await using site = await serveWeb({ trilium, stateDir: state.path, http: { publicUrl: "https://mcp.example" } });
    assert.equal((await rpc(site, access_token)).status, 200);
    assert.equal((await rpc(site, (await postToken(site, refresh)).access_token)).status, 200);
    const { text } = await Object.assign(new Visitor(site), { cookie }).open("/clients");
    assert.match(text, /Phone Name not verified · 127.0.0.1:1 .* Read and write within Garden/);
  });
}

Deno.test("logins of a newer format are refused untouched", async () => {
  using state = tempDir();
  const path = `${state.path}/logins.db`;
  const database = new DatabaseSync(path);
  database.exec("PRAGMA user_version = 99");
  database.close();
  const before = readFileSync(path);
  await using trilium = await standIn();
  await assert.rejects(serveWeb({ trilium, stateDir: state.path }), /format 99, from a newer trilium-mcp/);
  assert.deepEqual(readFileSync(path), before);
});
