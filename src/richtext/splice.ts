import { decodeHTML } from "entities";
import { escapeHtml } from "../lib/text.ts";

/** Offsets in a text, from `start` up to but not including `end`. */
export interface Range {
  start: number;
  end: number;
}

/** Replaces a range with `text`. */
export interface Splice extends Range {
  text: string;
}

function splicedChunks(source: string, splices: Splice[], { start, end }: Range): string[] {
  const chunks: string[] = [];
  for (const splice of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    chunks.push(source.slice(start, Math.max(start, splice.start)), splice.text);
    start = Math.max(start, splice.end);
  }
  chunks.push(source.slice(start, end));
  return chunks.filter(Boolean);
}

export function spliceText(text: string, splices: Splice[]): string {
  return splicedChunks(text, splices, { start: 0, end: text.length }).join("");
}

/** Like `spliceText`, but escapes a bare `<` or `&` that would form a tag or an entity with its new neighbour. */
export function spliceHtml(html: string, splices: Splice[], range: Range = { start: 0, end: html.length }): string {
  const chunks = splicedChunks(html, splices, range);
  return chunks.map((chunk, index) => {
    const tail = /(?:<\/?|&#?\w*)$/.exec(chunk.slice(-34))?.[0];
    if (!tail) return chunk;
    const head = chunks.slice(index + 1, index + 4).map((next) => next.slice(0, 34)).join("");
    const joins = tail[0] === "<"
      ? /^[a-z/!?]/i.test(head)
      : decodeHTML(tail + head) !== decodeHTML(tail) + decodeHTML(head);
    return joins ? chunk.slice(0, -tail.length) + escapeHtml(decodeHTML(tail)) : chunk;
  }).join("");
}
