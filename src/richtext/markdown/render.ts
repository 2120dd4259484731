import type { Token } from "markdown-it";
import { quote, UserError } from "../../lib/errors.ts";
import { ADMONITIONS, TASK_MARK } from "../syntax.ts";
import * as editor from "./editor_markup.ts";
import { numberFootnotes } from "./footnotes.ts";
import { renderHtmlBlock } from "./html_rules.ts";
import { type Env, newEnv, parseBlocks, parseInline } from "./parser.ts";
import { prepareMarkdown } from "./prepare.ts";
import { isOnlyImage, renderCard, renderInline } from "./render_inline.ts";

/** A block token with the blocks inside it. A paragraph, heading or cell has its Markdown in `text`. */
export interface MarkdownNode {
  type: string;
  token: Token;
  text: string;
  children: MarkdownNode[];
  /** Of a table: the Markdown of the `<caption>` above it, and the `<tr>` rows below it. */
  caption?: string;
  htmlRows?: MarkdownNode[];
}

/** What the note that is being changed already holds. */
export interface Context {
  footnotes: Map<string, editor.Footnote>;
  /** The editor has no first-level heading, so `#` gives a second-level one unless the note came with some. */
  hasH1: boolean;
  formulas?: Env["formulas"];
  unlinkedAddresses?: Env["unlinkedAddresses"];
}

const TASK = new RegExp(String.raw`^\[(${TASK_MARK}?)\](?:[ \n]+|$)`);

/** Obsidian's kinds of box, by the admonition that is most like them. Any other kind is a note. */
const CALLOUTS: [admonition: string, kinds: RegExp][] = [
  ["tip", /^(?:hint|success|check|done)$/],
  ["warning", /^(?:attention|question|help|faq)$/],
  ["caution", /^(?:danger|error|failure|fail|missing|bug)$/],
];

/** Adds a node to its siblings. A `<caption>` before a pipe table, and `<tr>` rows after it, become part of that table. */
function addNode(siblings: MarkdownNode[], node: MarkdownNode): void {
  const previous = siblings.at(-1);
  if (previous?.type === "table" && node.type === "html_block" && /^<tr[\s>][^]*<\/tr>$/i.test(node.text)) {
    (previous.htmlRows ??= []).push(node);
    previous.token.map![1] = node.token.map![1];
    return;
  }
  if (node.type === "table" && previous?.type === "html_block") {
    node.caption = /^<caption>(.*)<\/caption>$/.exec(previous.text)?.[1];
    if (node.caption !== undefined) node.token.map![0] = siblings.pop()!.token.map![0];
  }
  siblings.push(node);
}

export class MarkdownDocument {
  /** The text that the nodes' line numbers refer to. */
  readonly text: string;
  readonly nodes: MarkdownNode[] = [];
  readonly #env: Env;
  readonly #context: Context;
  readonly #footnotes: Map<string, editor.Footnote>;
  readonly #entries: MarkdownNode[] = [];
  #lines?: string[];

