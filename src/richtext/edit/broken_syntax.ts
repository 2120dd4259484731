// Markdown has no syntax errors: a table or a link that an edit has broken just becomes text. Such an edit is refused.
import { quote, UserError } from "../../lib/errors.ts";
import { type Block, descendants } from "../view/block.ts";

interface Syntax {
  name: string;
  /** The piece forms or block kinds that this syntax produces. */
  produces: string[];
  /** Matches the plain text that is left when the syntax is broken. */
  whenBroken: RegExp;
  /** The characters to escape if plain text is intended. */
  signs: string;
  advice: string;
  /** If the old view matches this, new broken syntax is refused even when no element was lost. */
  alwaysCheckIn?: RegExp;
}

const SYNTAXES: Syntax[] = [
  {
    name: "a table",
    produces: ["row"],
    whenBroken: /^\|.*\|$/gm,
    signs: "|",
    advice:
      "The header and its |---| line need the same number of cells, and rows have no blank line between them. A table that reads as HTML takes <tr> rows, before its </tbody>.",
    alwaysCheckIn: /\|:?--?-?:?\||<tr[ >]/,
  },
  {
    name: "a list item",
    produces: ["item"],
    whenBroken: /^\d+[.)] /gm,
    signs: ".)",
    advice: "Indent a paragraph that belongs to an item, or put a blank line after it.",
  },
  {
    name: "an end tag",
    produces: [],
    whenBroken: /<\/(?:t[dhr]|p|li|div|span|figcaption|summary)>/g,
    signs: "<",
    advice: "Close an element in the paragraph that opens it, or put a blank line before a block's end tag.",
    alwaysCheckIn: /(?<!\\)<\/(?:t[dhr]|p|li|div|span|figcaption|summary)>/,
  },
  {
    name: "a formula",
    produces: ["math", "display"],
    whenBroken: /\$(?!\d+[ .,])[^$\n]{1,500}\$(?!\d)/g,
    signs: "$",
    advice: "Leave no space inside its $ signs and no letter against them, or write it as \\(…\\).",
  },
  {
    name: "emphasis",
    produces: ["strong", "del"],
    whenBroken: /(?<=[^\s*~])(?:\*\*|~~)|(?:\*\*|~~)(?=[^\s*~])/g,
    signs: "*~",
    advice: "Close it, with no space inside the marks, or write it as <strong>…</strong> or <del>…</del>.",
  },
  {
    name: "a link or image",
    produces: ["link", "image"],
    whenBroken: /\]\(/g,
    signs: "[]",
    advice: "Close its brackets, and put an address that has spaces in <…>. A link cannot hold another.",
    alwaysCheckIn: /(?<!\\)\]\(/,
  },
];

/** Counts each piece form and block kind, and collects the text outside code and formulas. */
function countSyntax(root: Block): { counts: Map<string, number>; text: string } {
  const counts = new Map<string, number>();
  const count = (name: string) => counts.set(name, (counts.get(name) ?? 0) + 1);
  const lines: string[] = [];
  for (const { kind, pieces } of descendants(root)) {
    count(kind);
    let line = "";
    pieces.forEach(({ type, form, key }, index) => {
      if (form && type !== "close") count(form);
      const previous = pieces[index - 1];
      const literal = previous?.type === "open" && ["code", "math", "display"].includes(previous.form!);
      line += form === "br" ? "\n" : form || literal ? "" : key;
    });
    if (/[|$*~\]<]|\n\d/.test(line)) lines.push(line);
  }
  return { counts, text: lines.join("\n") };
}

function countStrayRows({ kind, element, children }: Block): number {
  const tag = kind === "raw" ? element!.tag : "";
  if (tag === "table" || kind === "table") return 0;
  return /^t[rdh]$/.test(tag) ? 1 : children.reduce((sum, child) => sum + countStrayRows(child), 0);
}

const countEscapes = (text: string, sign: string) => text.split(`\\${sign}`).length;

/** Refuses an edit that leaves fewer elements of some syntax and more of its characters as plain text. */
export function assertNoBrokenSyntax(old: Block, wanted: Block, view: string, markdown: string): void {
  if (countStrayRows(wanted) > countStrayRows(old)) {
    throw new UserError("This would put a <tr> or <td> outside any table. Put it right after another row or cell.");
  }
  const after = countSyntax(wanted);
  if (after.text === "") return;
  const before = countSyntax(old);
  for (const { name, produces, whenBroken, signs, advice, alwaysCheckIn } of SYNTAXES) {
    const total = ({ counts }: typeof before) => produces.reduce((sum, form) => sum + (counts.get(form) ?? 0), 0);
    const lost = total(after) < total(before) || alwaysCheckIn?.test(view);
    if (!lost || (after.text.match(whenBroken)?.length ?? 0) <= (before.text.match(whenBroken)?.length ?? 0)) continue;
    if (
      [...signs].some((sign) =>
        markdown.includes(`\\${sign}`) && countEscapes(markdown, sign) > countEscapes(view, sign)
      )
    ) {
      continue;
    }
    const known = new Set(before.text.split("\n"));
    const line = after.text.split("\n").find((line) => !known.has(line) && line.match(whenBroken)) ?? "";
    const start = Math.max(0, line.search(whenBroken) - 20);
    throw new UserError(
      `This would leave ${name} as plain text: ${quote(line.slice(start).toWellFormed())}. ${advice} ` +
        `If text is meant, write \\${signs[0]}.`,
    );
  }
}

const FENCE = /^[ >]*(?:(?:[-+*]|\d+[.)]) +)?(?:```+[^`\n]*|~~~+[^~\n]*)$/gm;

/**
 * Puts the code fences of a replacement on their own lines. Refuses an unpaired fence, which would turn the rest of the
 * note into code, and its code into text.
 */
export function withBalancedFences(name: string, find: string, replace: string): string {
  const [found, added] = [find.match(FENCE) ?? [], replace.match(FENCE) ?? []];
  if ((found.length + added.length) % 2 === 1) {
    throw new UserError(`${name} is replaced by text that leaves a code fence open. Give both fences in one edit.`);
  }
  if (found.length > 0 || added.length === 0) return replace;
  return (/^(?:```|~~~)/.test(replace) ? "\n" : "") + replace + (replace.endsWith(added.at(-1)!) ? "\n" : "");
}
