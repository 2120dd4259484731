import { closingIndent, fenceOn, frontmatterOf, linesOf, rangeAt, regionsOf } from "../syntax/regions.ts";

/** Text that SilverBullet's client runs, or might. */
export interface Script {
  /** Describes the script in an error message. */
  what: string;
  start: number;
  end: number;
  /** The source plus its context. Moving a script to where it would run, say out of a comment, changes this. */
  identity: string;
}

interface Rule {
  what: string;
  opening: RegExp;
  /** Where the candidate ends, or undefined if it cannot be a script. `opening` matched from `start` to `opened`. */
  end(page: Page, start: number, opened: number): number | undefined;
  /** If given, a candidate is a script only when it matches. */
  test?: RegExp;
}

interface Page {
  text: string;
  /** Maps the offset of the `{` of each `${` to the offset after its `}`. */
  braces(): Map<number, number>;
}

/** The offset after the next match of `mark`, or the end of the text. */
const endOfNext = (text: string, mark: RegExp, from: number): number => {
  mark.lastIndex = from;
  return mark.test(text) ? mark.lastIndex : text.length;
};

/** Where a fenced block ends. In doubt the block runs on: only a line that closes it for every parser counts. */
function fenceEnd({ text }: Page, start: number): number {
  const lines = linesOf(text, text.lastIndexOf("\n", start) + 1);
  const opener = lines.next().value!.line;
  const fence = fenceOn(opener);
  for (const { line, at } of fence ? lines : []) {
    const indent = closingIndent(line, fence!);
    if (indent !== undefined && fence!.indent.startsWith(indent)) return at + line.trimEnd().length;
  }
  // Backticks in the middle of a line open no block, unless a lone carriage return comes before them.
  return fence || /\r(?!$)/.test(opener) ? text.length : endOfNext(text, /\n/g, start);
}

const POSITION = String.raw`@l?[\d%][\da-f%]{0,40}`;

const RULES: Rule[] = [
  {
    what: "a script or style block",
    opening: /(?:```|~~~)[^\S\n]*(?:space-(?:lua|style|script|config)|page-lua)(?!\S)/gi,
    end: fenceEnd,
  },
  { what: "a ${...} expression", opening: /\$\{/g, end: (page, start) => page.braces().get(start + 1) },
  { what: "a baked Lua section", opening: /<!--\s*#lua/g, end: ({ text }, start) => endOfNext(text, /-->/g, start) },
  // The client renders HTML as it stands.
  {
    what: "active HTML",
    opening: /<(?:script|style)(?=[\s/>])/gi,
    end: ({ text }, start) => endOfNext(text, /<\/(?:script|style)>/gi, start),
  },
  {
    what: "active HTML",
    opening: /<[a-z]/gi,
    end: ({ text }, start) => endOfNext(text, />/g, start),
    test: new RegExp(
      String.raw`^(?=[^>]*>).*?(?:<(?:i?frame|object|embed|link|meta|base|form|animate|set)[\s/>]|[^a-z]on[a-z]+\s*=|` +
        String.raw`${[..."javascript:"].join(String.raw`\s*`)}|(?:href|src|action)\s*=[\w\s"']*&)`,
      "is",
    ),
  },
  {
    what: "a javascript: link",
    opening: /\][(:][\s<]*javascript:/gi,
    end: ({ text }, _start, opened) => endOfNext(text, /(?=\n)/g, opened),
  },
  // The client renders the text at that position as Markdown, even if it lies inside a code block.
  {
    what: "a transclusion by position",
    opening: new RegExp(
      String.raw`!\[\[(?:(?!\[\[|\]\]).)*?${POSITION}\s*[\]|]|\]\(\s*(?!\s)(?:(?!\]\(|://).)*?${POSITION}\s*[>)"']`,
      "gi",
    ),
    end: (_page, _start, opened) => opened,
  },
];

function matchBraces(text: string): Map<number, number> {
  const ends = new Map<number, number>();
  const open: number[] = [];
  for (const { 0: brace, index } of text.matchAll(/[{}]/g)) {
    if (brace === "{") open.push(index);
    else if (open.length > 0) {
      const start = open.pop()!;
      if (text[start - 1] === "$") ends.set(start, index + 1);
    }
  }
  return ends;
}

/** A quoted YAML value can spell any character as an escape, and templates evaluate such values. */
function unescapeYaml(yaml: string): string {
  return yaml.replace(
    /\\(?:x([\da-f]{2})|u(?:0000)??(00[\da-f]{2})|(\/)|\r?\n\s*)/gi,
    (_, byte?: string, unit?: string, slash: string = "") => {
      const hex = byte ?? unit;
      return hex ? String.fromCharCode(parseInt(hex, 16)) : slash;
    },
  );
}

/** Everything in a page that could run. What is plainly shown as code is left out, except in a template. */
export function scriptsOf(text: string): Script[] {
  const regions = regionsOf(text);
  const frontmatter = frontmatterOf(text);
  const values = unescapeYaml(frontmatter);
  const isTemplate = /meta\/template/i.test(values) || /#<?meta\/template/i.test(text);
  let braces: Map<number, number> | undefined;
  const page: Page = { text, braces: () => braces ??= matchBraces(text) };

  const scripts: Script[] = [];
  for (const { what, opening, end: endOf, test } of RULES) {
    let covered = 0;
    for (const { 0: opener, index: start } of text.matchAll(opening)) {
      const region = rangeAt(regions, start);
      if (start < covered || (region?.inert && !isTemplate && start + opener.length <= region.end)) continue;
      const end = endOf(page, start, start + opener.length);
      if (end === undefined) continue;
      covered = end;
      const source = text.slice(start, end);
      if (test && !test.test(source)) continue;
      const before = text.slice(Math.max(0, start - 4), start);
      const isEscapedOrIndented = /\\$|(?: {4}|\t)$/.test(before);
      const context = [region?.kind, isEscapedOrIndented, isTemplate].join();
      scripts.push({ what, start, end, identity: `${context} ${source.replaceAll("\r\n", "\n")}` });
    }
  }
  if (values !== frontmatter && values.includes("${")) {
    const identity = values.slice(values.indexOf("${"), values.lastIndexOf("}"));
    scripts.push({ what: "a ${...} expression", start: 0, end: frontmatter.length, identity });
  }
  return scripts;
}

/** The first script in `after` that is new, or that occurs more often than in `before`. */
export function addedScript(before: string, after: string): Script | undefined {
  const scripts = scriptsOf(after);
  if (scripts.length === 0) return undefined;
  const known = Map.groupBy(scriptsOf(before), (script) => script.identity);
  return scripts.find((script) => known.get(script.identity)?.pop() === undefined);
}
