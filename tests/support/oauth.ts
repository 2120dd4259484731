// The server with OAuth on, a stand-in for the owner's browser, and whole logins with the SDK's client.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { Client, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";
import { parseHTML } from "linkedom";
import { openHttp } from "../../src/mcp/http.ts";
import { listen } from "../../src/mcp/http/listen.ts";
import { connectSandbox } from "../../src/sandbox/client.ts";
import { serveSandbox } from "../../src/sandbox/host.ts";
import { createApp } from "../../src/tools/app.ts";
import { FETCH_CLIENT_DOCUMENT } from "../../src/web/jobs.ts";
import { ALL_RIGHTS, helpersFor, settingsFor } from "./client.ts";
import { spawnHttp } from "./process.ts";

export const PASSWORD = "the owner's pass phrase, café";
export const REDIRECT = "http://127.0.0.1:1/callback";

/**
 * The server in this process, on a loopback port. Clients' metadata documents never come from the network: `documents`
 * stands in for their hosts, by address, and `fetched` lists what was asked of it. `jobs` names each sandboxed job.
 */
export async function serveWeb({ http, documents = {}, ...options }) {
  let opened = undefined;
  const listener = await listen({ host: "127.0.0.1", port: 0 }, (...args) => opened.handler(...args));
  const origin = `http://127.0.0.1:${listener.port}`;
  const defaults = { ownerPassword: PASSWORD, publicUrl: origin, mayFetchClientDocuments: true, allowedOrigins: [] };
  const settings = settingsFor({ rights: ALL_RIGHTS, ...options, http: { ...defaults, ...http } });
  const { port1, port2 } = new MessageChannel();
  const entry = new URL("../../src/job_main.ts", import.meta.url);
  const host = serveSandbox(port1, { entry, allowedHosts: settings.clipAllowedHosts });
  const real = connectSandbox(port2);
  const [fetched, jobs] = [[], []];
  const run = (job, input, limits) => {
    jobs.push(job.name);
    if (job !== FETCH_CLIENT_DOCUMENT) return real.run(job, input, limits);
    fetched.push(input);
    if (!documents[input]) return Promise.reject(new Error("unreachable"));
    return Promise.resolve({ status: 200, bytes: new TextEncoder().encode(JSON.stringify(documents[input])) });
  };
  const app = createApp(settings, { run });
  const close = async () => {
    await app.close();
    await opened?.close();
    await listener.close();
    host.close();
    port2.close();
  };
  opened = await openHttp({ app, settings, sandbox: { run } }).catch((error) =>
    close().then(() => Promise.reject(error))
  );
  return { origin, fetched, jobs, [Symbol.asyncDispose]: close };
}

/** The real program with OAuth on. Never give it a known client's id, or it would fetch that address. */
export async function spawnWeb(program, env) {
  const probe = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const origin = `http://127.0.0.1:${probe.addr.port}`;
  probe.close();
  const settings = { MCP_AUTH_TOKEN: "", MCP_OWNER_PASSWORD: PASSWORD, MCP_PUBLIC_URL: origin, ...env };
  return Object.assign(await spawnHttp(program, { port: new URL(origin).port, env: settings }), { origin });
}

/** Keeps a cookie, follows the server's own redirects, and sends forms as a browser does. */
export class Visitor {
  cookie = "";

  constructor({ origin }, headers = {}) {
    Object.assign(this, { origin, headers });
  }

  /** Gives the page's `document` and `text`, or the `location` of a redirect that leaves the server. */
  async open(address, { headers, ...init } = {}) {
    const { pathname, search } = new URL(address, this.origin);
    const all = { cookie: this.cookie, ...this.headers, ...headers };
    const response = await fetch(this.origin + pathname + search, { ...init, headers: all, redirect: "manual" });
    this.cookie = response.headers.getSetCookie()[0]?.split(";")[0] ?? this.cookie;
    const [source, location] = [await response.text(), response.headers.get("location")];
    if (location?.startsWith("/")) return await this.open(location);
    const { document } = parseHTML(source);
    const text = document.querySelector("main")?.textContent.replace(/\s+/g, " ").trim();
    const { status } = response;
    return { status, headers: response.headers, source, document, text, location: location && new URL(location) };
  }

  /** Sends the first form in `main` that matches `selector`, with `fields` changed. */
  submit({ document }, fields = {}, { selector = "main form", headers } = {}) {
    const form = document.querySelector(selector);
    const preset = [...form.querySelectorAll("input:not([type=radio]), input[checked]")]
      .map((input) => [input.getAttribute("name"), input.getAttribute("value") ?? ""]);
    const body = new URLSearchParams({ ...Object.fromEntries(preset), ...fields });
    return this.open(form.getAttribute("action"), { method: "POST", body, headers });
  }

