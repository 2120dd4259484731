import { type Token, Tokenizer, TokenizerMode } from "parse5";

export interface Tag {
  name: string;
  /** Lower-case names to values with their entities decoded. */
  attributes: Map<string, string>;
  start: number;
  /** For an element whose content is not parsed as HTML, such as a script, the end of that content. */
  end: number;
  insideLink: boolean;
}

/** Browsers do not look for tags inside these. */
export const RAW_TEXT: ReadonlySet<string> = new Set(
  "script style xmp iframe noembed noframes noscript textarea title plaintext".split(" "),
);

/** The start tags of `html` as a browser reads them. No tree is built, so the time is linear at any depth. */
export function tagsOf(html: string): Tag[] {
  const tags: Tag[] = [];
  let insideLink = false;
  let raw: Tag | undefined;
  const ignore = (): void => {};
  const tokenizer: Tokenizer = new Tokenizer({ sourceCodeLocationInfo: true }, {
    onStartTag({ tagName: name, attrs, location }: Token.TagToken): void {
      insideLink ||= name === "a";
      if (attrs.length === 0 && !RAW_TEXT.has(name)) return;
      const attributes = new Map(attrs.map((attribute) => [attribute.name, attribute.value]));
      const tag = { name, attributes, start: location!.startOffset, end: location!.endOffset, insideLink };
      tags.push(tag);
      if (!RAW_TEXT.has(name)) return;
      tag.end = html.length;
      raw = tag;
      tokenizer.state = name === "script" ? TokenizerMode.SCRIPT_DATA : TokenizerMode.RAWTEXT;
    },
    onEndTag({ tagName, location }: Token.TagToken): void {
      if (tagName === "a") insideLink = false;
      if (raw) raw.end = location!.endOffset;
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
