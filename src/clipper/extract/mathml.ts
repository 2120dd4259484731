import { attribute, type DomElement, tagOf } from "./dom.ts";

const ESCAPES: Record<string, string> = { "\\": "\\backslash ", "^": "\\wedge ", "~": "\\sim " };
const ACCENTS = new Map(Object.entries({
  "^": "hat",
  "ˆ": "hat",
  "¯": "overline",
  "‾": "overline",
  "―": "overline",
  "→": "vec",
  "\u20d7": "vec",
  "~": "tilde",
  "˜": "tilde",
  "˙": "dot",
  "¨": "ddot",
  "⏞": "overbrace",
}));
/** Operators that TeX already writes limits under and over. */
const TAKES_LIMITS = /^([∑∏∐∫∬∭∮⋀⋁⋂⋃]|lim|max|min|sup|inf)$/;

function symbols(text: string): string {
  // U+2061 to U+2064 are invisible operators, such as "times", which KaTeX does not know.
  return text.replace(/[\u2061-\u2064]/g, "").replace(/[\\^~{}#$%&_]/g, (char) => ESCAPES[char] ?? `\\${char}`);
}

/**
 * TeX for presentation MathML. Symbols stay Unicode, which the editor's KaTeX reads. The mathml-to-latex package is no
 * substitute: it writes commands that KaTeX lacks, such as `\hdots`.
 */
export function texOf(element: DomElement): string {
  const tag = tagOf(element);
  const { children } = element;
  if (tag.startsWith("annotation")) return "";
  if (children.length === 0) {
    const text = element.textContent.replace(/\s+/g, " ");
    if (tag === "mtext" || tag === "ms") {
      return `\\text{${text.replace(/[{}#$%&_]/g, "\\$&").replace(/[\\](?![{}#$%&_])|[\^~]/g, " ")}}`;
    }
    if (tag === "mspace") return "\\;";
    return /^[a-z]{2,}$/i.test(text.trim()) ? `\\operatorname{${text.trim()}}` : symbols(text.trim());
  }

  const parts = children.map(texOf);
  const [first = "", second = "", third = ""] = parts;
  const base = /^.$/u.test(first) || first.startsWith("\\operatorname") ? first : `{${first}}`;
  const takesLimits = (): boolean => TAKES_LIMITS.test(children[0]!.textContent.trim());
  switch (tag) {
    case "msup":
      return `${base}^{${second}}`;
    case "msub":
      return `${base}_{${second}}`;
    case "msubsup":
      return `${base}_{${second}}^{${third}}`;
    case "munder":
      return takesLimits() ? `${base}_{${second}}` : `\\underset{${second}}{${first}}`;
    case "munderover":
      return takesLimits() ? `${base}_{${second}}^{${third}}` : `\\overset{${third}}{\\underset{${second}}{${first}}}`;
    case "mover": {
      const accent = ACCENTS.get(children[1]?.textContent.trim() ?? "");
      return accent ? `\\${accent}{${first}}` : `\\overset{${second}}{${first}}`;
    }
    case "mfrac":
      return parseFloat(attribute(element, "linethickness")) === 0
        ? `{${first} \\atop ${second}}`
        : `\\frac{${first}}{${second}}`;
    case "msqrt":
      return `\\sqrt{${parts.join(" ")}}`;
    case "mroot":
      return `\\sqrt[${second}]{${first}}`;
    case "mfenced":
      return symbols(element.getAttribute("open") ?? "(") + parts.join(", ") +
        symbols(element.getAttribute("close") ?? ")");
    case "mtable":
      return `\\begin{matrix} ${parts.join(" \\\\ ")} \\end{matrix}`;
    case "mtr":
    case "mlabeledtr":
      return parts.join(" & ");
    case "mphantom":
      return `\\phantom{${parts.join(" ")}}`;
    default:
      return parts.filter(Boolean).join(" ");
  }
}
