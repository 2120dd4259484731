import { UserError } from "../../lib/errors.ts";
import { Files } from "./files.ts";
import { jsonOf, type Transport } from "./transport.ts";

export type Scope = "pages" | "meta" | "all";

export interface ServerHit {
  /** The whole name in the space. */
  page: string;
  line: number;
  heading?: string;
  excerpt: string;
}

/** The most pages that the server returns for one query. */
const SERVER_SEARCH_PAGES = 50;

/** A server without search answers with its web page, a 404 or a 405. */
export async function hasNaturalSearch(transport: Transport, signal?: AbortSignal): Promise<boolean> {
  const answer = await transport.send("GET", "/.search/status", { signal });
  const status = jsonOf(answer) as { capabilities?: { modes?: string[] } } | undefined;
  return status?.capabilities?.modes?.includes("natural") === true;
}

type Query = { query: string; scope: Scope; include?: string[] };
type Hits = { items: ServerHit[]; partial?: boolean };

/** Searches by meaning, in the pages named in `include` or else in all. */
export async function searchNaturally(transport: Transport, request: Query, signal?: AbortSignal): Promise<Hits> {
  const answer = await transport.send("POST", "/.search/query", {
    signal,
    repeatable: true,
    headers: { "Content-Type": "application/json", "X-Await-Index": "1" },
    body: JSON.stringify({ ...request, mode: "natural", limit: SERVER_SEARCH_PAGES }),
  });
  const reply = jsonOf(answer) as Partial<Hits & { message: string }> | undefined;
  if (answer.status === 200 && Array.isArray(reply?.items)) return { items: reply.items, partial: reply.partial };
  if (typeof reply?.message === "string") throw new UserError(`SilverBullet's search failed: ${reply.message}`);
  throw transport.unexpected(answer, "search");
}

export interface Status {
  /** Servers before 2.6 do not tell. */
  version?: string;
  /** It answers without a token, so the token proves nothing. */
  open: boolean;
  readOnly: boolean;
  conditionalWrites: boolean;
  naturalSearch: boolean;
  /** How many pages there are under the prefix. */
  pages: number;
}

/** Only reads. Throws a `UserError` that names the setting when the address or the token is wrong. */
export async function checkStatus(transport: Transport, prefix: string, signal?: AbortSignal): Promise<Status> {
  const { readOnly } = await transport.config(signal);
  const files = new Files(transport);
  const [ping, open, naturalSearch, entries] = await Promise.all([
    transport.send("GET", "/.ping", { signal }),
    transport.isOpen(signal),
    hasNaturalSearch(transport, signal),
    files.list(signal),
  ]);
  const version = ping.headers.get("x-server-version") ?? undefined;
  const pages = entries.filter(({ name }) => name.startsWith(prefix) && name.endsWith(".md"));
  const sample = pages.find(({ perm }) => perm === "rw");
  const conditionalWrites = sample
    ? await files.hasEtag(sample.name, signal)
    : (version ?? "").localeCompare("2.11", "en", { numeric: true }) >= 0;
  return { version, open, readOnly, conditionalWrites, naturalSearch, pages: pages.length };
}
