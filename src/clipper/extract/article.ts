import vm from "node:vm";
import { Readability } from "@mozilla/readability";
import { quote, UserError } from "../../lib/errors.ts";
import type { Article } from "../messages.ts";
import { flattenCode } from "./code.ts";
import { attribute, type DomDocument, type DomElement, toDocument } from "./dom.ts";
import { settleImages } from "./images.ts";
import { escapeText, linkTag, resolve } from "./links.ts";
import { markMaths } from "./maths.ts";
import { sanitise } from "./sanitise.ts";

/** Readability answers with its best guess even for a login form. Less text than this is no article. */
const ARTICLE_CHARACTERS = 140;
/** With less text than this, Readability is asked again and less strictly. */
const ENOUGH_CHARACTERS = 500;
/** Its flags for each try: all of them; then keeping unlikely elements; then ignoring class names; then cleaning nothing. */
const STRICTNESS = [0b111, 0b110, 0b100, 0];

/** Ending a worker does not interrupt a running loop or regular expression; a `node:vm` timeout does. */
export function extractWithin(html: string, url: string, timeoutMs: number): Article {
  try {
    return vm.runInNewContext("work()", { work: () => extractArticle(html, url) }, { timeout: timeoutMs });
  } catch (error) {
    const timedOut = (error as { code?: string }).code === "ERR_SCRIPT_EXECUTION_TIMEOUT";
    if (!timedOut && !(error instanceof UserError)) throw error;
    const reason = timedOut ? "reading the page took longer than TIMEOUT_MS allows" : (error as Error).message;
    throw new UserError(`Cannot clip ${quote(url)}: ${reason}.`);
  }
}

/** The article of the page at `url` in the editor's markup, or else its whole body. */
export function extractArticle(html: string, url: string): Article {
  // Readability's own retries keep every earlier document alive. Here there is one at a time.
  let best: Attempt | undefined;
  for (const flags of STRICTNESS) {
    const attempt = findArticle(html, url, flags);
    if (!best || attempt.characters > best.characters) best = attempt;
    if (best.characters >= ENOUGH_CHARACTERS) break;
  }
  const { characters: _, ...found } = best!;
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

/** It has no parts where there is no article. */
function findArticle(html: string, url: string, flags: number): Attempt {
  const { document, base } = prepare(html, url);
  const pageTitle = document.querySelector("title")?.textContent;
  const found = readOnce(document, flags);
  const characters = found?.textContent?.trim().replace(/\s+/g, " ").length ?? 0;
  return {
    title: oneLine(found?.title) || oneLine(pageTitle),
    siteName: oneLine(found?.siteName) || undefined,
    publishedDate: dateOf(oneLine(found?.publishedTime)),
    parts: characters >= ARTICLE_CHARACTERS ? sanitise(found!.content as DomElement, base) : [],
    characters,
  };
}

function readOnce(document: DomDocument, flags: number): ReturnType<Readability<unknown>["parse"]> {
  try {
    const options = { keepClasses: true, charThreshold: -1, serializer: (node: unknown) => node };
    return Object.assign(new Readability(document as never, options), { _flags: flags }).parse();
  } catch {
    // It trips over some odd trees, and their text is still worth saving.
    return null;
  }
}

function prepare(html: string, url: string): { document: DomDocument; base: string } {
  const document = toDocument(html);
  const base = resolve(attribute(document.querySelector("base[href]"), "href"), url, /^https?:/) ?? url;
  for (const element of document.querySelectorAll("base")) element.remove();
  flattenCode(document);
  markMaths(document);
  settleImages(document);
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