  /** `markdown` has LF line endings. */
  constructor(markdown: string, context: Context = { footnotes: new Map(), hasH1: false }) {
    const text = this.text = prepareMarkdown(markdown);
    const { formulas, unlinkedAddresses } = this.#context = context;
    this.#env = { ...newEnv(text, context.footnotes.keys()), formulas, unlinkedAddresses };
    const stack = [{ children: this.nodes, text: "" }];
    for (const token of parseBlocks(text, this.#env)) {
      if (token.nesting < 0) stack.pop();
      else if (token.type === "inline") stack.at(-1)!.text = token.content;
      else {
        const node = { type: token.type.replace("_open", ""), token, text: token.content, children: [] };
        addNode(stack.at(-1)!.children, node);
        if (token.nesting > 0) stack.push(node);
        if (node.type === "footnote") this.#entries.push(node);
      }
    }
    this.#footnotes = numberFootnotes(this.#entries.map(({ token }) => token.info), context.footnotes, text);
  }

  /**
   * If the text has several `#` and also `##`, lowers every heading by one level, since `#` would otherwise merge with
   * `##`. A single `#` is taken for a title.
   */
  keepHeadingRanks(): this {
    const headings = this.nodes.filter(({ type }) => type === "heading").map(({ token }) => token);
    if (headings.filter(({ tag }) => tag === "h1").length < 2 || !headings.some(({ tag }) => tag === "h2")) return this;
    for (const token of headings) token.tag = `h${Math.min(6, Number(token.tag[1]) + 1)}`;
    return this;
  }

  /** The HTML. All footnotes go in one list: where the note has its list, or else at the end. */
  render(nodes: MarkdownNode[] = this.nodes): string {
    const anchor = nodes.find(({ type, token }) => type === "footnote" && this.#context.footnotes.has(token.info));
    const split = anchor ? nodes.indexOf(anchor) : nodes.length;
    const footnoteOf = ({ token }: MarkdownNode) => this.#footnotes.get(token.info)!;
    const isNew = ({ token }: MarkdownNode) => Number(!this.#context.footnotes.has(token.info));
    const entries = this.#entries
      .toSorted((a, b) => isNew(a) - isNew(b) || isNew(a) * (footnoteOf(a).index - footnoteOf(b).index))
      .map((entry) => editor.footnoteEntry(footnoteOf(entry), this.#blocks(entry.children) || "<p>&nbsp;</p>"));
    const list = entries.length ? editor.footnoteList(entries.join("")) : "";
    return this.#blocks(nodes.slice(0, split)) + list + this.#blocks(nodes.slice(split));
  }

  #inline(text: string): string {
    return renderInline(parseInline(text, this.#env), this.#footnotes, "<br>");
  }

  #blocks(nodes: MarkdownNode[]): string {
    return nodes.map((node) => this.#block(node)).join("");
  }

  #block(node: MarkdownNode): string {
    const { type, token, text } = node;
    switch (type) {
      case "paragraph":
        return this.#paragraph(text);
      case "heading": {
        const tag = token.tag === "h1" && !this.#context.hasH1 ? "h2" : token.tag;
        return `<${tag}>${this.#inline(text)}</${tag}>`;
      }
      case "blockquote":
        return this.#quote(node);
      case "bullet_list":
      case "ordered_list":
        return this.#list(node);
      case "fence":
      case "code_block":
        return editor.codeBlock(token.info.trim().split(/\s/)[0]!, text.replace(/\n$/, ""));
      case "math_block":
        return `<p>${editor.formula(text, true)}</p>`;
      case "table":
        return this.#table(node);
      case "html_block":
        return renderHtmlBlock(
          text,
          this.#env.closedTags,
          (markdown) => renderInline(parseInline(markdown, this.#env, true), this.#footnotes, "\n"),
        );
      case "hr":
        return "<hr>";
      // A placeholder for an unchanged block; see edit/unchanged.ts.
      case "html":
        return text;
      default:
        return "";
    }
  }

  /** The HTML of a paragraph that is an include or a link preview's card. */
  #embed(text: string): string | undefined {
    const [, ofAttachment, id, size] = /^!\[\[(attachment:)?(\w+)\]\](?:\{([a-z]+)\})?$/.exec(text) ?? [];
    if (id) return (ofAttachment ? editor.includeAttachment : editor.include)(id, size);
    return text.endsWith("{card}") ? renderCard(parseInline(text, this.#env)) : undefined;
  }

  #paragraph(text: string): string {
    const embed = this.#embed(text);
    if (embed) return embed;
    const tokens = parseInline(text, this.#env);
    const html = renderInline(tokens, this.#footnotes, "<br>");
    // In a paragraph of its own, a comment would show as an empty line.
    if (tokens.length === 1 && html.startsWith("<!--")) return html;
    return isOnlyImage(tokens) ? `<figure class="image">${html}</figure>` : `<p>${html}</p>`;
  }

  #quote({ children }: MarkdownNode): string {
    const [first, ...rest] = children;
    const [marker, name] = first?.type === "paragraph" && /^\[!([\w-]+)\](?!\()(?:[+-](?=\s|$))?\s*/.exec(first.text) ||
      [];
    if (!name) return `<blockquote>${this.#blocks(children)}</blockquote>`;
    const kind = name.toLowerCase();
    const type = ADMONITIONS.includes(kind) ? kind : CALLOUTS.find(([, kinds]) => kinds.test(kind))?.[0] ?? "note";
    const text = first!.text.slice(marker!.length);
    return `<aside class="admonition ${type}">${text && this.#paragraph(text)}${this.#blocks(rest)}</aside>`;
  }

  /** The editor has no list that mixes to-dos with other items, so such a list becomes several. */
  #list({ token, children }: MarkdownNode): string {
    let html = "";
    let open = "";
    children.forEach(({ children: [first, ...rest] }, index) => {
      const line = first?.type === "paragraph" && !this.#embed(first.text) ? first.text : undefined;
      const task = line && TASK.exec(line);
      const kind = task ? "todo" : token.tag;
      if (kind !== open) {
        const start = Number(token.attrGet("start") ?? 1) + index;
        if (open) html += open === "ol" ? "</ol>" : "</ul>";
        html += task ? '<ul class="todo-list">' : kind === "ol" && start !== 1 ? `<ol start="${start}">` : `<${kind}>`;
        open = kind;
      }
      let lead: string;
      if (task) lead = editor.task(/^x$/i.test(task[1]!), this.#inline(line.slice(task[0].length)));
      else if (line !== undefined && rest.every(({ type }) => type.endsWith("_list"))) lead = this.#inline(line);
      else lead = first ? this.#block(first) : "&nbsp;";
      html += `<li${task ? editor.taskState(task[1]!) : ""}>${lead}${this.#blocks(rest)}</li>`;
    });
    return html + (open === "ol" ? "</ol>" : "</ul>");
  }

  #table({ children, caption, htmlRows = [] }: MarkdownNode): string {
    const [header, body = []] = children.map((group) => group.children);
    const rows = body.map((row) => this.#row(row)).join("") + this.#blocks(htmlRows);
    const headless = rows !== "" && header![0]!.children.every(({ text }) => text === "");
    const groups = (headless ? "" : `<thead>${this.#row(header![0]!)}</thead>`) + (rows && `<tbody>${rows}</tbody>`);
    const below = caption ? `<figcaption>${this.#inline(caption)}</figcaption>` : "";
    return `<figure class="table"><table>${groups}</table>${below}</figure>`;
  }

  #row({ token, children }: MarkdownNode): string {
    // Markdown drops the cells of a row that has more than the header.
    const line = (this.#lines ??= this.text.split("\n"))[token.map![0]]!;
    const cells = line.replace(/^[\s>]*(?:(?:[-+*]|\d+[.)]|\[\^\S+\]:) +[\s>]*)*\|/, "").split(/(?<!\\)\|/);
    if (children[0]!.type === "td" && cells.slice(children.length).some((cell) => cell.trim())) {
      throw new UserError(
        `The table row ${quote(line.trim())} has more cells than the ${children.length} of its header. ` +
          "Add the column to the header too, or write a | inside a cell as \\|.",
      );
    }
    const html = children.map(({ type, token, text }) => {
      const style = token.attrGet("style");
      return `<${type}${style ? ` style="${style};"` : ""}>${this.#inline(text) || "&nbsp;"}</${type}>`;
    });
    return `<tr>${html.join("")}</tr>`;
  }
}
