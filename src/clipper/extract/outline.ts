import { attribute, type DomElement, type DomNode, isElement, isText, tagOf } from "./dom.ts";
import { type Role, roleOf } from "./roles.ts";

/**
 * A node of the page as it was before Readability took the document apart, with its measurements. Text is counted in
 * characters without white space, and hidden elements count for nothing.
 */
export interface Piece {
  node: DomNode;
  /** Empty for text. */
  tag: string;
  /** The tag and classes, which the sections of one article have in common. */
  signature: string;
  role?: Role;
  parent?: Piece;
  children: Piece[];
  /** The position in the page of this piece, and of the last piece inside it. */
  start: number;
  end: number;
  text: number;
  /** How much of the text is in links. */
  linked: number;
  /** How much of the text, with an image or player as one character, belongs to the article so far. */
  kept: number;
  media: number;
  /** The heading that the piece's text begins with. */
  heading?: Piece;
  /** It has little text beside a heading that links to another page, as the announcement of another article does. */
  isTeaser?: boolean;
  /** It holds a form, or a link that looks like a button. */
  hasCallToAction?: boolean;
  isMain?: boolean;
}

export const HEADING = /^h[1-6]$/;
const MEDIA = /^(img|video|audio|iframe)$/;

/** Every piece of `body`, in the page's order, so that `pieces[piece.start]` is `piece`. */
export function outline(body: DomElement): Piece[] {
  const pieces: Piece[] = [];
  const visit = (node: DomNode, parent?: Piece): Piece => {
    const tag = isElement(node) ? tagOf(node) : "";
    const start = pieces.length;
    const piece: Piece = { node, tag, signature: tag, parent, children: [], start, end: start, ...NOTHING };
    pieces.push(piece);
    if (!isElement(node)) {
      piece.text = isText(node) ? node.textContent.replace(/\s+/g, "").length : 0;
      return piece;
    }
    piece.signature += attribute(node, "class") && `.${attribute(node, "class")}`;
    piece.children = node.childNodes.map((child) => visit(child, piece));
    piece.end = pieces.length - 1;
    piece.heading = HEADING.test(tag) ? piece : piece.children.find((child) => child.text > 0)?.heading;
    piece.role = parent && roleOf(node, { hasHeading: piece.heading !== undefined });
    piece.isMain = tag === "main" || attribute(node, "role") === "main";
    if (piece.role === "hidden") return piece;
    piece.text = sum(piece.children, "text");
    piece.linked = tag === "a" && attribute(node, "href") ? piece.text : sum(piece.children, "linked");
    piece.media = MEDIA.test(tag) ? 1 : sum(piece.children, "media");
    const isHeadline = tag === "a"
      ? piece.heading && piece.linked > 0
      : HEADING.test(tag) && piece.linked > piece.text / 2;
    piece.isTeaser = isHeadline || (piece.linked > piece.text / 8 && piece.children.some((child) => child.isTeaser));
    piece.hasCallToAction = tag === "form" || (tag === "a" && /\b(btn|button)\b/.test(piece.signature)) ||
      piece.children.some((child) => child.hasCallToAction);
    return piece;
  };
  visit(body);
  return pieces;
}

const NOTHING = { text: 0, linked: 0, kept: 0, media: 0 };

function sum(pieces: Piece[], measure: keyof typeof NOTHING): number {
  return pieces.reduce((total, piece) => total + piece[measure], 0);
}

export function isLeaf(piece: Piece): boolean {
  return piece.tag ? MEDIA.test(piece.tag) : piece.text > 0;
}

/** Whether the page marks the element as its article or main content. */
export function isLandmark({ tag, isMain }: Piece): boolean {
  return isMain || tag === "article";
}

/** The text on one line. `isWanted` can leave out elements. */
export function textOf(piece: Piece, isWanted = (child: Piece): boolean => child.role !== "hidden"): string {
  const join = (each: Piece): string =>
    each.tag ? each.children.filter(isWanted).map(join).join("") : each.node.textContent;
  return join(piece).replace(/\s+/g, " ").trim();
}

/** Makes a text, image or player part of the article. */
export function keepLeaf(leaf: Piece): void {
  if (leaf.kept > 0) return;
  const size = leaf.tag ? 1 : leaf.text;
  for (let piece: Piece | undefined = leaf; piece; piece = piece.parent) piece.kept += size;
}

export function contains(outer: Piece, inner: Piece): boolean {
  return outer.start <= inner.start && inner.start <= outer.end;
}

/** The piece itself or its nearest ancestor that passes the test. */
export function closest(piece: Piece | undefined, test: (piece: Piece) => boolean): Piece | undefined {
  while (piece && !test(piece)) piece = piece.parent;
  return piece;
}

/** The smallest element that holds all that is kept of `piece`. */
export function keptRoot(piece: Piece): Piece {
  const child = piece.children.find((child) => child.tag && child.kept > 0 && child.kept === piece.kept);
  return child ? keptRoot(child) : piece;
}

/** Puts the element's nodes back in their places, without those that the article leaves out. */
export function rebuild(piece: Piece): DomNode {
  if (!isElement(piece.node) || MEDIA.test(piece.tag)) return piece.node;
  // Readability copies a wrapper's classes onto its child, and the second try removes them all.
  piece.node.setAttribute("class", piece.signature.slice(piece.tag.length + 1));
  piece.node.replaceChildren();
  for (const child of piece.children) {
    // Spaces, line breaks and rules go with what is around them, and a kept table keeps its shape.
    const isSpacing = child.text + child.media === 0 && !child.role;
    if (child.kept > 0 || isSpacing || /^t[dh]$/.test(child.tag)) piece.node.append(rebuild(child));
  }
  return piece.node;
}
