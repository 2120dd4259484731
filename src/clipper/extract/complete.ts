// Readability is good at finding where an article is, but drops parts of it for their names or their share of links.
// This file decides which of the dropped pieces a reader would count as the article's.
import { attribute, type DomElement } from "./dom.ts";
import { closest, contains, HEADING, isLandmark, isLeaf, keepLeaf, keptRoot, type Piece, textOf } from "./outline.ts";

const CONTENT = /^(p|pre|dl|dt|dd|ul|ol|li|table|tbody|thead|tr|td|th|blockquote|figure|figcaption|details|summary)$/;
const INLINE = /^(|a|abbr|b|cite|code|dfn|em|i|kbd|mark|q|s|samp|small|span|strong|sub|sup|time|tt|u|var)$/;
/** What stands where a script would put an advertisement or a player. */
const FILLER = /^(advert\w*|sponsored|anzeige|werbung|publici[dt]\S+|реклама|广告|loading|正在加载|\P{L}*$)/iu;
const FOOTNOTE_MARK = /^[[(]?(\d{1,3}|[a-z]|[*†‡]+)[\])]?$/;
/** In characters. */
const [LABEL, SENTENCE, PASSAGE] = [35, 60, 300];

/** Adds to the pieces that are kept. `title` is the note's, which its text need not repeat. */
export function completeArticle(pieces: Piece[], title: string): void {
  const core = keptRoot(pieces[0]!);
  const first = pieces.find((piece) => isLeaf(piece) && piece.kept > 0)!.start;
  const last = pieces.findLast((piece) => isLeaf(piece) && piece.kept > 0)!.start;
  const sections = new Set(pieces.filter((piece) => piece.kept > 0 && piece.heading).map(sectionKind));
  const titleHeading = findTitleHeading(pieces, title, first);
  if (titleHeading) titleHeading.role = "clutter";
  // Where the rest of the article can be: what the page marks as such, or else what holds both title and text.
  const titled = titleHeading && closest(core, (piece) => contains(piece, titleHeading));
  const area = closest(core, isLandmark) ?? (titled?.parent ? titled : core);

  const belongs = (piece: Piece, { isFlow, isSentence, hasMoreText }: Surroundings): boolean => {
    const { role, tag } = piece;
    const isBetween = first < piece.start && piece.start < last;
    const isInArea = contains(area, piece);
    if (role === "hidden") return false;
    if (INLINE.test(tag) && isSentence) return true;
    if (piece.isTeaser) return false;
    if (role === "clutter") return isBetween && isProse(piece) && (tag === "table" || hasCode(piece));
    if (!CONTENT.test(tag) && piece.media === 0 && piece.text < LABEL && FILLER.test(textOf(piece))) return false;
    if (role === "footnotes") return isInArea || piece.parent === area.parent;
    if (role === "callout") return (isInArea || piece.parent === core.parent) && (isBetween || isProse(piece));
    if (role === "margin") {
      const isAtEdge = contains(core, piece) || (isInArea && hasMoreText)
        ? /^aside|\.sidebar$/.test(piece.signature)
        : tag === "aside" && piece.parent!.tag === "article";
      return (isBetween || (isAtEdge && piece.linked < piece.text / 4)) && isProse(piece) && piece.media <= 2 &&
        piece.text < Math.max(core.kept, 5 * PASSAGE);
    }
    if (!isBetween && (tag === "article" || piece.hasCallToAction)) return false;
    if (piece.heading && sections.has(sectionKind(piece)) && (piece.signature !== "div" || isInArea)) return true;
    const isSection = piece.heading && isProse(piece) && paragraphText(piece) > 0;
    if (isSection && isInArea && area.tag === "article" && piece.start > last) return true;
    if (isBetween) return CONTENT.test(tag) || isProse(piece) || isFlow;
    if (isFlow && contains(core, piece) && (CONTENT.test(tag) || isProse(piece))) return true;
    if (isFlow && CONTENT.test(tag) && (isInArea || piece.parent!.heading)) {
      return tag !== "p" || piece.text >= SENTENCE || core.heading !== undefined;
    }
    return isInArea && isProse(piece) && (hasCode(piece) || (hasMoreText && paragraphText(piece) > 0));
  };
  const visit = (parent: Piece): void => {
    const surroundings = surroundingsIn(parent);
    for (const piece of parent.children) {
      if (piece.kept > 0) visit(piece);
      else if (piece.text + piece.media > 0 && !isOnlyHeading(piece) && belongs(piece, surroundings)) keepAll(piece);
    }
  };
  visit(pieces[0]!);
  if (titleHeading) keepLede(pieces.slice(titleHeading.end + 1, first));
  keepFootnotes(pieces);
  keepHeadings(pieces, titleHeading);
}

interface Surroundings {
  /** The parent is written like a document: its own children are headings, and paragraphs or sections. */
  isFlow: boolean;
  /** The parent has text of its own in the article. */
  isSentence: boolean;
  /** Whole passages among its children are not in the article yet. */
  hasMoreText: boolean;
}

function surroundingsIn({ children }: Piece): Surroundings {
  const others = children.filter(({ kept, role, isTeaser }) => kept === 0 && !role && !isTeaser);
  return {
    hasMoreText: others.reduce((sum, piece) => sum + paragraphText(piece), 0) >= PASSAGE,
    isFlow: children.some(isOnlyHeading) && children.some(({ tag }) => /^(p|pre|dl|section)$/.test(tag)),
    isSentence: children.some(({ tag, kept }) => !tag && kept > 0),
  };
}

