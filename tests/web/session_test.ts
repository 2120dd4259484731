import assert from "node:assert/strict";
import { standIn } from "../e2e/cases/main_job.ts";
import { authorizePath, newTokens, PASSWORD, postToken, register, rpc, serveWeb, Visitor } from "../support/oauth.ts";
import { tempDir } from "../support/process.ts";

const isLogin = ({ document }) => document.querySelector("[type=password]") !== null;

Deno.test("every page wants the password, and a session ends with logging out or a new password", async () => {
  await using trilium = await standIn();
  using state = tempDir();
  await using site = await serveWeb({ trilium, stateDir: state.path, http: { publicUrl: undefined, token: "fixed" } });
  const owner = new Visitor(site);
  for (const path of ["/", "/clients", "/changes/op1"]) {
    assert.ok(isLogin(await owner.open(path, { headers: { authorization: "Bearer fixed" } })), path);
  }
  for (const path of ["/authorize", "/.well-known/oauth-authorization-server"]) {
    assert.equal((await owner.open(path)).status, 404, "OAuth is off without MCP_PUBLIC_URL");
  }
  // As a phone's keyboard may give it.
  const page = await owner.submit(await owner.open("/clients"), { password: `${PASSWORD.normalize("NFD")} ` });
  assert.match(page.text, /Whoever has the bearer token/);

  const { cookie } = owner;
  const withCookie = async (server) => isLogin(await Object.assign(new Visitor(server), { cookie }).open("/clients"));
  await using renewed = await serveWeb({ trilium, stateDir: state.path, http: { ownerPassword: "x".repeat(16) } });
  assert.deepEqual([await withCookie(site), await withCookie(renewed)], [false, true]);
  await owner.submit(page, {}, { selector: "header form" });
  assert.equal(await withCookie(site), true);
});

Deno.test("the cookie is closed to scripts and other sites, and the login leads only to our own pages", async () => {
  await using trilium = await standIn();
  await using site = await serveWeb({ trilium, http: { publicUrl: "https://mcp.example" } });
  for (const next of ["//other.example", "/\\other.example", "https://other.example", "/\t/other.example"]) {
    const body = new URLSearchParams({ password: PASSWORD, next });
    const init = { method: "POST", body, headers: { origin: "https://mcp.example" }, redirect: "manual" };
    const response = await fetch(`${site.origin}/login`, init);
    await response.body?.cancel();
    assert.equal(response.headers.get("location"), "/");
    assert.match(response.headers.get("set-cookie"), /^__Host-.*; Path=\/; HttpOnly; Secure; SameSite=Lax$/);
  }
});

Deno.test("a form from another site or session does nothing, no page can be framed, and a name stays text", async () => {
  await using trilium = await standIn();
  await using site = await serveWeb({ trilium });
  const client_name = `"><img src=x>\u202e\n<script>1</script>`;
  const { access_token } = await newTokens(site, {}, { client_name });
  const [owner, other] = [new Visitor(site), new Visitor(site)];
  const consent = authorizePath((await register(site, { client_name })).client_id, { state: client_name });
  for (const path of ["/clients", consent]) {
    const page = await owner.openAsOwner(path);
    assert.ok(page.text.includes(`"><img src=x> <script>1</script>`));
    assert.equal(page.document.querySelector("main img, script"), null);
    assert.match(page.headers.get("content-security-policy"), /default-src 'none'.*frame-ancestors 'none'/);
    await other.openAsOwner(path);
    const decision = "allow";
    const answers = [
      await other.submit(page, { decision }),
      await new Visitor(site).submit(page, { decision }),
      await owner.submit(page, { decision, csrf: "" }),
      await owner.submit(page, { decision }, { headers: { origin: "http://127.0.0.1:1" } }),
      await owner.submit(page, { decision }, { headers: { "sec-fetch-site": "same-site" } }),
    ];
    assert.deepEqual(answers.map(({ status }) => status), [403, 403, 403, 403, 403]);
  }
  assert.equal((await rpc(site, access_token)).status, 200);
});

Deno.test("wrong passwords are limited for each address and in all, while those who are in stay in", async () => {
  await using trilium = await standIn();
  await using site = await serveWeb({ trilium });
  const { access_token, refresh } = await newTokens(site);
  const owner = new Visitor(site);
  const form = await owner.open("/login");
  await owner.openAsOwner("/");
  const attempt = async (address, password) =>
    (await new Visitor(site, { "x-forwarded-for": address }).submit(form, { password })).status;
  const guesses = async (count, addressOf) =>
    (await Promise.all(Array.from({ length: count }, (_, n) => attempt(addressOf(n), `guess ${n}`))))
      .filter((status) => status === 403).length;

  assert.equal(await guesses(15, () => "192.0.2.1"), 10);
  assert.deepEqual([await attempt("192.0.2.1", PASSWORD), await attempt("192.0.2.2", PASSWORD)], [429, 200]);
  assert.equal(await guesses(40, (n) => `198.51.100.${n}`), 30);
  assert.equal(await attempt("192.0.2.3", PASSWORD), 429);
  assert.ok(!isLogin(await owner.open("/clients")));
  assert.deepEqual([(await rpc(site, access_token)).status, (await postToken(site, refresh)).status], [200, 200]);
});
