import assert from "node:assert/strict";
import { Client, InMemoryTransport } from "@modelcontextprotocol/client";
import { connectSandbox } from "../../src/sandbox/client.ts";
import { serveSandbox } from "../../src/sandbox/host.ts";
import { createApp } from "../../src/tools/app.ts";
import { createMcpServer } from "../../src/mcp/server.ts";

export const READ_ONLY = { update: false, delete: false };
export const UPDATE = { update: true, delete: false };
export const ALL_RIGHTS = { update: true, delete: true };

/** Settings with the product's defaults. `trilium` and `silverbullet` each need at least `url` and `token`. */
export function settingsFor({ trilium, silverbullet, rights = READ_ONLY, stateDir, quietMs = 0, ...others }) {
  const backend = ({ url, token, headers, timeoutMs = 30_000, rights: own = rights }) => ({
    url,
    token,
    headers,
    timeoutMs,
    rights: own,
  });
  const root = trilium?.root ?? "root";
  return {
    trilium: trilium && { ...backend(trilium), root, writeRoot: trilium.writeRoot ?? root, quietMs },
    silverbullet: silverbullet && { ...backend(silverbullet), prefix: silverbullet.prefix ?? "" },
    allowScripts: false,
    allowSharing: false,
    tools: "all",
    // Not the default: a test must never reach a public address.
    clipAllowedHosts: [],
    searchIndex: true,
    state: { dir: stateDir, journalDays: 30 },
    timeZone: "UTC",
    ...others,
  };
}

/** Splits a result's text into `json`, or into `fields` and `body`. */
export function parseResult(result) {
  const text = result.content[0].text;
  const parsed = { ...result, text, isError: result.isError === true };
  if (parsed.isError) return parsed;
  if (text.startsWith("{")) return { ...parsed, json: JSON.parse(text), fields: JSON.parse(text) };
  const [head, ...rest] = text.split(/^---\n/m);
  const fields = Object.fromEntries([...head.matchAll(/^(\w+): (.*)$/gm)].map(([, key, value]) => [key, value]));
  return { ...parsed, fields, body: rest.join("---\n") };
}

/** Shorthands around a connected MCP client. */
export function helpersFor(client) {
  const call = async (name, args = {}, options = undefined) =>
    parseResult(await client.callTool({ name, arguments: args }, options));
  return {
    client,
    call,
    /** Calls a tool that must succeed. */
    async ok(name, args, options) {
      const result = await call(name, args, options);
      assert.ok(!result.isError, `${name} failed: ${result.text}`);
      return result;
    },
    /** Calls a tool that must fail with a message that matches. */
    async fails(name, args, pattern) {
      const result = await call(name, args);
      assert.ok(result.isError, `${name} should have failed: ${result.text}`);
      assert.match(result.text, pattern);
      return result;
    },
    tools: async () => (await client.listTools()).tools,
  };
}

/** The server and an MCP client in this process: `await using mcp = await connect({ trilium, rights: UPDATE })`. */
export async function connect(options) {
  const settings = settingsFor(options);
  const { port1, port2 } = new MessageChannel();
  const entry = new URL("../../src/job_main.ts", import.meta.url);
  const clipHost = serveSandbox(port1, { entry, allowedHosts: settings.clipAllowedHosts });
  const app = createApp(settings, connectSandbox(port2));
  const clients = [];
  const connectAs = async (grant) => {
    const [clientSide, serverSide] = InMemoryTransport.createLinkedPair();
    clients.push(new Client({ name: "test", version: "0" }));
    const client = clients.at(-1);
    await createMcpServer(app.toolsFor(grant)).connect(serverSide);
    await client.connect(clientSide);
    return helpersFor(client);
  };
  return {
    ...await connectAs(app.ownerGrant),
    /** A second client of the same server, whose grant differs from the owner's as given. */
    withGrant: ({ id = crypto.randomUUID(), trilium, silverbullet, ...others }) =>
      connectAs({
        ...app.ownerGrant,
        ...others,
        id,
        trilium: app.ownerGrant.trilium && { ...app.ownerGrant.trilium, ...trilium },
        silverbullet: app.ownerGrant.silverbullet && { ...app.ownerGrant.silverbullet, ...silverbullet },
      }),
    async [Symbol.asyncDispose]() {
      for (const client of clients) await client.close();
      await app.close();
      clipHost.close();
      port2.close();
    },
  };
}
