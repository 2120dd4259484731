import { type Token, Tokenizer, TokenizerMode } from "parse5";

export interface Tag {
  name: string;
  /** Lower-case names to values with their entities decoded. */
  attributes: Map<string, string>;
  start: number;
  /** For an element whose content is not parsed as HTML, such as a script, the end of that content. */
  end: number;
  insideLink: boolean;
  /** Where each attribute begins. */
  attributeStarts: number[];
}

/** Browsers do not look for tags inside these. */
export const RAW_TEXT: ReadonlySet<string> = new Set(
  "script style xmp iframe noembed noframes noscript textarea title plaintext".split(" "),
);

/**
 * The tags of `html` that have attributes or raw text, as a browser reads them. An end tag's name begins with `/`. No tree
 * is built, so the time is linear at any depth.
 */
export function tagsOf(html: string): Tag[] {
  const tags: Tag[] = [];
  let insideLink = false;
  let raw: Tag | undefined;
  const ignore = (): void => {};
  const add = (name: string, { attrs, location }: Token.TagToken): Tag => {
    tags.push({
      name,
      attributes: new Map(attrs.map((attribute) => [attribute.name, attribute.value])),
      start: location!.startOffset,
      end: location!.endOffset,
      insideLink,
      attributeStarts: Object.values(location!.attrs ?? {}).map(({ startOffset }) => startOffset),
    });
    return tags.at(-1)!;
  };
  const tokenizer: Tokenizer = new Tokenizer({ sourceCodeLocationInfo: true }, {
    onStartTag(token: Token.TagToken): void {
      const name = token.tagName;
      insideLink ||= name === "a";
      if (RAW_TEXT.has(name)) {
        raw = add(name, token);
        raw.end = html.length;
        tokenizer.state = name === "script" ? TokenizerMode.SCRIPT_DATA : TokenizerMode.RAWTEXT;
      } else if (token.attrs.length > 0) add(name, token);
    },
    onEndTag(token: Token.TagToken): void {
      if (token.tagName === "a") insideLink = false;
      if (raw) raw.end = token.location!.endOffset;
      else if (token.attrs.length > 0) add(`/${token.tagName}`, token);
      raw = undefined;
    },
    onComment: ignore,
    onDoctype: ignore,
    onEof: ignore,
    onCharacter: ignore,
    onNullCharacter: ignore,
    onWhitespaceCharacter: ignore,
  });
  tokenizer.write(html, true);
  return tags;
}
