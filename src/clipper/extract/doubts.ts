// Checks that what Readability chose is the page's article.
import { attribute, type DomElement } from "./dom.ts";
import { closest, contains, HEADING, isLandmark, isLeaf, type Piece, textOf } from "./outline.ts";

const WAIT = "loading|please wait|one moment|just a moment|wird geladen|lädt|laden|chargement|cargando|carregando|" +
  "caricamento|загрузка|加载|載入|読み込み|로딩";
/** Such a word at the start of the text or near its end, or any mention of JavaScript. */
const WAITING = new RegExp(`^\\P{L}*(${WAIT})|(${WAIT}).?\\P{L}*$|javascript`, "iu");
const SITE_PART = /^(nav|footer)\b|comments?(?![a-z])|disqus|replies|cookie|consent|gdpr/i;
const BESIDE_ARTICLE = /^aside|sidebar|footer|related|recommend|newsletter|promo|modal|popup/i;
/** A longer text is more than a request to wait or to switch on scripts. */
const PLACEHOLDER_CHARACTERS = 140;

/** The element that the page marks as its article: the one with the main heading, or else `main`. */
export function markedArticle(pieces: Piece[]): Piece | undefined {
  const isShown = (piece: Piece): boolean => !closest(piece, ({ role }) => role === "hidden");
  const titled = pieces.filter((piece) => piece.tag === "h1" && !piece.isTeaser && isShown(piece))
    .map((heading) => closest(heading, isLandmark)).find(Boolean);
  return titled ?? pieces.find((piece) => isLandmark(piece) && piece.tag !== "article" && isShown(piece));
}

/**
 * The site's own parts that can hold more prose than a short article does. Only the surest names count, and a wrapper of
 * the whole page can have any name.
 */
export function siteParts(pieces: Piece[]): Piece[] {
  const marked = markedArticle(pieces);
  const anchors = [marked, pieces.find(({ tag, isTeaser }) => tag === "h1" && !isTeaser)].filter((piece) => !!piece);
  const parts: Piece[] = [];
  for (let at = 0; at < pieces.length; at++) {
    const piece = pieces[at]!;
    if (piece.role !== "clutter" && piece.role !== "margin") continue;
    if (anchors.some((anchor) => contains(piece, anchor))) continue;
    const names = `${piece.signature} ${attribute(piece.node as DomElement, "id")}`;
    if (!SITE_PART.test(names) && !(marked && !contains(marked, piece) && BESIDE_ARTICLE.test(names))) continue;
    parts.push(piece);
    at = piece.end;
  }
  return parts;
}

export function isMostlyIn(parts: Piece[], body: Piece): boolean {
  return parts.reduce((sum, { kept }) => sum + kept, 0) > body.kept / 2;
}

/** Whether the place of the article only says "Loading" or the like. */
export function isPlaceholder(pieces: Piece[]): boolean {
  const isMount = ({ tag, node }: Piece): boolean =>
    tag !== "" && /^(app|root|__next|__nuxt|content)$/.test(attribute(node as DomElement, "id"));
  return [markedArticle(pieces), pieces.find(isMount), pieces[0]].some((place) => {
    const text = place ? textOf(place, ({ role, tag }) => !role && !HEADING.test(tag)) : "";
    return text.length < PLACEHOLDER_CHARACTERS && WAITING.test(text);
  });
}

/** The paragraphs that are neither in the article nor named as something else. */
export function leftOutText(pieces: Piece[]): { characters: number; opening: string } {
  const paragraphs: Piece[] = [];
  const visit = (piece: Piece): void => {
    if (piece.role === "hidden" || (piece.kept === 0 && (piece.role || piece.isTeaser))) return;
    const isParagraph = piece.children.some((child) => isLeaf(child) && child.text >= PLACEHOLDER_CHARACTERS / 2);
    if (isParagraph && piece.kept === 0) paragraphs.push(piece);
    else piece.children.forEach(visit);
  };
  visit(pieces[0]!);
  return {
    characters: paragraphs.reduce((sum, { text }) => sum + text, 0),
    opening: paragraphs[0] ? textOf(paragraphs[0]).slice(0, 60) : "",
  };
}
