// What the writer and the reader of the Markdown view must agree on.

export const ADMONITIONS = ["note", "tip", "important", "caution", "warning"];

/** The editor's yellow. */
export const HIGHLIGHT_STYLE = "background-color:hsl(60,75%,60%);";

/** Trilium's own to-do states, by the symbol in their checkbox. A state that a person defined is written `[=name]`. */
export const TASK_STATES = new Map([["/", "doing"], ["?", "maybe"], ["-", "cancelled"]]);

/** The source of a pattern for what may stand between the brackets of a checkbox. */
export const TASK_MARK = String.raw`(?:[ xX/?-]|=[\w-]+)`;

/** A link to a note or an attachment. The editor shows it with the target's title unless it is marked `{plain}`. */
export const isNoteHref = (href: string): boolean => href.startsWith("#root/");

/** Addresses that Markdown link syntax never turns into a link. */
export const isScriptHref = (href: string): boolean => /^\s*(?:javascript|vbscript):/i.test(href);

export const isWordCharacter = (char = ""): boolean => /[a-z\d]/i.test(char);

/** A web address in running text. It ends at Markdown's own signs, and at the punctuation of Chinese and Japanese. */
export const BARE_ADDRESS =
  /https?:\/\/(?:[^\s<>"`*[\]\\|\u2018-\u201f\u3000-\u303f\uff01-\uff20]|\\[_*~&$=]|\*(?=\/)){1,4000}/iuy;

/** As in `[2020] Album`. With its closing bracket escaped, or an address after it, it is Markdown. */
const BRACKETED = String.raw`\[[\p{L}\p{N} .\-]{1,40}\](?![(\[])|\([\p{L}\p{N} .\-]{1,40}\)`;
const NAME = String.raw`(?:(?<=\\)(?:${BRACKETED})|[\p{L}\p{N}_.$~@#%+!\{\}\-]){1,100}`;
const PATH_START = String
  .raw`[A-Za-z]:|\\\\[\p{L}\p{N}][\w.$\-]{0,60}|%\w{1,40}%|\.{1,2}|[\p{L}\p{N}]\w{0,60}(?=\\[\p{L}\p{N}])`;

/** A path with single backslashes. The name of a folder may have a few spaces. */
export const WINDOWS_PATH = new RegExp(
  String.raw`(?<![\p{L}\p{N}_.\\])(?:${PATH_START})\\(?=[\p{L}\p{N}_.$\{]|[#!@][\p{L}\p{N}]|\*\.|${BRACKETED})` +
    String
      .raw`(?:${NAME}(?: \(?[\p{L}\p{N}]{1,30}\)?){0,3}\\(?=[\p{L}\p{N}_.$~@#%+!\{\-\s"',]|\*(?!\*)|${BRACKETED}|$)){0,50}` +
    String.raw`(?:(?<=\\)\*(?:\.\*)?(?!\*))?(?:${NAME})?`,
  "gu",
);

/** Words without any sign of maths, or a shell variable and a word. */
const PROSE = /^(?=[^\\^_={}+<>]*$).*\p{L}{2}[,.;:]? +(?:\S+ +)?\p{L}{3}|^[A-Z][A-Z_]{2,}[,.;:]? +\p{L}{2}/u;

/** An amount, and later the letters before a currency's sign, as in "$10, or 14 in C$" and "$10 (US$)". */
const AMOUNT_AND_CURRENCY =
  /^\d[\d.,]*[kmbKMB]?[;:!?)]? (?:\(?(?:US|AU|CA|HK|MX|NT|NZ|SG)|(?=.*\p{L}{2} )[^\\^_={}+<>]*[ (][A-Z]{1,3})$/u;

/** Whether `$tex$` is a formula. "$5 or 6$" and "$ 5" are prices. */
export const isInlineFormula = (tex: string): boolean =>
  /^[^\s$](?:[^$\n]*[^\s$\\])?$/.test(tex) && tex !== "\\" && !PROSE.test(tex) && !AMOUNT_AND_CURRENCY.test(tex) &&
  !/^\d[\d.,]*[kmb]?[,;]? +\p{L}{2}[^=^_\\+]*\d$/iu.test(tex);

export const isDisplayFormula = (tex: string): boolean => tex.trim() !== "" && !/\$\$|^\$|[$\\]$/.test(tex);

const AUTO = "text-x-trilium-auto";

/** The editor names a language by its mime type, which for most is `text/x-NAME`. The first name of each is shown. */
const LANGUAGES: [mime: string, ...names: string[]][] = [
  [AUTO, "", "auto"],
  ["text-plain", "text", "plain", "plaintext", "txt"],
  ["mermaid", "mermaid"],
  ["text-javascript", "javascript", "js", "mjs"],
  // Its name in older notes, which the current editor no longer knows.
  ["application-javascript-env-frontend", "javascript"],
  ["application-javascript-env-backend", "javascript-backend"],
  ["application-typescript", "typescript", "ts"],
  ["text-typescript-jsx", "tsx"],
  ["text-jsx", "jsx"],
  ["application-json", "json", "jsonc"],
  ["application-ld-json", "jsonld"],
  ["application-x-powershell", "powershell", "ps1"],
  ["application-dart", "dart"],
  ["message-http", "http"],
  ["text-css", "css"],
  ["text-html", "html"],
  ["text-xml", "xml"],
  ["text-x-sh", "sh", "bash", "shell", "zsh", "console"],
  ["text-x-csrc", "c"],
  ["text-x-c--src", "cpp", "c++"],
  ["text-x-csharp", "csharp", "cs", "c#"],
  ["text-x-rustsrc", "rust", "rs"],
  ["text-x-rsrc", "r"],
  ["text-x-stex", "latex", "tex"],
  ["text-x-nginx-conf", "nginx"],
  ["text-x-properties", "ini", "properties"],
  ["text-x-python", "python", "py"],
  ["text-x-ruby", "ruby", "rb"],
  ["text-x-go", "go", "golang"],
  ["text-x-yaml", "yaml", "yml"],
  ["text-x-markdown", "markdown", "md"],
  ["text-x-dockerfile", "dockerfile", "docker"],
];

export function languageName(mime = AUTO): string {
  return LANGUAGES.find(([known]) => known === mime)?.[1] ?? mime.replace(/^text-x-/, "");
}

export function languageMime(name: string): string {
  const plain = name.toLowerCase();
  const known = LANGUAGES.find(([, ...names]) => names.includes(plain));
  const safe = plain.replace(/[^\w-]/g, "-");
  return known?.[0] ?? (/^(?:text|application|message)-/.test(safe) ? safe : `text-x-${safe}`);
}

const names = (list: string): ReadonlySet<string> => new Set(list.split(/\s+/));

export const VOID_TAGS = names("area base br col embed hr img input link meta param source track wbr");

export const BLOCK_TAGS = names(
  `address article aside blockquote body caption center col colgroup dd details dialog dir div dl dt fieldset figcaption
  figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html legend li main menu nav ol p pre search section summary
  table tbody td tfoot th thead tr ul`,
);

/** Elements whose content a browser does not parse as HTML. */
export const RAW_TEXT_TAGS = names("iframe noembed noframes script style textarea title xmp");

/** Elements whose content is not prose: never searched, and shown in the view as it is stored. */
export const VERBATIM_TAGS: ReadonlySet<string> = new Set([...RAW_TEXT_TAGS, "svg", "math", "template"]);

export const TABLE_TAGS = names("caption col colgroup table tbody td tfoot th thead tr");

/** Elements that HTML lets a writer leave unclosed. */
export const OPTIONAL_END_TAGS = names("colgroup dd dt li p tbody td tfoot th thead tr");

export const isHeadingTag = (tag: string): boolean => /^h[1-6]$/.test(tag);

export const INLINE_TAGS = names(
  `a abbr audio b bdi bdo big button canvas cite code data del dfn em font i ins kbd label mark meter object option output
  picture progress q rp rt ruby s samp select small span strike strong sub sup time tt u var video`,
);
