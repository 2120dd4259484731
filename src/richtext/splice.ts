import { decodeHTML } from "entities";
import { escapeHtml } from "../lib/html.ts";
import type { Range } from "./tree.ts";

export interface Splice extends Range {
  text: string;
}

function partsOf(source: string, splices: Splice[], { start, end }: Range): string[] {
  const parts: string[] = [];
  for (const splice of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    parts.push(source.slice(start, Math.max(start, splice.start)), splice.text);
    start = Math.max(start, splice.end);
  }
  parts.push(source.slice(start, end));
  return parts.filter(Boolean);
}

export function spliceText(text: string, splices: Splice[]): string {
  return partsOf(text, splices, { start: 0, end: text.length }).join("");
}

/** Also escapes a bare `<` or `&` that would form a tag or an entity with its new neighbour. */
export function spliceHtml(html: string, splices: Splice[], range: Range = { start: 0, end: html.length }): string {
  const parts = partsOf(html, splices, range);
  return parts.map((part, index) => {
    const tail = /(?:<\/?|&#?\w*)$/.exec(part.slice(-34))?.[0];
    if (!tail) return part;
    const head = parts.slice(index + 1, index + 4).map((next) => next.slice(0, 34)).join("");
    const joins = tail[0] === "<"
      ? /^[a-z/!?]/i.test(head)
      : decodeHTML(tail + head) !== decodeHTML(tail) + decodeHTML(head);
    return joins ? part.slice(0, -tail.length) + escapeHtml(decodeHTML(tail)) : part;
  }).join("");
}
