import { Readability } from "@mozilla/readability";
import { attribute, type DomDocument, type DomNode } from "./dom.ts";
import { MATH_CLASS } from "./maths.ts";

export interface Reading {
  title: string;
  siteName?: string;
  /** YYYY-MM-DD. */
  publishedDate?: string;
  /** The nodes that Readability takes for the article. */
  chosen: Set<DomNode>;
}

/** Takes the document apart: Readability moves and removes nodes as it goes. */
export function runReadability(document: DomDocument): Reading {
  const pageTitle = document.querySelector("title")?.textContent;
  const found = parse(document);
  const chosen = new Set(found ? [found.content as DomNode] : []);
  for (const node of chosen) for (const child of node.childNodes) chosen.add(child);
  return {
    title: oneLine(found?.title) || oneLine(pageTitle),
    siteName: oneLine(found?.siteName) || undefined,
    publishedDate: dateOf(oneLine(found?.publishedTime)),
    chosen,
  };
}

/** Readability discards elements whose class, id or role suggests a sidebar or a comment, and can be wrong about it. */
export function removeNames(document: DomDocument): void {
  for (const element of document.querySelectorAll("[class], [id], [role]")) {
    if (attribute(element, "class") === MATH_CLASS) continue;
    for (const name of ["class", "id", "role"]) element.removeAttribute(name);
  }
}

function parse(document: DomDocument): ReturnType<Readability<unknown>["parse"]> {
  try {
    // The threshold switches off Readability's own retries, which would keep up to four documents in memory.
    const options = { keepClasses: true, charThreshold: -1, serializer: (node: unknown) => node };
    return new Readability(document as never, options).parse();
  } catch {
    // Readability throws on some odd trees, but their text is still worth saving.
    return null;
  }
}

/** Marks without width would keep a search from finding the words. Emoji, Arabic and Indic scripts need some of them. */
const INVISIBLE =
  /(?<![\p{Extended_Pictographic}\p{Emoji_Modifier}\p{M}\p{sc=Arabic}])[\u200c\u200d]|(?![\u200c\u200d\u{e0020}-\u{e007f}])\p{Cf}/gu;

function oneLine(text: unknown): string {
  if (typeof text !== "string") return "";
  return text.slice(0, 2000).replace(INVISIBLE, "").replace(/[\s\p{Cc}]+/gu, " ").trim().slice(0, 300).toWellFormed()
    .normalize();
}

/** The day as the publisher wrote it, whatever their time zone. A spelling such as 03/04/2020 could be either of two. */
function dateOf(text: string): string | undefined {
  const [, year, month, day] = /^(\d{4})[-/.]?(\d\d)[-/.]?(\d\d)(?!\d)/.exec(text) ?? [];
  const spelled = /[a-z]{3,}\.? \d\d?,? \d{4}|\d\d? [a-z]{3,}\.?,? \d{4}/i.exec(text)?.[0];
  const time = Date.parse(year ? `${year}-${month}-${day}` : spelled ? `${spelled} UTC` : "");
  return Number.isNaN(time) ? undefined : new Date(time).toISOString().slice(0, 10);
}
