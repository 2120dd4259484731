// What the writer and the reader of the Markdown view must agree on.

export const ADMONITIONS = ["note", "tip", "important", "caution", "warning"];

/** A link to a note or an attachment. The editor shows it with the target's title unless it is marked `{plain}`. */
export const isNoteHref = (href: string): boolean => href.startsWith("#root/");

/** Addresses that Markdown link syntax never turns into a link. */
export const isScriptHref = (href: string): boolean => /^\s*(?:javascript|vbscript):/i.test(href);

export const isWordCharacter = (char = ""): boolean => /[a-z\d]/i.test(char);

/** Whether `$tex$` is a formula. "$5 or 6$" and "$ 5" are prices. */
export const isInlineFormula = (tex: string): boolean =>
  /^[^\s$](?:[^$\n]*[^\s$\\])?$/.test(tex) && tex !== "\\" &&
  !/^\d[\d.,]*[kmb]?[,;]? +\p{L}{2}[^=^_\\+]*\d$/iu.test(tex);

export const isDisplayFormula = (tex: string): boolean => tex.trim() !== "" && !/\$\$|^\$|[$\\]$/.test(tex);

const AUTO = "text-x-trilium-auto";

/** The editor names a language by its mime type, which for most is `text/x-NAME`. The first name of each is shown. */
const LANGUAGES: [mime: string, ...names: string[]][] = [
  [AUTO, "", "auto"],
  ["text-plain", "text", "plain", "plaintext", "txt"],
  ["mermaid", "mermaid"],
  ["application-javascript-env-frontend", "javascript", "js", "mjs"],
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
