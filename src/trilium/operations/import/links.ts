import { UserError } from "../../../lib/errors.ts";
import { escapeAttribute, escapeHtml } from "../../../lib/text.ts";
import { include } from "../../../richtext/markdown/editor_markup.ts";
import { markdownToHtml } from "../../../richtext/mod.ts";
import { type TagToken, tokenize } from "../../../richtext/tokens.ts";
import { RAW_TEXT } from "../../../richtext/guard/tags.ts";
import { type Entry, isMarkdown } from "./vault.ts";

// A file's Markdown as HTML, with its links pointing at the notes that the other files become.
//
// Wiki links pass through the converter as marks. Where a mark comes out, in prose or in code, tells what it was.

export interface Resolver {
  /** Undefined for a target that no file answers to. */
  find(target: string): Entry | undefined;
  /** The `src` of an entry that is a picture. */
  pictureAt(entry: Entry): string | undefined;
  /** Tells that a link points at this entry, so that it has to be a note. */
  linkTo(entry: Entry): string;
  unresolved(typed: string): void;
}

/** A backtick would end the code that the link stands in, unless it opens the link's heading or words. */
const WIKI_LINK = /(?<!\\)(!?)\[\[(?!\s)((?:[^[\]`\n]|(?<=[|#])`[^[\]`\n]{1,200}`){1,500})\]\](?!\()/g;
const TAG = /(?<=^|\s)#([\p{L}\p{N}\p{M}_/-]+)/gu;
/** An issue's number, or a colour. */
const NOT_A_TAG = /^[^\p{L}]*$|^(?=.*\d)(?:[\da-f]{3}|[\da-f]{6})$|^([a-f])\1{2,5}$/iu;

/** `Note#Heading|words`. In a table, the bar is escaped. */
export function parseWikiLink(inner: string): { path: string; anchor: string; words: string } {
  const [target = "", ...words] = inner.replaceAll("`", "").split(/\\?\|/).map((part) => part.trim());
  const [path = "", ...anchors] = target.split("#");
  return { path: path.trim(), anchor: anchors.join(" > "), words: words.join("|") };
}

function link(noteId: string, words: string, isReference: boolean): string {
  return `<a${isReference ? ' class="reference-link"' : ""} href="#root/${noteId}">${escapeHtml(words)}</a>`;
}

/** Obsidian takes `300` or `300x200` after a bar as a picture's width. */
function pictureAttributes(words: string): Record<string, string> {
  const [, alt = "", width] = /^(.*?)(?:(?:^|\|)\s*(\d+)(?:x\d+)?)?$/s.exec(words)!;
  return { ...alt && { alt }, ...width && { class: "image_resized", style: `width:${width}px;` } };
}

function startTag(name: string, attributes: Record<string, string>): string {
  const written = Object.entries(attributes).filter(([key]) => /^[\w-]+$/.test(key));
  return `<${name}${written.map(([key, value]) => ` ${key}="${escapeAttribute(value)}"`).join("")}>`;
}

/** A link, a picture, or with `isAlone` an include of a whole note or file. */
function wikiHtml([typed, bang, inner]: string[], from: Entry, resolver: Resolver, isAlone: boolean): string {
  const { path, anchor, words } = parseWikiLink(inner!);
  const entry = path === "" ? from : resolver.find(path);
  if (!entry) resolver.unresolved(typed!);
  if (!entry) return escapeHtml(typed!);
  const src = bang ? resolver.pictureAt(entry) : undefined;
  if (src) return startTag("img", { src, ...pictureAttributes(words) });
  if (entry === from) return escapeHtml(words || anchor || entry.title);
  const noteId = resolver.linkTo(entry);
  if (bang && isAlone && !(anchor && isMarkdown(entry))) return include(noteId, isMarkdown(entry) ? "full" : "medium");
  const shown = words || (anchor ? `${entry.title} > ${anchor}` : entry.title);
  return link(noteId, shown, shown === entry.title);
}

/** The file that an address names. Undefined for one on the web, or within the page. */
function localPath(address: string): string | undefined {
  if (/^(?:[a-z][a-z\d+.-]*:|\/\/|#|$)/i.test(address.trim())) return undefined;
  const path = address.trim().replace(/[?#].*/s, "").replace(/\\|%5C/gi, "/");
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

/** A link's or image's start tag, pointed at what its relative address names. Undefined leaves it as it is. */
function pointedTag({ name, attributes: list }: TagToken, resolver: Resolver): string | undefined {
  const attributes = Object.fromEntries(list.map(({ name, value }) => [name, value]));
  const path = localPath((name === "a" ? attributes.href : name === "img" ? attributes.src : undefined) ?? "");
  if (path === undefined) return undefined;
  const entry = resolver.find(path);
  if (!entry) return void resolver.unresolved(path);
  if (name === "a") return startTag(name, { ...attributes, href: `#root/${resolver.linkTo(entry)}` });
  const src = resolver.pictureAt(entry);
  if (!src) return link(resolver.linkTo(entry), attributes.alt || entry.title, !attributes.alt);
  const { alt = "", srcset: _, ...others } = attributes;
  return startTag(name, { ...others, src, ...pictureAttributes(alt) });
}

/** `tags` are the `#words` of the prose. Takes Markdown with LF line endings. */
export function convert(markdown: string, from: Entry, resolver: Resolver): { html: string; tags: string[] } {
  const links: string[][] = [];
  const stem = `wiki${crypto.randomUUID().slice(0, 8)}n`;
  const mark = `${stem}(\\d+)x`;
  const marks = new RegExp(mark, "g");
  let html: string;
  try {
    html = markdownToHtml(markdown.replace(WIKI_LINK, (...match) => `${stem}${links.push(match) - 1}x`));
  } catch (error) {
    if (error instanceof UserError) error.message = error.message.replace(marks, (_, at) => links[at]![0]!);
    throw error;
  }
  const asTyped = (text: string): string => text.replace(marks, (_, at) => escapeAttribute(links[at]![0]!));

  const tags: string[] = [];
  let [result, done] = ["", 0];
  /** The element that is open and holds no prose. */
  let literal: string | undefined;
  const addText = (text: string): void => {
    if (!literal) tags.push(...text.matchAll(TAG).map(([, tag]) => tag!).filter((tag) => !NOT_A_TAG.test(tag)));
    result += literal ? asTyped(text) : text.replace(marks, (_, at) => wikiHtml(links[at]!, from, resolver, false));
  };
  // An include is a block, so it takes the place of a paragraph that holds nothing else.
  const blocks = html.replace(new RegExp(`<p>((?:${mark}(?:<br>|\\s)*)+)</p>`, "g"), (paragraph, inside: string) => {
    const embeds = [...inside.matchAll(marks)].map(([, at]) => links[Number(at)]!);
    if (!embeds.every(([, bang]) => bang)) return paragraph;
    return embeds.map((embed) => wikiHtml(embed, from, resolver, true))
      .map((each) => each.startsWith("<section") ? each : `<p>${each}</p>`).join("");
  });
  for (const token of tokenize(blocks, RAW_TEXT)) {
    addText(blocks.slice(done, token.start));
    const text = blocks.slice(token.start, done = token.end);
    const isOurs = /\s(?:src="api\/images|href="#root)\//.test(text);
    result += asTyped((token.type === "start" && !isOurs && pointedTag(token, resolver)) || text);
    if (token.type === "end" && token.name === literal) literal = undefined;
    if (token.type !== "start" || literal) continue;
    if (/^(?:a|code|pre)$/.test(token.name) || RAW_TEXT.has(token.name) || text.includes("math-tex")) {
      literal = token.name;
    }
  }
  addText(blocks.slice(done));
  return { html: result, tags };
}
