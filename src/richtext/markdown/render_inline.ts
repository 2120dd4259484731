import type { Token } from "markdown-it";
import { escapeAttribute, escapeHtml } from "../../lib/text.ts";
import { HIGHLIGHT_STYLE, isNoteHref } from "../syntax.ts";
import * as editor from "./editor_markup.ts";

const valueOf = (token: Token, name: string) => String(token.attrGet(name) ?? "");

/** Takes a `{…}` suffix off the text that follows a link or an image. */
function takeSuffix(next: Token | undefined, pattern: RegExp): string | undefined {
  const found = next?.type === "text" && pattern.exec(next.content);
  if (!found) return;
  next.content = next.content.slice(found[0].length);
  return found[1];
}

export function textOf(tokens: Token[]): string {
  return tokens.map((token) => {
    if (token.children) return textOf(token.children);
    return token.type.endsWith("break") ? " " : token.type === "html_inline" ? "" : token.content;
  }).join("");
}

/** `lineBreak` is what a line break in the Markdown becomes. */
export function renderInline(tokens: Token[], footnotes: Map<string, editor.Footnote>, lineBreak: string): string {
  let html = "";
  for (let index = 0; index < tokens.length; index++) {
    const token = tokens[index]!;
    const { type, content } = token;
    if (type === "text" || type === "text_special") html += escapeHtml(content).replaceAll("\u00a0", "&nbsp;");
    else if (type === "code_inline") html += `<code>${escapeHtml(content)}</code>`;
    else if (type === "mark_open") html += `<span style="${HIGHLIGHT_STYLE}">`;
    else if (type === "mark_close") html += "</span>";
    else if (type === "html_inline") html += content;
    else if (type === "math") html += editor.formula(content, token.markup === "$$");
    else if (type === "footnote_mark") html += editor.footnoteMark(footnotes.get(token.info)!);
    else if (type.endsWith("break")) {
      html += lineBreak === "<br>" && tokens[index - 1]?.content === "<br>" ? "" : lineBreak;
    } else if (type === "image") {
      const size = takeSuffix(tokens[index + 1], /^\{(\d+x\d+)\}/);
      html += editor.image(valueOf(token, "src"), textOf(token.children ?? []), valueOf(token, "title"), size);
    } else if (type === "link_open") {
      const href = valueOf(token, "href");
      let close = index;
      while (tokens[close]!.type !== "link_close") close++;
      // A card cannot stand within a line, so there it becomes a mention.
      if (takeSuffix(tokens[close + 1], /^\{(mention|card)\}/)) {
        html += editor.preview("mention", href, textOf(tokens.slice(index, close)));
        index = close;
        continue;
      }
      const reference = isNoteHref(href) && !takeSuffix(tokens[close + 1], /^\{(plain)\}/);
      html += `<a${reference ? ' class="reference-link"' : ""} href="${escapeAttribute(href)}"` +
        `${editor.optionalAttribute("title", valueOf(token, "title"))}>`;
    } else html += `<${token.nesting < 0 ? "/" : ""}${token.tag === "s" ? "del" : token.tag}>`;
  }
  return html;
}

/** The HTML of a paragraph that is only `[title](url){card}`. */
export function renderCard(tokens: Token[]): string | undefined {
  const close = tokens.findIndex(({ type }) => type === "link_close");
  if (tokens[0]?.type !== "link_open" || close !== tokens.length - 2 || tokens.at(-1)!.content !== "{card}") return;
  return editor.preview("card", valueOf(tokens[0], "href"), textOf(tokens.slice(0, close)));
}

/** An image with nothing but its size after it. Call this on rendered tokens, which have lost that suffix. */
export function isOnlyImage(tokens: Token[]): boolean {
  const shown = tokens.filter(({ type, content }) => type !== "text" || content !== "");
  return shown.length === 1 && shown[0]!.type === "image";
}
