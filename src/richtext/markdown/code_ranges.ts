import { firstIndex } from "../../lib/binary_search.ts";
import { once } from "../../lib/once.ts";
import type { Range } from "../splice.ts";
import { newEnv, parseBlocks } from "./parser.ts";

const CODE_SPAN = /(?<![\\`])(`{1,10})(?!`)(?:[^\n]|\n(?!\s*\n)){1,2000}?(?<!`)\1(?!`)/g;

function codeRangesIn(text: string): Range[] {
  const lineStarts = [0, ...text.matchAll(/\n/g).map(({ index }) => index + 1), text.length];
  const blocks = parseBlocks(text, newEnv(text)).filter(({ type }) => /^(?:fence|code_block|math_block)$/.test(type))
    .map(({ map }) => ({ start: lineStarts[map![0]]!, end: lineStarts[map![1]]! }));
  return [...blocks, { start: text.length, end: text.length }].flatMap((block, index) => {
    const from = blocks[index - 1]?.end ?? 0;
    const spans = text.slice(from, block.start).matchAll(CODE_SPAN);
    return [...spans.map(({ 0: span, index }) => ({ start: from + index, end: from + index + span.length })), block];
  });
}

/** Returns a test for whether an offset in the Markdown lies in code. The text is parsed when the test is first used. */
export function codeTest(text: string): (offset: number) => boolean {
  const ranges = once(() => codeRangesIn(text));
  return (offset) => {
    const all = ranges();
    return (all[firstIndex(all.length, (i) => all[i]!.end > offset)]?.start ?? Infinity) <= offset;
  };
}
