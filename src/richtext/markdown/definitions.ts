// A line such as "[Note]: later" defines a link in CommonMark, and is not shown. Here it stays text, unless it is one of
// the link definitions of a text that uses them.
import type { StateBlock } from "markdown-it";
import { lineText } from "./html_rules.ts";

type BlockRule = (state: StateBlock, line: number, endLine: number, silent: boolean) => boolean;

const DEFINITION = /^\[((?:[^[\]\\]|\\.)+)\]:\s*(\S*)/;
const normalize = (label: string) => label.replace(/\s[\s>]*/g, " ").trim().toLowerCase();

interface Labels {
  used: Set<string>;
  usesDefinitions: boolean;
}

function labelsIn(text: string): Labels {
  const [used, defined] = [new Set<string>(), new Set<string>()];
  for (const { 0: found, 1: label, index } of text.matchAll(/\[((?:[^[\]\\]|\\.){1,1000})\]/g)) {
    const next = text[index + found.length];
    const startsLine = /(?:^|\n)[ \t>]*$/.test(text.slice(Math.max(0, index - 40), index));
    if (next === ":" && startsLine) defined.add(normalize(label!));
    else if (next !== "(" || text[index - 1] === "]") used.add(normalize(label!));
  }
  return { used, usesDefinitions: defined.values().some((label) => label[0] !== "^" && used.has(label)) };
}

const labelsByText = new WeakMap<StateBlock, Labels>();

function isHidden(state: StateBlock, line: number): boolean {
  const [, label, address] = DEFINITION.exec(lineText(state, line)) ?? [];
  if (!label) return false;
  if (!labelsByText.has(state)) labelsByText.set(state, labelsIn(state.src));
  const { used, usesDefinitions } = labelsByText.get(state)!;
  // `[//]: # (text)` is a common way to write a comment.
  return used.has(normalize(label)) || address === "#" || address === "<>" ||
    (usesDefinitions && /[/#.:]\w/.test(address!));
}

/** Wraps markdown-it's rule for link definitions. */
export function definitionRule(reference: BlockRule): BlockRule {
  return (state, line, endLine, silent) => {
    if (isHidden(state, line) && reference(state, line, endLine, silent)) return true;
    // A paragraph would run on over the definitions below it, so it is ended before the first of them.
    let end = line;
    while (end < endLine && DEFINITION.test(lineText(state, end)) && (end === line || !isHidden(state, end))) end++;
    if (silent || end === line || end === endLine || !isHidden(state, end)) return false;
    state.push("paragraph_open", "p", 1).map = [line, end];
    state.push("inline", "", 0).content = state.getLines(line, end, state.blkIndent, false).trim();
    state.push("paragraph_close", "p", -1);
    state.line = end;
    return true;
  };
}
