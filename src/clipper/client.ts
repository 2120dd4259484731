import pLimit from "p-limit";
import { quote, UserError } from "../lib/errors.ts";
import { counted } from "../lib/text.ts";
import { isWebUrl, namedOnly, reachOf } from "../sandbox/allowed_hosts.ts";
import type { Sandbox } from "../sandbox/client.ts";
import { unlessAborted } from "../sandbox/worker.ts";
import type { FetchedFile } from "./extract/files.ts";
import type { ImageDownloads } from "./fetch/mod.ts";
import { CLIPPER_JOBS as JOBS } from "./jobs.ts";
import { CLIPS_AT_ONCE } from "./limits.ts";

export type FetchedImage = FetchedFile;

interface Images {
  /** By `src`. */
  images: Map<string, FetchedImage>;
  warnings: string[];
}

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
  namedImages(urls: string[], signal: AbortSignal): Promise<Images>;
}

const WARNINGS_SHOWN = 5;

/** `timeoutMs` covers one clip's fetching and extraction together, but not the time it waits in a queue. */
export function connectClipper(sandbox: Sandbox, allowedHosts: string[], timeoutMs: number = 30_000): Clipper {
  const queue = pLimit(CLIPS_AT_ONCE);

  async function clip(url: string, signal: AbortSignal): Promise<Clip> {
    const options = { signal, budget: { ms: timeoutMs } };
    const download = await sandbox.run(JOBS.fetchPage, url, { ...options, urls: [url] });
    const page = await sandbox.run(JOBS.readPage, download, options);
    if (page.type !== "text") return { ...page, url, images: new Map(), warnings: unreadableText(page.content) };

    const { parts, ...article } = page.article;
    const urls = [...new Set(parts.flatMap((part) => typeof part === "string" ? [] : [part.src]))];
    const downloads = urls.length > 0
      ? await sandbox.run(JOBS.fetchImages, { urls, referrer: download.url }, { ...options, urls })
      : new Map();
    const { images, warnings } = await checkImages(downloads, signal);
    const markup = parts.map((part) => {
      if (typeof part === "string") return part;
      return images.has(part.src) ? part.stored : part.missing;
    });
    const note = { type: "text", mime: "text/html", content: markup.join("") } as const;
    const unreadable = unreadableText(article.title + note.content);
    return { ...article, url, ...note, images, warnings: [...article.warnings, ...unreadable, ...warnings] };
  }

  /** Has a time limit of its own, so that one slow image does not cost those that have arrived. */
  async function checkImages(downloads: ImageDownloads, signal: AbortSignal): Promise<Images> {
    const images = new Map<string, FetchedImage>();
    if (downloads.size === 0) return { images, warnings: [] };
    const failures = new Map<string, string>();
    for (const [src, result] of await sandbox.run(JOBS.checkImages, downloads, { signal, budget: { ms: timeoutMs } })) {
      if (typeof result === "string") failures.set(src, result);
      else images.set(src, result);
    }
    return { images, warnings: warningsFor(failures) };
  }

  return {
    async clip(text, signal) {
      const url = parsePageUrl(text).href;
      return await unlessAborted(queue(clip, url, signal), signal).catch(failWith(`Cannot clip ${quote(url)}`));
    },
    async namedImages(candidates, signal) {
      const urls = [...new Set(candidates)].filter((src) => {
        const url = URL.parse(src);
        return url && reachOf(url, namedOnly(allowedHosts)) !== "none";
      });
      if (urls.length === 0) return { images: new Map(), warnings: [] };
      return await sandbox.run(JOBS.fetchNamedImages, { urls }, { signal, budget: { ms: timeoutMs }, urls })
        .then((downloads) => checkImages(downloads, signal))
        .catch(failWith("Cannot fetch the images"));
    },
  };
}

/** Makes a sentence of the clause that a job fails with. */
function failWith(opening: string): (error: unknown) => never {
  return (error) => {
    throw error instanceof UserError ? new UserError(`${opening}: ${error.message}.`) : error;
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

function unreadableText(content: Clip["content"]): string[] {
  return typeof content === "string" && content.includes("\ufffd")
    ? ["Some characters show as \ufffd: the page is damaged, or is not in the encoding that it names."]
    : [];
}

function warningsFor(failures: Map<string, string>): string[] {
  const shown = [...failures].slice(0, WARNINGS_SHOWN).map(([src, reason]) =>
    src.startsWith("data:")
      ? `An inline image was left out: ${reason}.`
      : `Image ${quote(src)} stays a link: ${reason}.`
  );
  const others = failures.size - shown.length;
  return others > 0 ? [...shown, `${counted(others, "more image")} could not be stored.`] : shown;
}