function sectionKind(piece: Piece): string {
  return `${piece.signature} ${piece.tag === "section" ? "" : piece.heading?.tag}`;
}

function isOnlyHeading(piece: Piece): boolean {
  return piece.heading?.text === piece.text && piece.media === 0;
}

function isProse(piece: Piece): boolean {
  return piece.linked <= piece.text / 2;
}

function paragraphText(piece: Piece): number {
  if (piece.role === "hidden" || piece.role === "clutter") return 0;
  const hasSentence = piece.children.some(({ tag, text }) => !tag && text >= SENTENCE);
  if (hasSentence || /^(p|pre|table|dl|blockquote)$/.test(piece.tag)) return piece.text - piece.linked;
  return piece.children.reduce((sum, child) => sum + paragraphText(child), 0);
}

function hasCode(piece: Piece): boolean {
  return piece.tag === "pre" || piece.children.some((child) => !child.role && hasCode(child));
}

/** Whether the piece lies in something that is hidden, or in clutter that has no part in the article. */
function isExcluded(piece: Piece): boolean {
  return !!closest(piece, ({ role, kept }) => role === "hidden" || (role === "clutter" && kept === 0));
}

/** Keeps the piece, less any clutter inside it. */
export function keepAll(piece: Piece): void {
  if (isLeaf(piece) && piece.tag !== "iframe") return keepLeaf(piece);
  for (const child of piece.children) {
    if (child.role !== "hidden" && (child.role !== "clutter" || INLINE.test(child.tag))) keepAll(child);
  }
}

/** The dropped heading that says what the title says, or else the last `h1` above the article. */
function findTitleHeading(pieces: Piece[], title: string, first: number): Piece | undefined {
  const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const whole = letters(title);
  const headings = pieces.filter(({ tag, text, kept }) => /^h[123]$/.test(tag) && text > 0 && kept === 0);
  const repeatsTitle = (heading: Piece): boolean => {
    const own = letters(textOf(heading));
    return whole.includes(own) &&
      (heading.start < first
        ? heading.tag === "h1" || own.length > whole.length / 3
        : heading.tag === "h1" && own.length > whole.length / 2);
  };
  return headings.findLast((heading) => heading.start < first && heading.tag === "h1" && repeatsTitle(heading)) ??
    headings.find(repeatsTitle) ?? headings.findLast(({ tag, start }) => tag === "h1" && start < first);
}

/** Of what lies between the title and the article's text, keeps the summary and leaves the date and the author. */
function keepLede(between: Piece[]): void {
  let isUnderHeading = false;
  for (const piece of between) {
    if (HEADING.test(piece.tag)) isUnderHeading = true;
    if (piece.tag !== "p" || !isProse(piece) || isExcluded(piece)) continue;
    if (closest(piece, ({ kept, isTeaser, tag }) => kept === 0 && (isTeaser || /^(figure|aside|form)$/.test(tag)))) {
      continue;
    }
    const isSentence = piece.text >= LABEL && /[.!?。！？]["”’)]?$/.test(textOf(piece));
    if (isSentence || (isUnderHeading && piece.parent!.parent!.heading?.tag === "h1")) keepAll(piece);
    isUnderHeading = false;
  }
}

/** A mark such as "1" or "[a]" in the article links to its footnote, wherever on the page that is. */
function keepFootnotes(pieces: Piece[]): void {
  const targets = new Map<string, Piece>();
  for (const piece of pieces.filter(({ tag }) => tag)) {
    const name = attribute(piece.node as DomElement, "id") || attribute(piece.node as DomElement, "name");
    if (name && !targets.has(name)) targets.set(name, piece);
  }
  for (const link of pieces.filter(({ tag, kept }) => tag === "a" && kept > 0)) {
    if (!FOOTNOTE_MARK.test(textOf(link))) continue;
    const target = targets.get(attribute(link.node as DomElement, "href").replace(/^[^#]*#?/, ""));
    // The target can be an empty anchor, or the number at the start of the footnote.
    const note = closest(target, ({ text, tag }) => text > 5 && !INLINE.test(tag));
    if (note?.kept === 0 && note.start > link.start && note.role !== "clutter" && !note.heading) keepAll(note);
  }
}

/** A heading belongs to the article if what follows it does. */
function keepHeadings(pieces: Piece[], title: Piece | undefined): void {
  const root = keptRoot(pieces[0]!);
  // Backwards, so that a heading can rest on the subheading below it.
  for (const heading of pieces.filter(({ tag, text, kept }) => HEADING.test(tag) && text > 0 && !kept).reverse()) {
    if (
      heading === title || heading.role === "hidden" || isExcluded(heading.parent!) ||
      !contains(root.parent ?? root, heading)
    ) continue;
    const wrapper = closest(heading, ({ parent }) => !parent || parent.kept > 0)!;
    if (wrapper.text > heading.text + LABEL || (heading.isTeaser && wrapper.role)) continue;
    let next = pieces[wrapper.end + 1];
    // An advertisement can stand between the two, unless the heading's own name says that it heads such a thing.
    const isPassed = ({ kept, text, heading: own }: Piece): boolean =>
      kept === 0 && (text === 0 || (!own && heading.role !== "clutter"));
    while (next && next.parent === wrapper.parent && isPassed(next)) {
      next = pieces[next.end + 1];
    }
    if (!next?.kept || next.parent !== wrapper.parent || (heading.isTeaser && next.kept < SENTENCE)) continue;
    if (!next.heading || !isOnlyHeading(next) || next.heading.tag > heading.tag) keepAll(heading);
  }
}
