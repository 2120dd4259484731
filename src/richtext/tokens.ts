// Finds the tags and comments of an HTML text where a browser's tokenizer finds them. parse5 marks its tokenizer as
// internal, and its parsers drop or move tags. The tests compare this scanner with parse5.
import { decodeHTMLAttribute } from "entities";
import type { Range } from "./splice.ts";

export interface HtmlAttribute {
  /** In lower case. */
  name: string;
  /** With its entities decoded. */
  value: string;
  start: number;
}

export interface TagToken extends Range {
  type: "start" | "end";
  name: string;
  attributes: HtmlAttribute[];
  selfClosing: boolean;
}

export type Token = TagToken | Range & { type: "comment" | "doctype" };

// Browsers also take `<?…>`, `<!…>` and `</…>` without a name for comments.
const MARKUP = /<(\/?)([a-z][^\t\n\f\r />]*)|<!--(?:-?>|[^]*?(?:--!?>|$))|<(?:[!?]|\/[^>])[^>]*>?/gi;
const BEFORE_ATTRIBUTE = /[\t\n\f\r /]*/y;
const ATTRIBUTE = /(.[^\t\n\f\r />=]*)(?:[\t\n\f\r ]*=[\t\n\f\r ]*(?:"([^"]*)"?|'([^']*)'?|([^\t\n\f\r >]*)))?/sy;

function matchFrom(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

const normalize = (text: string) => text.replace(/\r\n?/g, "\n").replaceAll("\0", "\uFFFD");
const normalizeName = (name: string) => normalize(name).replace(/[A-Z]+/g, (letters) => letters.toLowerCase());

/** Reads on from the name of a tag. Returns undefined if the text ends inside the tag. */
function readTag(html: string, { 0: opening, 1: slash, 2: name, index: start }: RegExpExecArray): TagToken | undefined {
  const attributes = new Map<string, HtmlAttribute>();
  let offset = start + opening.length;
  while (true) {
    const separator = matchFrom(BEFORE_ATTRIBUTE, html, offset)![0];
    offset += separator.length;
    if (offset === html.length) return undefined;
    if (html[offset] === ">") {
      const [type, selfClosing] = [slash ? "end" : "start", separator.endsWith("/")] as const;
      return {
        type,
        name: normalizeName(name!),
        attributes: [...attributes.values()],
        selfClosing,
        start,
        end: offset + 1,
      };
    }
    const [source, typedName, doubleQuoted, singleQuoted, unquoted] = matchFrom(ATTRIBUTE, html, offset)!;
    const value = decodeHTMLAttribute(normalize(doubleQuoted ?? singleQuoted ?? unquoted ?? ""));
    const attribute = { name: normalizeName(typedName!), value, start: offset };
    if (!attributes.has(attribute.name)) attributes.set(attribute.name, attribute);
    offset += source.length;
  }
}

/** Where the end tag of a raw text element starts, or else the end of the text. */
function rawTextEnd(html: string, { name, end }: TagToken): number {
  const marks = new RegExp(String.raw`<!(?=--)|-->|<(/?)${name}[\t\n\f\r />]`, "gi");
  marks.lastIndex = end;
  // Inside `<!--` in a script, a further `<script>` uses up the next `</script>`.
  let state: "plain" | "comment" | "nested" = "plain";
  for (const { 0: mark, 1: slash, index } of html.matchAll(marks)) {
    if (slash && state !== "nested") return index;
    if (name !== "script") continue;
    if (mark === "-->") state = "plain";
    else if (slash || (mark === "<!" && state === "plain")) state = "comment";
    else if (mark !== "<!" && state === "comment") state = "nested";
  }
  return html.length;
}

/** What lies between the tokens is text, and so is the content of the elements in `rawTextTags`. */
export function* tokenize(html: string, rawTextTags: ReadonlySet<string>): Generator<Token> {
  for (let offset = 0, match; (match = matchFrom(MARKUP, html, offset));) {
    if (match[2]) {
      const tag = readTag(html, match);
      if (!tag) return;
      yield tag;
      offset = tag.type === "start" && rawTextTags.has(tag.name) ? rawTextEnd(html, tag) : tag.end;
    } else {
      offset = match.index + match[0].length;
      yield { type: /^<!doctype/i.test(match[0]) ? "doctype" : "comment", start: match.index, end: offset };
    }
  }
}
