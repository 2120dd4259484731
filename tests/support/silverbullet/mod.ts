import { StandIn, toBytes } from "./stand_in.ts";

export { etagOf } from "./stand_in.ts";

const REAL = { url: Deno.env.get("SB_TEST_URL")?.replace(/\/+$/, ""), token: Deno.env.get("SB_TEST_TOKEN") };
const HAS_REAL = Boolean(REAL.url && REAL.token);
const VERSIONS = ["2.9", "2.11"];

/** A test's own way to the files under `prefix`, beside the server under test. */
function access({ url, token }, prefix) {
  const send = (method, path, { headers, body } = {}) =>
    fetch(`${url}/.fs${path === undefined ? "" : `/${(prefix + path).split("/").map(encodeURIComponent).join("/")}`}`, {
      method,
      body,
      headers: { "Authorization": `Bearer ${token}`, "X-Sync-Mode": "true", ...headers },
    });
  const change = async (method, path, options) => {
    const response = await send(method, path, options);
    await response.bytes();
    if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}`);
  };
  const bytes = async (path) => {
    const response = await send("GET", path);
    const body = await response.bytes();
    return response.status === 404 ? undefined : body;
  };
  const put = (path, content, headers = {}) => change("PUT", path, { body: toBytes(content), headers });
  return {
    url,
    token,
    prefix,
    send,
    bytes,
    put,
    /** The file's text with its BOM, or `undefined`. */
    async get(path) {
      const stored = await bytes(path);
      return stored && new TextDecoder("utf-8", { ignoreBOM: true }).decode(stored);
    },
    remove: (path) => change("DELETE", path),
    /** Stores pages by name. */
    async seed(pages) {
      for (const [name, content] of Object.entries(pages)) await put(`${name}.md`, content);
    },
    /** The paths of the files that can be written, sorted. */
    async paths() {
      return (await (await send("GET")).json())
        .filter(({ name, perm }) => perm === "rw" && name.startsWith(prefix))
        .map(({ name }) => name.slice(prefix.length))
        .sort();
    },
  };
}

/** A stand-in on loopback. `server` is the `StandIn`, for faults and for the requests it saw. */
export function startSilverBullet(options = {}) {
  const server = new StandIn(options);
  const listener = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => server.handle(request));
  const url = `http://127.0.0.1:${listener.addr.port}${server.urlPrefix}`;
  return { ...access({ url, token: server.token }, ""), server, [Symbol.asyncDispose]: () => listener.shutdown() };
}

/**
 * The server at SB_TEST_URL, or else a stand-in. On the real one a test gets a new folder as its `prefix`, which is
 * emptied afterwards, and touches nothing else.
 */
export function openSilverBullet(options = {}) {
  if (!HAS_REAL) return startSilverBullet(options);
  const folder = access(REAL, `mcp-test-${crypto.randomUUID().slice(0, 8)}/`);
  return {
    ...folder,
    async [Symbol.asyncDispose]() {
      for (const path of await folder.paths()) await folder.remove(path);
    },
  };
}

/** Registers `run(sb)` as a test on each version of the stand-in. */
export function onStandIns(name, run, options = {}) {
  for (const version of VERSIONS) {
    Deno.test(`${name} (${version})`, async () => {
      await using sb = startSilverBullet({ ...options, version });
      await run(sb);
    });
  }
}

/** The same, and on the real server where there is one. */
export function onEveryServer(name, run) {
  onStandIns(name, run);
  if (!HAS_REAL) return;
  Deno.test(`${name} (real server)`, async () => {
    await using sb = openSilverBullet();
    await run(sb);
  });
}
