import { quote } from "../../lib/errors.ts";
import { flattenCode } from "./code.ts";
import { completeArticle, keepAll } from "./complete.ts";
import { attribute, type DomDocument, type DomElement, toDocument } from "./dom.ts";
import { isMostlyIn, isPlaceholder, leftOutText, markedArticle, siteParts } from "./doubts.ts";
import type { Part } from "./flow.ts";
import { chooseImageSources } from "./images.ts";
import { escapeText, linkTag, resolve } from "./links.ts";
import { markMaths } from "./maths.ts";
import { isLeaf, keepLeaf, keptRoot, outline, rebuild } from "./outline.ts";
import { type Reading, removeNames, runReadability } from "./readability.ts";
import { sanitise } from "./sanitise.ts";
import { simplifyWidgets } from "./widgets.ts";

export interface Article extends Omit<Reading, "chosen"> {
  /** Sanitised markup, in order. */
  parts: Part[];
  warnings: string[];
}

/** Readability answers with its best guess even for a login form. Less text than this is no article. */
const ARTICLE_CHARACTERS = 120;
/** With less text than this, Readability gets a second try. */
const ENOUGH_CHARACTERS = 420;
const STILL_LOADING = "The page seems to load its content with scripts, which are not run, so the article is missing.";

/** The article of the page at `url` in the editor's markup, or else its whole body. */
export function extractArticle(html: string, url: string): Article {
  let best = findArticle(html, url, { isSecondTry: false });
  if (best.characters < ENOUGH_CHARACTERS || best.isSitePart) {
    const second = findArticle(html, url, { isSecondTry: true });
    if (second.characters > best.characters || (best.isSitePart && second.parts.length > 0 && !second.isSitePart)) {
      best = second;
    }
  }
  const { characters: _, isSitePart, isPlaceholder, ...found } = best;
  if (found.parts.length > 0 && !isSitePart) return isPlaceholder ? { ...found, warnings: [STILL_LOADING] } : found;

  const { document: { body }, base } = prepare(html, url);
  for (const frame of body.querySelectorAll("iframe")) frame.remove();
  const parts = sanitise(body, base);
  if (parts.length === 0) {
    const warning = "No article was found: the page is empty without its scripts, so only a link to it was saved.";
    return { ...found, parts: [`<p>${linkTag(url)}${escapeText(url)}</a></p>`], warnings: [warning] };
  }
  const caveat = /<script\b/i.test(html) ? " Whatever its scripts would load is missing." : "";
  const warning = isPlaceholder ? STILL_LOADING : `No article was found, so the whole page was saved.${caveat}`;
  return { ...found, parts, warnings: [warning] };
}

interface Attempt extends Article {
  characters: number;
  /** What was chosen is mostly comments, a cookie notice or the like. */
  isSitePart: boolean;
  isPlaceholder: boolean;
}

/**
 * Readability says where the article is, and the note is then written from the page's own tree. The second try hides the
 * site's parts from Readability, and the names of everything else. The result has no parts if there is no article.
 */
function findArticle(html: string, url: string, { isSecondTry }: { isSecondTry: boolean }): Attempt {
  const { document, base } = prepare(html, url);
  const pieces = outline(document.body);
  const [body, marked, isWaiting] = [pieces[0]!, markedArticle(pieces), isPlaceholder(pieces)];
  const others = siteParts(pieces);
  if (isSecondTry) {
    for (const { node } of others) node.remove();
    removeNames(document);
  }
  const { chosen, ...about } = runReadability(document);
  for (const piece of pieces) if (isLeaf(piece) && chosen.has(piece.node)) keepLeaf(piece);

  const isSitePart = isMostlyIn(others, body);
  const warnings = [];
  const missedMarked = marked?.kept === 0 && marked.text >= ARTICLE_CHARACTERS / 2 && (body.kept > 0 || isSecondTry);
  if (missedMarked && !isSitePart && !isWaiting) {
    if (body.kept > 0) warnings.push("It was unclear where the article ends, so the note may hold other text too.");
    keepAll(marked);
  }
  if (body.kept > 0) completeArticle(pieces, about.title);
  const leftOut = leftOutText(pieces);
  if (leftOut.characters > Math.max(ENOUGH_CHARACTERS, body.kept / 2)) {
    warnings.push(
      `Much of the page's text seemed to be no part of the article and was left out, from ${
        quote(leftOut.opening)
      } on.`,
    );
  }
  const parts = body.kept >= ARTICLE_CHARACTERS ? sanitise(rebuild(keptRoot(body)) as DomElement, base) : [];
  return { ...about, parts, warnings, characters: body.kept, isSitePart, isPlaceholder: isWaiting };
}

function prepare(html: string, url: string): { document: DomDocument; base: string } {
  const document = toDocument(html);
  const base = resolve(attribute(document.querySelector("base[href]"), "href"), url, /^https?:/) ?? url;
  for (const element of document.querySelectorAll("base")) element.remove();
  simplifyWidgets(document);
  flattenCode(document);
  markMaths(document);
  chooseImageSources(document);
  // Readability removes a paragraph without text, even if it holds a player.
  for (const player of document.querySelectorAll("video, audio")) player.append("Player");
  return { document, base };
}
