import { createHash } from "node:crypto";
import { posix } from "node:path";

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const BUILT_IN = ["Library/Std.md", "Library/Std/APIs/Template.md", "Repositories/Std.md"];
const TYPES = { ".md": "text/markdown", ".png": "image/png", ".js": "text/javascript" };

export const toBytes = (content) => typeof content === "string" ? encoder.encode(content) : content;
export const etagOf = (content) => `sha256:${createHash("sha256").update(toBytes(content)).digest("hex")}`;

const typeOf = (name) => TYPES[posix.extname(name)] ?? "application/octet-stream";
const plain = (status, body, headers = {}) =>
  new Response(body, { status, headers: { "content-type": "text/plain; charset=utf-8", ...headers } });
const json = (value, status = 200) =>
  new Response(`${JSON.stringify(value)}\n`, { status, headers: { "content-type": "application/json" } });
const webPage = () =>
  new Response("<!doctype html><title>SilverBullet</title>\n", { headers: { "content-type": "text/html" } });

/**
 * SilverBullet's HTTP API over files in memory. Version "2.9" is the Go server, which ignores conditional writes;
 * "2.11" honours them; "edge" also has a search. The options are plain fields, so a test can change them as it goes.
 */
export class StandIn {
  files = new Map();
  /** `{ method, path, headers }` of every request, with the path decoded once. */
  requests = [];
  /** Called first for each request, with `proceed`, which serves it. A `Response` that it gives is the answer. */
  intercept = undefined;

  constructor(
    { version = "2.9", token = "sb-token", open = false, readOnly = false, urlPrefix = "", weakEtags = false },
  ) {
    Object.assign(this, { version, token, open, readOnly, urlPrefix, weakEtags, isGo: version === "2.9" });
    for (const name of BUILT_IN) this.store(name, "#meta\n\nPart of the standard library.\n", { perm: "ro" });
  }

  store(name, content, { lastModified = Date.now(), perm = "rw" } = {}) {
    this.files.set(name, { bytes: toBytes(content), created: Date.now(), lastModified, perm });
  }

  text(name) {
    return this.files.has(name) ? decoder.decode(this.files.get(name).bytes) : undefined;
  }

  async handle(request) {
    let path;
    try {
      path = decodeURIComponent(new URL(request.url).pathname);
    } catch {
      return plain(400, "400 Bad Request");
    }
    const seen = { method: request.method, path, headers: request.headers, body: await request.bytes() };
    this.requests.push(seen);
    const answer = await this.intercept?.(seen, () => this.#route(seen));
    return answer instanceof Response ? answer : this.#route(seen);
  }

  #route(request) {
    const { method, headers } = request;
    if (!request.path.startsWith(`${this.urlPrefix}/`)) return plain(404, "404 page not found\n");
    const path = request.path.slice(this.urlPrefix.length);
    if (path === "/.ping") return plain(200, "OK", { "x-server-version": this.isGo ? "2.9.0" : "2.11.0" });
    const refusal = this.#refusal(path, headers.get("authorization"));
    if (refusal) return refusal;
    if (path === "/.config") {
      return json({
        spaceFolderPath: "/space",
        indexPage: "index",
        readOnly: this.readOnly,
        logPush: false,
        enableClientEncryption: !this.open,
        ...(!this.isGo && { syncProtocolVersion: 2 }),
      });
    }
    if (path === "/.fs" || path === "/.fs/") return this.#list(headers);
    if (path.startsWith("/.fs/")) return this.#file(path.slice(5), request);
    if (this.version === "edge" && path === "/.search/status") {
      return json({ ready: true, capabilities: { modes: ["words", "phrase", "natural"], related: true } });
    }
    if (this.version === "edge" && path === "/.search/query") {
      return this.#search(JSON.parse(decoder.decode(request.body)));
    }
    return this.isGo || method === "GET" ? webPage() : new Response(null, { status: 405 });
  }