  /** Opens a page, and gives the password if it is asked for. */
  async openAsOwner(address) {
    const page = await this.open(address);
    return page.document.querySelector("[type=password]") ? await this.submit(page, { password: PASSWORD }) : page;
  }

  /** Allows a client with these form fields, and gives the address that the client is sent. */
  async consent(address, fields) {
    const page = await this.openAsOwner(address);
    assert.equal(page.status, 200, page.text);
    const answer = await this.submit(page, { decision: "allow", ...fields });
    assert.equal(answer.status, 303, answer.text);
    return answer.location;
  }
}

/** A whole login by the SDK's client. `approve` takes the owner's part, and by default allows `consent`. */
export async function logIn(
  site,
  { consent, metadata, clientMetadataUrl, redirectUrl = REDIRECT, approve, fetch } = {},
) {
  const saved = {};
  const authProvider = {
    redirectUrl,
    clientMetadataUrl,
    clientMetadata: {
      client_name: "Test",
      redirect_uris: [redirectUrl],
      token_endpoint_auth_method: "none",
      ...metadata,
    },
    state: () => "a b&c",
    clientInformation: () => saved.client,
    saveClientInformation: (client) => void (saved.client = client),
    tokens: () => saved.tokens,
    saveTokens: (tokens) => void (saved.tokens = tokens),
    codeVerifier: () => saved.verifier,
    saveCodeVerifier: (verifier) => void (saved.verifier = verifier),
    discoveryState: () => saved.discovery,
    saveDiscoveryState: (discovery) => void (saved.discovery = discovery),
    redirectToAuthorization: (url) => void (saved.url = url),
  };
  const transport = () => new StreamableHTTPClientTransport(new URL("/mcp", site.origin), { authProvider, fetch });
  const first = transport();
  await assert.rejects(new Client({ name: "test", version: "0" }).connect(first), UnauthorizedError);
  const callback = await (approve ?? ((url) => new Visitor(site).consent(url, consent)))(saved.url);
  assert.ok(callback.href.startsWith(redirectUrl), callback.href);
  assert.equal(callback.searchParams.get("state"), "a b&c");
  await first.finishAuth(callback.searchParams);
  const client = new Client({ name: "test", version: "0" });
  await client.connect(transport());
  return { ...helpersFor(client), saved, [Symbol.asyncDispose]: () => client.close() };
}

// The same steps one by one, for tests that vary them.

export const VERIFIER = "v".repeat(50);

async function answerOf(request) {
  const response = await request;
  const text = await response.text();
  return { status: response.status, headers: response.headers, ...text.startsWith("{") && JSON.parse(text) };
}

export function register({ origin }, metadata, headers) {
  const body = JSON.stringify({ redirect_uris: [REDIRECT], token_endpoint_auth_method: "none", ...metadata });
  const init = { method: "POST", body, headers: { "content-type": "application/json", ...headers } };
  return answerOf(fetch(`${origin}/oauth/register`, init));
}

export function authorizePath(client_id, changes) {
  const code_challenge = createHash("sha256").update(VERIFIER).digest("base64url");
  const usual = { response_type: "code", redirect_uri: REDIRECT, code_challenge, code_challenge_method: "S256" };
  const query = Object.entries({ client_id, ...usual, ...changes }).filter(([, value]) => value !== undefined);
  return `/authorize?${new URLSearchParams(query)}`;
}

export function postToken({ origin }, fields, headers) {
  return answerOf(fetch(`${origin}/oauth/token`, { method: "POST", body: new URLSearchParams(fields), headers }));
}

/** The fields of a token request with a fresh code. */
export async function newCode(site, consent, metadata) {
  const { client_id } = await register(site, metadata);
  const code = (await new Visitor(site).consent(authorizePath(client_id), consent)).searchParams.get("code");
  return { grant_type: "authorization_code", client_id, code, code_verifier: VERIFIER, redirect_uri: REDIRECT };
}

/** A connection's tokens, and `refresh`, the fields of a request that renews them. */
export async function newTokens(site, consent, metadata) {
  const fields = await newCode(site, consent, metadata);
  const { access_token, refresh_token } = await postToken(site, fields);
  return { access_token, refresh: { grant_type: "refresh_token", refresh_token, client_id: fields.client_id } };
}

export function rpc({ origin }, token, method = "tools/list", params = {}) {
  const headers = { "content-type": "application/json", ...token && { authorization: `Bearer ${token}` } };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
  return answerOf(fetch(`${origin}/mcp`, { method: "POST", headers, body }));
}
