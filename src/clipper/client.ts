import { quote, UserError } from "../lib/errors.ts";
import { counted } from "../lib/text.ts";
import { isWebUrl, namedOnly, reachOf } from "./allowed_hosts.ts";
import { CLIPS_AT_ONCE } from "./limits.ts";
import type { Article, FetchedImage, FetchedImages } from "./messages.ts";
import { remoteWorkers, unlessAborted } from "./remote.ts";
import { slots } from "./slots.ts";

export type { FetchedImage };

/** A page as the note it should become. */
export interface Clip {
  /** The address that was asked for. */
  url: string;
  title: string;
  type: "text" | "code" | "image" | "file";
  mime: string;
  content: string | Uint8Array<ArrayBuffer>;
  /** By `src`; the content has no other image. */
  images: Map<string, FetchedImage>;
  siteName?: string;
  publishedDate?: string;
  warnings: string[];
}

export interface Clipper {
  clip(url: string, signal: AbortSignal): Promise<Clip>;
  /** Images that another tool wrote. Fetches only from hosts that the list names, never under `public` alone. */
  namedImages(urls: string[], signal: AbortSignal): Promise<{ images: Map<string, FetchedImage>; warnings: string[] }>;
}

const NO_IMAGES: FetchedImages = { images: new Map(), failures: new Map() };
const WARNINGS_SHOWN = 5;

/** The core's side. `timeoutMs` covers one clip's fetching and extraction together, but not its wait for a turn. */
export function connectClipper(port: MessagePort, allowedHosts: string[], timeoutMs: number = 30_000): Clipper {
  const open = remoteWorkers(port);
  const clipping = slots(CLIPS_AT_ONCE);
  const extracting = slots(1);

  async function clip(url: URL, signal: AbortSignal): Promise<Clip> {
    signal.throwIfAborted();
    let deadline = Date.now() + timeoutMs;
    const remaining = (): number => Math.max(1, deadline - Date.now());
    using fetcher = open("fetch");
    const page = await unlessAborted(fetcher.run("page", { url: url.href }, remaining()), signal);
    const plain = { url: url.href, title: page.name, mime: page.mime, images: new Map(), warnings: [] };
    if ("bytes" in page) return { ...plain, type: page.kind, content: page.bytes };
    if (page.kind === "text") return { ...plain, type: "code", content: page.text };

    const queued = Date.now();
    // Stopping a worker does not stop its synchronous work, so even a cancelled extraction keeps its turn to the end.
    const extraction = extracting(async (): Promise<Article> => {
      signal.throwIfAborted();
      deadline += Date.now() - queued;
      using extractor = open("extract");
      return await extractor.run("article", { html: page.text, url: page.url }, remaining());
    });
    const { parts, title, warnings, ...about } = await unlessAborted(extraction, signal);

    const urls = [...new Set(parts.flatMap((part) => typeof part === "string" ? [] : [part.src]))];
    const { images, failures } = urls.length === 0
      ? NO_IMAGES
      : await unlessAborted(fetcher.run("images", { urls, referrer: page.url }, remaining()), signal);
    return {
      ...about,
      url: url.href,
      title: title || page.name,
      type: "text",
      mime: "text/html",
      content: parts.map((part) => typeof part === "string" ? part : images.has(part.src) ? part.stored : part.missing)
        .join(""),
      images,
      warnings: [...warnings, ...describe(failures)],
    };
  }

  return {
    async clip(text, signal) {
      const url = parsePageUrl(text);
      return await unlessAborted(clipping(() => clip(url, signal)), signal);
    },
    async namedImages(candidates, signal) {
      const urls = [...new Set(candidates)].filter((src) => {
        const url = URL.parse(src);
        return url && reachOf(url, namedOnly(allowedHosts)) !== "none";
      });
      if (urls.length === 0) return { images: new Map(), warnings: [] };
      using fetcher = open("named");
      const { images, failures } = await unlessAborted(fetcher.run("images", { urls }, timeoutMs), signal);
      return { images, warnings: describe(failures) };
    },
  };
}

/** Takes an address as people paste it: with spaces or angle brackets around it, or without its scheme. */
function parsePageUrl(text: string): URL {
  const bare = text.trim().replace(/^<(.*)>$/, "$1");
  const url = URL.parse(/^[\p{L}\d-]+(\.[\p{L}\d-]+)+(:\d+)?([/?#]|$)/u.test(bare) ? `https://${bare}` : bare);
  if (!url || !isWebUrl(url)) {
    throw new UserError(`${quote(text)} is not a web address. Give one that starts with http:// or https://.`);
  }
  if (url.username || url.password) {
    throw new UserError("The address holds a user name or password, which would be saved in the note. Leave them out.");
  }
  return url;
}

function describe(failures: Map<string, string>): string[] {
  const shown = [...failures].slice(0, WARNINGS_SHOWN).map(([src, reason]) =>
    src.startsWith("data:") ? `An inline image was left out: ${reason}` : `Image ${quote(src)} stays a link: ${reason}`
  );
  const others = failures.size - shown.length;
  return others > 0 ? [...shown, `${counted(others, "more image")} could not be stored.`] : shown;
}