  #refusal(path, authorization) {
    if (this.open || authorization === `Bearer ${this.token}`) return undefined;
    const location = `${this.urlPrefix}/.auth`;
    if (!this.isGo) return plain(401, "Unauthorized", { location });
    if (authorization) return plain(401, "Unauthorized\n");
    if (path.startsWith("/.")) return new Response(null, { status: 401, headers: { location } });
    return new Response(null, { status: 302, headers: { location: `${location}?from=${path}` } });
  }

  #list(headers) {
    if (this.isGo && !headers.has("x-sync-mode")) {
      return new Response('<a href="/">Temporary Redirect</a>.\n\n', {
        status: 307,
        headers: { "location": "/", "content-type": "text/html; charset=utf-8" },
      });
    }
    const listed = [...this.files].filter(([name]) => !/(^|\/)\./.test(name) && posix.extname(name));
    return json(
      listed.map(([name, { bytes, ...meta }]) => ({ name, ...meta, contentType: typeOf(name), size: bytes.length })),
    );
  }

  #file(given, { method, headers, body }) {
    const name = posix.normalize(given);
    if (!this.isGo && given.split("/").includes("..")) return plain(403, "Forbidden");
    if (name.startsWith("../")) return plain(500, "Path not in space\n");
    const file = this.files.get(name);
    if (method === "GET") {
      if (file) return new Response(headers.has("x-get-meta") ? null : file.bytes, { headers: this.#headers(name) });
      const isFolder = this.files.keys().some((other) => other.startsWith(`${name}/`));
      return isFolder
        ? plain(500, `failed to read file ${name}: read /space/${name}: is a directory\n`)
        : plain(404, "404 page not found\n");
    }
    if (method !== "PUT" && method !== "DELETE") return new Response(null, { status: 405 });
    if (this.readOnly || file?.perm === "ro") {
      if (!this.isGo) return plain(403, "Forbidden");
      if (method === "PUT") return plain(500, "Write failed\n");
      return plain(500, this.readOnly ? "Not allowed\n" : `cannot delete file ${name}: read-only file\n`);
    }
    if (!this.isGo && !this.#conditionHolds(file, headers)) return plain(412, "Precondition Failed");
    if (method === "DELETE") return this.files.delete(name) ? plain(200, "OK") : plain(404, "404 page not found\n");
    this.store(name, body, { lastModified: Number(headers.get("x-last-modified") ?? Date.now()) });
    return new Response("OK", { headers: this.#headers(name) });
  }

  #conditionHolds(file, headers) {
    const [match, noneMatch] = [headers.get("if-match"), headers.get("if-none-match")];
    if (match !== null && !(file && (match === "*" || match === `"${etagOf(file.bytes)}"`))) return false;
    return noneMatch === null || (noneMatch === "*" && !file);
  }

  #headers(name) {
    const { bytes, created, lastModified, perm } = this.files.get(name);
    return {
      "content-type": typeOf(name),
      "x-content-type": typeOf(name),
      "x-content-length": bytes.length,
      "x-created": created,
      "x-last-modified": lastModified,
      "x-permission": perm,
      ...(!this.isGo && { etag: `${this.weakEtags ? "W/" : ""}"${etagOf(bytes)}"` }),
    };
  }

  /** Finds pages that hold the query's last word, which is enough to tell this search from ours. */
  #search({ query, mode: _mode, scope: _scope, include, exclude: _exclude, limit = 50, ...unknown }) {
    if (Object.keys(unknown).length > 0) return json({ error: "invalid", message: "unknown field" }, 400);
    if (query.length < 2) return json({ error: "too_short", message: "the query is too short" }, 400);
    const items = [...this.files.keys()].flatMap((name) => {
      const page = name.replace(/\.md$/, "");
      const lines = this.text(name).split("\n");
      const at = lines.findIndex((line) => line.includes(query.split(" ").at(-1)));
      if (at < 0 || (include && !include.includes(page))) return [];
      return [{ page, pos: 0, line: at + 1, excerpt: lines[at], highlights: [] }];
    });
    return json({ items: items.slice(0, Math.min(limit, 50)), total: items.length, partial: false, notice: null });
  }
}
