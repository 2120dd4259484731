// A stand-in for Trilium: its ETAPI in memory on a loopback port, with the real server's quirks.
// tests/contract holds it to the real one. It runs no scripts and has no import, sharing, sync or web clipper API.
import { Buffer } from "node:buffer";
import { addBuiltInNotes } from "./built_in.ts";
import { CALENDAR_ROUTES } from "./calendar_routes.ts";
import { EtapiError, newId } from "./model.ts";
import { HISTORY_ROUTES, NOTE_ROUTES } from "./note_routes.ts";
import { PART_ROUTES } from "./part_routes.ts";
import { json, type Routes } from "./route.ts";
import { Store } from "./store.ts";
import { DEFAULT_VERSION } from "./versions.ts";

export const STAND_IN_PASSWORD = "stand-in";
const MAX_URL_LENGTH = 16_000;

export interface StandIn {
  /** Without `/etapi` and without a trailing slash. */
  url: string;
  token: string;
  store: Store;
  /** Every request so far. A path starts with `/etapi/` and includes the query. */
  requests: { method: string; path: string }[];
  fetchedImages: string[];
  crashes: string[];
  /** Sees each request first. It may answer in the stand-in's place, or wait and let the request through. */
  intercept?: (request: Request) => Response | undefined | void | Promise<Response | undefined | void>;
  close(): Promise<void>;
}

export function startStandIn({ version = DEFAULT_VERSION, port = 0 } = {}): StandIn {
  const store = new Store(version);
  addBuiltInNotes(store);
  const token = newToken();
  const etapi = createEtapi(store, new Set([token]));
  const stop = new AbortController();
  const stopped = Promise.withResolvers<Response>();

  const server = Deno.serve({ hostname: "127.0.0.1", port, signal: stop.signal, onListen() {} }, async (request) => {
    const { pathname, search } = new URL(request.url);
    standIn.requests.push({ method: request.method, path: pathname + search });
    const bytes = await request.bytes().catch(() => undefined);
    if (!bytes) return new Response(null, { status: 400 });
    // The race keeps an intercept that never answers from holding up close().
    const intercepted = standIn.intercept &&
      await Promise.race([standIn.intercept(copyOf(request, bytes)), stopped.promise]);
    if (intercepted) return intercepted;
    const response = etapi(request, Buffer.from(bytes));
    // From Date.now(), like the notes' dates, so that it follows a test that sets the clock.
    response.headers.set("date", new Date(Date.now()).toUTCString());
    return response;
  });

  const standIn: StandIn = {
    url: `http://127.0.0.1:${server.addr.port}`,
    token,
    store,
    requests: [],
    fetchedImages: store.fetchedImages,
    crashes: store.crashes,
    async close() {
      stopped.resolve(new Response(null, { status: 503 }));
      stop.abort();
      await server.finished;
    },
  };
  return standIn;
}

/** Unlike clone(), this leaves the signal alone until someone asks for it; Deno prints a warning when it is used. */
function copyOf(request: Request, bytes: Uint8Array<ArrayBuffer>): Request {
  const { url, method, headers } = request;
  const copy = new Request(url, { method, headers, body: bytes.length > 0 ? bytes : undefined });
  return Object.defineProperty(copy, "signal", { get: () => request.signal });
}

function newToken(): string {
  return `${newId()}_${Buffer.from(crypto.getRandomValues(new Uint8Array(32))).toString("base64")}`;
}

function createEtapi(store: Store, tokens: Set<string>): (request: Request, bytes: Buffer) => Response {
  const routes = Object.entries({
    ...store.since("0.102.0") ? HISTORY_ROUTES : {},
    ...NOTE_ROUTES,
    ...PART_ROUTES,
    ...CALENDAR_ROUTES,
    ...systemRoutes(tokens),
  }).map(([route, handle]) => ({
    pattern: new RegExp(`^${route.replace(" ", " /etapi/").replace(":id", "([^/]+)")}/?$`),
    handle,
  }));

  return (request, bytes) => {
    if (request.url.length > MAX_URL_LENGTH) return new Response(null, { status: 431 });
    const { pathname, searchParams: query } = new URL(request.url);
    const target = `${request.method} ${pathname}`;
    let body: unknown;
    try {
      body = parseBody(request, bytes);
    } catch (error) {
      return json({ message: (error as Error).message }, 500);
    }
    const route = routes.find(({ pattern }) => pattern.test(target));
    if (!route) return json({ message: `Router not found for request ${target}` }, 404);
    try {
      const token = tokenOf(request, store);
      if (pathname !== "/etapi/auth/login" && !tokens.has(token)) {
        throw new EtapiError(401, "NOT_AUTHENTICATED", "Not authenticated");
      }
      if (pathname === "/etapi/auth/logout") tokens.delete(token);
      const answer = route.handle({
        store,
        id: decodeURIComponent(route.pattern.exec(target)?.[1] ?? ""),
        query,
        body,
      });
      if (answer instanceof Response) return answer;
      return answer === undefined ? new Response(null, { status: 204 }) : json(answer);
    } catch (error) {
      const { status, code } = error instanceof EtapiError ? error : { status: 500, code: "GENERIC" };
      return json({ status, code, message: (error as Error).message }, status);
    }
  };
}

function systemRoutes(tokens: Set<string>): Routes {
  const utcDateTime = new Date().toISOString();
  return {
    "GET app-info": ({ store }) => ({
      appVersion: store.version,
      dbVersion: 233,
      nodeVersion: "stand-in",
      syncVersion: 36,
      buildDate: "2026-01-01T00:00:00Z",
      buildRevision: "stand-in",
      dataDirectory: "/data",
      clipperProtocolVersion: "1.0",
      utcDateTime,
    }),
    "GET metrics": ({ store }) => ({ database: { activeAttachments: store.attachments.size } }),
    "PUT backup/:id": ({ store, id }) => void store.backups.push(id),
    "POST auth/login": ({ body }) => {
      if ((body as { password?: string }).password !== STAND_IN_PASSWORD) {
        throw new EtapiError(401, "WRONG_PASSWORD", "Wrong password.");
      }
      const authToken = newToken();
      tokens.add(authToken);
      return json({ authToken }, 201);
    },
    "POST auth/logout": () => {},
  };
}

function tokenOf(request: Request, store: Store): string {
  const header = request.headers.get("authorization") ?? "";
  if (header.startsWith("Basic ")) {
    return /^etapi:(.*)/.exec(Buffer.from(header.slice(6), "base64").toString())?.[1] ?? "";
  }
  return store.since("0.93.0") ? header.replace(/^Bearer /, "") : header;
}

function parseBody(request: Request, bytes: Buffer): unknown {
  switch (request.headers.get("content-type")?.split(";")[0]?.trim().toLowerCase()) {
    case "application/octet-stream":
      return bytes;
    case "text/plain":
      return new TextDecoder().decode(bytes);
    case "application/json":
      return JSON.parse(new TextDecoder().decode(bytes) || "{}");
  }
}
