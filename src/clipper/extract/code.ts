import { attribute, type DomDocument, type DomElement, type DomNode, isElement, tagOf } from "./dom.ts";

/** The editor names a language by its media type. Each is followed by the names that highlighters use for it. */
const LANGUAGES = new Map([
  "text-javascript js javascript jsx mjs",
  "application-json json jsonc",
  "application-typescript ts typescript tsx",
  "text-css css",
  "text-html html",
  "text-plain text txt plain plaintext",
  "text-x-c--src cpp c++",
  "text-x-csharp cs csharp",
  "text-x-csrc c",
  "text-x-diff diff",
  "text-x-dockerfile docker dockerfile",
  "text-x-go go golang",
  "text-x-java java",
  "text-x-kotlin kotlin kt",
  "text-x-lua lua",
  "text-x-markdown markdown md",
  "text-x-php php",
  "text-x-python py python python3",
  "text-x-ruby rb ruby",
  "text-x-rustsrc rs rust",
  "text-x-sh bash sh shell zsh",
  "text-x-sql sql",
  "text-x-swift swift",
  "text-x-toml toml",
  "text-x-yaml yaml yml",
  "text-xml xml",
].flatMap((row) => {
  const [language, ...names] = row.split(" ");
  return names.map((name) => [name, language!] as const);
}));

const LINE_NUMBERS = ".lineno, .linenos, .line-numbers-rows, .ln, .lnt";
const LANGUAGE_CLASS = /(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush:\s*|sourceCode )([\w+]+)/g;

/**
 * Reduces each code block to its text and language. Readability would take a highlighter's `comment` spans for a
 * comment section, and remove them.
 */
export function flattenCode(document: DomDocument): void {
  // Pygments, Rouge and Chroma can put the line numbers in a table cell beside the code.
  for (const table of document.querySelectorAll("table.highlighttable, table.rouge-table, table.lntable")) {
    const blocks = table.querySelectorAll("pre");
    if (blocks.length === 2) table.replaceWith(blocks[1]!);
  }
  // A block inside another would keep a copy of its text for each level.
  for (const pre of document.querySelectorAll("pre").filter((pre) => !pre.parentElement?.closest("pre"))) {
    const parent = pre.parentElement;
    const named = [pre.querySelector("code"), pre, parent, parent?.parentElement ?? null].flatMap((element) => [
      attribute(element, "data-lang") || attribute(element, "data-language"),
      ...[...attribute(element, "class").matchAll(LANGUAGE_CLASS)].map((match) => match[1]!),
    ]).find((name) => LANGUAGES.has(name.toLowerCase()));
    for (const extra of pre.querySelectorAll(`${LINE_NUMBERS}, button, script, style`)) extra.remove();
    pre.textContent = codeText(pre);
    pre.setAttribute("data-language", named?.toLowerCase() ?? "");
    // Names such as `language-shell-extra` or `has-header` also count against an element.
    pre.removeAttribute("class");
  }
}

function codeText(node: DomNode): string {
  if (!isElement(node)) return node.textContent;
  if (tagOf(node) === "br") return "\n";
  const text = node.childNodes.map(codeText).join("");
  return /^(div|p|li|tr)$/.test(tagOf(node)) && !text.endsWith("\n") ? `${text}\n` : text;
}

/** The editor's name for the language of a block that `flattenCode` has seen. */
export function languageOf(pre: DomElement): string {
  return LANGUAGES.get(attribute(pre, "data-language")) ?? "text-x-trilium-auto";
}
