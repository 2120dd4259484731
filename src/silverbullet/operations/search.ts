import { quote, UserError } from "../../lib/errors.ts";
import { Collection } from "../../search/collection.ts";
import { bestPassage } from "../../search/passage.ts";
import { parseTerms } from "../../search/query.ts";
import { bestOf, rank } from "../../search/ranking.ts";
import { hasNaturalSearch, type Scope, searchNaturally } from "../api/server.ts";
import type { SilverBulletCall } from "../backend.ts";

export interface SearchRequest {
  query: string;
  mode: "words" | "phrase" | "natural";
  scope: Scope;
  offset: number;
  limit: number;
}

export interface Hit {
  page: string;
  line?: number;
  heading?: string;
  excerpt?: string;
  /** The words of the query that the page lacks. */
  missing?: string[];
}

export interface Found {
  /** One for each page from `offset`, best first. */
  hits: Hit[];
  total: number;
}

export async function search(call: SilverBulletCall, request: SearchRequest): Promise<Found> {
  const { query, mode, scope, offset, limit } = request;
  if (mode === "natural") return await searchOnServer(call, request);
  const terms = parseTerms(query, { phrase: mode === "phrase" });
  if (terms.length === 0) throw new UserError(`The query ${quote(query)} has no letter or digit to search for.`);
  return await call.backend.index.use(call, await call.folder.list(call.signal), async (index, pages) => {
    const inScope = pages.filter(({ isMeta }) => scope === "all" || !!isMeta === (scope === "meta"));
    const ranking = await rank(index, terms, new Collection(inScope, (page) => [page.names, page.text]));
    const matches = bestOf(ranking.scored, ranking.terms.length);
    const hits = matches.slice(offset, offset + limit).map(({ key: page, hasAllWords }) => {
      const passage = bestPassage(index.textOf(page.text).replace(/^\ufeff/, ""), ranking.terms, "markdown");
      const missing = hasAllWords ? undefined : ranking.missingFrom(page);
      return { page: page.name, line: passage?.line, heading: passage?.heading, excerpt: passage?.text, missing };
    });
    return { hits, total: matches.length };
  });
}

async function searchOnServer(call: SilverBulletCall, { query, scope, offset, limit }: SearchRequest): Promise<Found> {
  const { backend: { transport }, folder, signal, notices } = call;
  if (!await hasNaturalSearch(transport, signal)) {
    throw new UserError(
      'Mode "natural" is unavailable: this SilverBullet server has no semantic search. Use "words" or "phrase".',
    );
  }
  // The server has no folder filter and caps its answer, so pages outside the prefix would push ours out of it.
  const { prefix } = folder;
  const files = prefix ? await folder.list(signal) : undefined;
  const include = files?.filter(({ name }) => name.endsWith(".md")).map(({ name }) => prefix + name.slice(0, -3));
  if (include?.length === 0) return { hits: [], total: 0 };
  const { items, partial } = await searchNaturally(transport, { query, scope, include }, signal);
  if (partial) notices.add("The server's search is incomplete, so pages may be missing.");
  const inside = items.filter(({ page }) => page.startsWith(prefix));
  const hits = [...Map.groupBy(inside, ({ page }) => page)].map(([name, [best]]) => {
    const { line, heading, excerpt } = best!;
    return { page: folder.nameOf(name), line, heading, excerpt };
  });
  return { hits: hits.slice(offset, offset + limit), total: hits.length };
}
