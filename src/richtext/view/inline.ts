import { escapeHtml } from "../../lib/text.ts";
import { isDisplayFormula, isInlineFormula, isNoteHref, isWordCharacter } from "../syntax.ts";
import { attribute, type Element } from "../tree.ts";
import { destination, escapeLabel, escapeLineStart, escapeText, hasSpecials, type Surroundings } from "./escape.ts";
import { imageSize, isMark, type Piece } from "./pieces.ts";

const isPunctuation = (char: string) => /[\p{P}\p{S}]/u.test(char);
const isEmphasis = (piece?: Piece) => piece?.form === "strong" || piece?.form === "em";
const firstChar = (text: string) => String.fromCodePoint(text.codePointAt(0)!);
const lastChar = (text: string) => [...text.slice(-2)].at(-1)!;

/**
 * Where inline content stands. Only a `paragraph` can span lines; `line` is a heading or cell; `html` is inside raw
 * tags.
 */
export type Place = "paragraph" | "line" | "html";

/** Pasted spans cut text anywhere, and what needs escaping depends on the neighbouring characters. */
function joinTexts(pieces: Piece[]): Piece[] {
  const joined: Piece[] = [];
  for (const piece of pieces) {
    const last = joined.at(-1);
    if (piece.type === "text" && last?.type === "text") {
      joined[joined.length - 1] = { ...last, key: last.key + piece.key };
    } else joined.push(piece);
  }
  return joined;
}

