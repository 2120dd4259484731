import { Files } from "./files.ts";
import { hasNaturalSearch } from "./search.ts";
import type { Transport } from "./transport.ts";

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
