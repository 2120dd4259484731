import { Readability } from "@mozilla/readability";
import { flattenCode } from "./code.ts";
import { attribute, type DomDocument, type DomElement, toDocument } from "./dom.ts";
import type { Part } from "./flow.ts";
import { chooseImageSources } from "./images.ts";
import { escapeText, linkTag, resolve } from "./links.ts";
import { markMaths, MATH_CLASS } from "./maths.ts";
import { sanitise } from "./sanitise.ts";

export interface Article {
  title: string;
  siteName?: string;
  /** YYYY-MM-DD. */
  publishedDate?: string;
  /** Sanitised markup, in order. */
  parts: Part[];
  warnings: string[];
}

/** Readability answers with its best guess even for a login form. Less text than this is no article. */
const ARTICLE_CHARACTERS = 140;
/** With less text than this, Readability gets a second try. */
const ENOUGH_CHARACTERS = 500;

/** The article of the page at `url` in the editor's markup, or else its whole body. */
export function extractArticle(html: string, url: string): Article {
  let best = findArticle(html, url, { ignoreNames: false });
  if (best.characters < ENOUGH_CHARACTERS) {
    const second = findArticle(html, url, { ignoreNames: true });
    if (second.characters > best.characters) best = { ...best, parts: second.parts };
  }
  const { characters: _, ...found } = best;
  if (found.parts.length > 0) return { ...found, warnings: [] };

  const { document: { body }, base } = prepare(html, url);
  for (const frame of body.querySelectorAll("iframe")) frame.remove();
  const parts = sanitise(body, base);
  if (parts.length > 0) return { ...found, parts, warnings: ["No article was found, so the whole page was saved."] };
  return {
    ...found,
    parts: [`<p>${linkTag(url)}${escapeText(url)}</a></p>`],
    warnings: ["No article was found: the page is empty without its scripts, so only a link to it was saved."],
  };
}

type Attempt = Omit<Article, "warnings"> & { characters: number };

/** The result has no parts if there is no article. */
function findArticle(html: string, url: string, { ignoreNames }: { ignoreNames: boolean }): Attempt {
  const { document, base } = prepare(html, url);
  const pageTitle = document.querySelector("title")?.textContent;
  if (ignoreNames) removeNames(document);
  const found = runReadability(document);
  const characters = found?.textContent?.trim().replace(/\s+/g, " ").length ?? 0;
  return {
    title: oneLine(found?.title) || oneLine(pageTitle),
    siteName: oneLine(found?.siteName) || undefined,
    publishedDate: dateOf(oneLine(found?.publishedTime)),
    parts: characters >= ARTICLE_CHARACTERS ? sanitise(found!.content as DomElement, base) : [],
    characters,
  };
}

/** Readability discards elements whose class, id or role suggests a sidebar or a comment, and can be wrong about it. */
function removeNames(document: DomDocument): void {
  for (const element of document.querySelectorAll("[class], [id], [role]")) {
    if (attribute(element, "class") === MATH_CLASS) continue;
    for (const name of ["class", "id", "role"]) element.removeAttribute(name);
  }
}

function runReadability(document: DomDocument): ReturnType<Readability<unknown>["parse"]> {
  try {
    // The threshold switches off Readability's own retries, which would keep up to four documents in memory.
    const options = { keepClasses: true, charThreshold: -1, serializer: (node: unknown) => node };
    return new Readability(document as never, options).parse();
  } catch {
    // Readability throws on some odd trees, but their text is still worth saving.
    return null;
  }
}

function prepare(html: string, url: string): { document: DomDocument; base: string } {
  const document = toDocument(html);
  const base = resolve(attribute(document.querySelector("base[href]"), "href"), url, /^https?:/) ?? url;
  for (const element of document.querySelectorAll("base")) element.remove();
  flattenCode(document);
  markMaths(document);
  chooseImageSources(document);
  // Readability removes a paragraph without text, even if it holds a player.
  for (const player of document.querySelectorAll("video, audio")) player.append("Player");
  return { document, base };
}

function oneLine(text: unknown): string {
  return typeof text === "string" ? text.replace(/[\s\p{Cc}]+/gu, " ").trim().slice(0, 300).toWellFormed() : "";
}

/** The day as the publisher wrote it, whatever their time zone. A spelling such as 03/04/2020 could be either of two. */
function dateOf(text: string): string | undefined {
  const [, year, month, day] = /^(\d{4})[-/.]?(\d\d)[-/.]?(\d\d)(?!\d)/.exec(text) ?? [];
  const spelled = /[a-z]{3,}\.? \d\d?,? \d{4}|\d\d? [a-z]{3,}\.?,? \d{4}/i.exec(text)?.[0];
  const time = Date.parse(year ? `${year}-${month}-${day}` : spelled ? `${spelled} UTC` : "");
  return Number.isNaN(time) ? undefined : new Date(time).toISOString().slice(0, 10);
}
