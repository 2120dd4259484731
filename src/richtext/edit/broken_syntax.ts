// Markdown has no syntax errors: a table or a link that an edit has broken just becomes text. Such an edit is refused.
import { quote, UserError } from "../../lib/errors.ts";
import { type Block, descendants } from "../view/block.ts";

interface Syntax {
  name: string;
  /** The forms of piece, or the kind of block, that it makes. */
  makes: string[];
  /** How it reads once it is broken. */
  remains: RegExp;
  /** The characters to escape where text is meant. */
  signs: string;
  advice: string;
  /** In a view that matches, its remains are a mistake also where none of it was lost. */
  strayIn?: RegExp;
}

const SYNTAXES: Syntax[] = [
  {
    name: "a table",
    makes: ["row"],
    remains: /^\|.*\|$/gm,
    signs: "|",
    advice:
      "The header and its |---| line need the same number of cells, and rows have no blank line between them. A table that reads as HTML takes <tr> rows.",
    strayIn: /\|:?--?-?:?\||<tr[ >]/,
  },
  {
    name: "a list item",
    makes: ["item"],
    remains: /^\d+[.)] /gm,
    signs: ".)",
    advice: "Indent a paragraph that belongs to an item, or put a blank line after it.",
  },
  {
    name: "an end tag",
    makes: [],
    remains: /<\/(?:t[dhr]|p|li|div|span|figcaption|summary)>/g,
    signs: "<",
    advice: "Close an element in the paragraph that opens it, or put a blank line before a block's end tag.",
    strayIn: /(?<!\\)<\/(?:t[dhr]|p|li|div|span|figcaption|summary)>/,
  },
  {
    name: "a formula",
    makes: ["math", "display"],
    remains: /\$(?!\d+[ .,])[^$\n]{1,500}\$(?!\d)/g,
    signs: "$",
    advice: "Leave no space inside its $ signs and no letter against them, or write it as \\(…\\).",
  },
  {
    name: "emphasis",
    makes: ["strong", "del"],
    remains: /(?<=[^\s*~])(?:\*\*|~~)|(?:\*\*|~~)(?=[^\s*~])/g,
    signs: "*~",
    advice: "Close it, with no space inside the marks, or write it as <strong>…</strong> or <del>…</del>.",
  },
  {
    name: "a link or image",
    makes: ["link", "image"],
    remains: /\]\(/g,
    signs: "[]",
    advice: "Close its brackets, and put an address that has spaces in <…>. A link cannot hold another.",
    strayIn: /(?<!\\)\]\(/,
  },
];

/** How many there are of each form, and the text outside code and formulas. */
function survey(root: Block): { counts: Map<string, number>; text: string } {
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

const escapes = (text: string, sign: string) => text.split(`\\${sign}`).length;

/** Refuses a change after which there is less of some markup and more of its signs in the text. */
export function assertSyntaxHolds(old: Block, wanted: Block, view: string, markdown: string): void {
  const after = survey(wanted);
  if (after.text === "") return;
  const before = survey(old);
  for (const { name, makes, remains, signs, advice, strayIn } of SYNTAXES) {
    const total = ({ counts }: typeof before) => makes.reduce((sum, form) => sum + (counts.get(form) ?? 0), 0);
    const lost = total(after) < total(before) || strayIn?.test(view);
    if (!lost || (after.text.match(remains)?.length ?? 0) <= (before.text.match(remains)?.length ?? 0)) continue;
    if ([...signs].some((sign) => markdown.includes(`\\${sign}`) && escapes(markdown, sign) > escapes(view, sign))) {
      continue;
    }
    const known = new Set(before.text.split("\n"));
    const line = after.text.split("\n").find((line) => !known.has(line) && line.match(remains)) ?? "";
    const start = Math.max(0, line.search(remains) - 20);
    throw new UserError(
      `This would leave ${name} as plain text: ${quote(line.slice(start).toWellFormed())}. ${advice} ` +
        `If text is meant, write \\${signs[0]}.`,
    );
  }
}

const FENCE = /^[ >]*(?:(?:[-+*]|\d+[.)]) +)?(?:```+[^`\n]*|~~~+[^~\n]*)$/gm;

/**
 * The replacement, with its code fences on lines of their own. A fence without its partner would turn the rest of the note
 * into code, and its code into text.
 */
export function withSoundFences(name: string, find: string, replace: string): string {
  const [found, brought] = [find.match(FENCE) ?? [], replace.match(FENCE) ?? []];
  if ((found.length + brought.length) % 2 === 1) {
    throw new UserError(`${name} is replaced by text that leaves a code fence open. Give both fences in one edit.`);
  }
  if (found.length > 0 || brought.length === 0) return replace;
  return (/^(?:```|~~~)/.test(replace) ? "\n" : "") + replace + (replace.endsWith(brought.at(-1)!) ? "\n" : "");
}