/** Writes inline content as Markdown. */
export function writeInline(stored: Piece[], place: Place): string {
  const pieces = joinTexts(stored);
  const asParagraph = place === "paragraph";
  const out = new Array<string>(pieces.length);
  const opened: number[] = [];
  let around: Surroundings | undefined;
  let links = 0;
  const escaped = (text: string, before: string, after: string, inLink: boolean) =>
    hasSpecials(text) ? escapeText(text, before, after, inLink, around ??= surroundings(pieces)) : text;
  const gap = (index: number) => pieces[index]?.type === "space" || !pieces[index] ? " " : "";

  pieces.forEach((piece, index) => {
    const { type, form, key, element } = piece;
    if (type === "open") opened.push(index);
    if (form === "link") links += type === "open" ? 1 : -1;
    if (type === "space") out[index] = " ";
    else if (type === "text") {
      let text = escaped(key, gap(index - 1), gap(index + 1), links > 0);
      const [previous, next] = [pieces[index - 1], pieces[index + 1]];
      if (text.endsWith("!") && /^(?:link|footnote|preview)$/.test(next?.form ?? "")) text = `${text.slice(0, -1)}\\!`;
      if (previous?.form === "link" || previous?.form === "image") text = text.replace(/^\{/, "\\{");
      if (previous?.form === "footnote") text = text.replace(/^[(:]/, "\\$&");
      // Markdown would trim the rarer kinds of space.
      out[index] = text.replace(/^[^\S ]|[^\S ]$/g, (char) => `&#${char.charCodeAt(0)};`);
    } else if (form === "image") {
      out[index] = writeImage(element!);
    } else if (form === "br") {
      const [previous, next] = [pieces[index - 1], pieces[index + 1]];
      const plain = asParagraph && opened.length === 0 && previous && next && previous.form !== "br" &&
        next.form !== "br";
      out[index] = plain && previous.form !== "raw" && next.form !== "raw" ? "\n" : "<br>";
    } else if (type === "atom") out[index] = key.slice(1);
    else if (type === "close") writePair(pieces, out, opened.pop()!, index, opened, place);
  });
  const text = out.join("");
  return asParagraph ? text.split("\n").map(escapeLineStart).join("\n") : text;
}

function writeImage(image: Element): string {
  const [alt = "", src, title] = ["alt", "src", "title"].map((name) => attribute(image, name));
  const size = imageSize(image);
  return `![${escapeLabel(alt)}](${destination(src!, title)})${size && `{${size}}`}`;
}

function surroundings(pieces: Piece[]): Surroundings {
  const all = pieces.map(({ key, form, type }) => {
    if (type === "text" || type === "space") return key;
    if (form === "code") return "`";
    if (form === "mark") return "==";
    if (form === "math" || form === "display") return "x$ ";
    return form === "strong" || form === "em" ? "*_" : key;
  }).join("");
  const paired = ["*", "_", "`"].filter((char) => all.indexOf(char) !== all.lastIndexOf(char));
  if (all.indexOf("==") + 1 < all.lastIndexOf("==")) paired.push("=");
  if (/\S\$(?![a-z\d])/i.test(all)) paired.push("$");
  const tags = pieces.flatMap(({ form, element }) => form === "raw" && element ? [element.tag] : []);
  return { paired: paired.join(""), tags: new Set(tags) };
}

/** Writes the start and end of an inline element: as Markdown where that parses back the same, otherwise as HTML. */
function writePair(
  pieces: Piece[],
  out: string[],
  open: number,
  close: number,
  enclosing: number[],
  place: Place,
): void {
  const { form, key, element } = pieces[open]!;
  const content = close === open + 2 && pieces[open + 1]!.type === "text" ? pieces[open + 1]!.key : undefined;
  const write = (start: string, end: string, literal?: string) => {
    out[open] = start;
    out[close] = end;
    if (literal !== undefined) out[open + 1] = literal;
  };
  const edge = (index: number, char: (text: string) => string) => {
    const piece = pieces[index];
    return !piece || piece.type === "space" ? " " : piece.type === "text" ? char(piece.key) : "<";
  };
  const [before, after] = [edge(open - 1, lastChar), edge(close + 1, firstChar)];
  const repeats = pieces[open - 1]?.form === form;

  if (form === "raw") return write(key.slice(1), `</${element!.tag}>`);
  if (form === "link") {
    const [href, title] = [attribute(element!, "href")!, attribute(element!, "title")];
    if (content === href && !title && /^https?:[^\s<>]+$/.test(href)) return write("<", ">", href);
    const plain = isNoteHref(href) && !attribute(element!, "class");
    if (out[open + 1]?.startsWith("^")) out[open + 1] = `\\${out[open + 1]}`;
    return write("[", `](${destination(href, title)})${plain ? "{plain}" : ""}`);
  }
  if (form === "code") {
    if (repeats || (place === "html" && /<[/!a-z]/i.test(content!))) return write("<code>", "</code>");
    const ticks = "`".repeat(longestRun(content!, /`+/g) + 1);
    const padding = /^`|`$/.test(content!) || (/^ /.test(content!) && / $/.test(content!) && content !== " ")
      ? " "
      : "";
    return write(ticks + padding, padding + ticks, content);
  }
  if (form === "math" || form === "display") {
    const unsafe = pieces[open - 1]?.form === "math" || pieces[open - 1]?.form === "display" ||
      /^\s|\s$|`|<\/?[a-z][^<]*>/i.test(content ?? "");
    if (content && !unsafe && form === "display" && isDisplayFormula(content)) return write("$$", "$$", content);
    const apart = !unsafe && !isWordCharacter(before) && !isWordCharacter(after);
    if (content && form === "math" && apart && isInlineFormula(content)) return write("$", "$", content);
    const [start, end] = form === "math" ? "()" : "[]";
    return write(`<span class="math-tex">\\${start}`, `\\${end}</span>`, content && escapeHtml(content));
  }

  // Emphasis. CommonMark's "flanking" rules decide whether `*` and `~~` would be read as delimiters here.
  const [first, last] = [edge(open + 1, firstChar), edge(close - 1, lastChar)];
  if (form === "mark") {
    const fits = !/[\w=]/.test(before + after) && !/[\s=]/.test(first + last) && !repeats &&
      !enclosing.some((index) => pieces[index]!.form === form) && pieces.slice(open + 1, close).every((piece) =>
        piece.form !== form
      );
    return fits ? write("==", "==") : write("<mark>", "</mark>");
  }
  const isBoundary = (char: string) => char === " " || isPunctuation(char);
  const flanks = (inner: string, outer: string) =>
    !/\s/.test(inner + outer.replace(" ", "")) && (!isPunctuation(inner) || isBoundary(outer));
  const neighbours = [open - 1, open + 1, close - 1, close + 1].map((index) => pieces[index]);
  const touching = form === "em" && neighbours.some(isEmphasis);
  const nested = enclosing.some((index) => pieces[index]!.form === form);
  // Inside other emphasis, a delimiter that could close as well as open may pair with the wrong one.
  const couldMispair = before !== " " && isPunctuation(before) === isPunctuation(first) &&
    enclosing.some((index) => isMark(pieces[index]!)) &&
    !(pieces[open - 1]!.type === "open" && isMark(pieces[open - 1]!));
  const fits = flanks(first, before) && flanks(last, after) && !repeats && !nested && !couldMispair &&
    !(touching && !(isBoundary(before) && isBoundary(after)));
  if (!fits) return write(`<${form}>`, `</${form}>`);
  const delimiter = form === "strong" ? "**" : form === "del" ? "~~" : touching ? "_" : "*";
  write(delimiter, delimiter);
}

export function longestRun(text: string, run: RegExp): number {
  let longest = 0;
  for (const [found] of text.matchAll(run)) longest = Math.max(longest, found.length);
  return longest;
}
