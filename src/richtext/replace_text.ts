import { quote, UserError } from "../lib/errors.ts";
import { checkLength, checkSize } from "./limits.ts";
import { readReplacing } from "./mapped_text.ts";
import { compile, expand, type FindPattern, type Pattern, withinTimeLimit } from "./pattern.ts";
import { cleanText, lineEndingOf, type Source } from "./source.ts";
import { type Splice, spliceHtml, spliceText } from "./splice.ts";
import { parseTree } from "./tree.ts";
import { replaceInSegment, type Segment, segmentsOf } from "./visible.ts";

export interface Replacement {
  content: string;
  count: number;
  /** Nothing matched, but the stored HTML would have. */
  onlyInMarkup: boolean;
  /** The first few matches with a little context. */
  samples: { before: string; after: string }[];
}

interface Match {
  segment: Segment;
  found: RegExpExecArray;
}

const SAMPLES = 3;
const LISTED_MATCHES = 20;
const CONTEXT = 30;

function search({ kind, content }: Source, query: FindPattern): { matches: Match[]; onlyInMarkup: boolean } {
  const { regex, all } = compile(query, kind === "html");
  checkSize(content);
  const segments = kind === "html"
    ? segmentsOf(content, parseTree(content))
    : [{ mapped: readReplacing(content, /^\uFEFF|\r\n/g, cleanText), preformatted: true, isCode: true, elements: [] }];
  return withinTimeLimit(query.find, () => {
    const matches: Match[] = [];
    for (const segment of segments) {
      let end = -1;
      for (const found of segment.mapped.text ? segment.mapped.text.matchAll(regex) : []) {
        // Skips the empty match that `.*` finds right after it has matched a line.
        if (found[0] === "" && found.index === end) continue;
        end = found.index + found[0].length;
        matches.push({ segment, found });
        if (!all) return { matches, onlyInMarkup: false };
      }
    }
    return { matches, onlyInMarkup: matches.length === 0 && kind === "html" && content !== "" && regex.test(content) };
  });
}

/** One line of context around the match, with `middle` shown instead of the matched text. */
function inContext({ input, index, 0: matched }: RegExpExecArray, middle: string): string {
  const start = Math.max(0, index - CONTEXT);
  const end = index + matched.length + CONTEXT;
  const before = (start > 0 ? "…" : "") + input.slice(start, index);
  const after = input.slice(index + matched.length, end) + (end < input.length ? "…" : "");
  const shown = middle.length > 120 ? `${middle.slice(0, 60)}…${middle.slice(-60)}` : middle;
  return (before.split("\n").at(-1) + shown.replaceAll("\n", "\\n") + after.split("\n")[0]).trim().toWellFormed();
}

/** Replaces matches in a code note's text or a text note's visible text, and leaves every other byte alone. */
export function replaceText(source: Source, pattern: Pattern): Replacement {
  const { matches, onlyInMarkup } = search(source, pattern);
  const template = cleanText(pattern.replace);
  const lineEnding = lineEndingOf(source.content);
  const samples: Replacement["samples"] = [];
  const splices: Splice[] = [];
  let written = 0;
  for (const { segment, found } of matches) {
    const text = pattern.useRegex ? expand(template, found) : template;
    checkLength(written += text.length);
    if (samples.length < SAMPLES) samples.push({ before: inContext(found, found[0]), after: inContext(found, text) });
    const range = { start: found.index, end: found.index + found[0].length };
    if ([range.start, range.end].some((at) => (found.input.codePointAt(at - 1) ?? 0) > 0xffff)) {
      throw new UserError(
        `${quote(pattern.find)} would cut an emoji in two. Add the flag u, and escape only what needs it.`,
      );
    }
    const changes = source.kind === "html"
      ? replaceInSegment(segment, range, text)
      : segment.mapped.replace(range.start, range.end, text.replaceAll("\n", lineEnding));
    for (const change of changes) splices.push(change);
  }
  const content = checkSize((source.kind === "html" ? spliceHtml : spliceText)(source.content, splices));
  return { content, count: matches.length, onlyInMarkup, samples };
}

/** Counts what `replaceText` would match, and lists the first matches in their context. */
export function findText(source: Source, query: FindPattern): { count: number; matches: string[] } {
  const { matches } = search(source, query);
  return {
    count: matches.length,
    matches: matches.slice(0, LISTED_MATCHES).map(({ found }) => inContext(found, found[0])),
  };
}
