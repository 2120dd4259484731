// Styling that the view leaves out: the widths and colours of tables, the colour of a highlight, and pasted styling.
//
// Before a stored note is read or edited, each element with such styling gets one more attribute, the flag, which is
// taken out again before the note is stored. So what is left out cannot change in the middle of an edit, and styling that
// a caller types, which has no flag, always counts.
import { spliceText } from "../splice.ts";
import { VERBATIM_TAGS } from "../syntax.ts";
import { attribute, childElements, type Element, elementsIn, hasClass, parseTree } from "../tree.ts";

/** The flag's name: a noncharacter, which Unicode sets aside for a program's own use. */
export const FLAG = "\uFDD4";

/** The flag's value is `highlight`, the alignment of a cell's column, or empty. */
type Flags = Map<Element, string>;

export const STYLING =
  /^(?:style|class|width|height|v?align|(?:bg)?color|face|size|lang|dir|scope|border|cell\w+|nowrap)$/;

export const flagOf = (element: Element): string | undefined => attribute(element, FLAG);

/** A span that only holds pasted styling. The view shows its content alone. */
export const isPastedSpan = (element: Element): boolean =>
  flagOf(element) === "" && /^(?:span|font)$/.test(element.tag);

const hasStyling = ({ attrs }: Element) => attrs.some(({ name }) => STYLING.test(name));
const ALIGNMENT = /(?:^|;)\s*text-align: ?(left|center|right)\b/;

function flagTable(table: Element, flags: Flags): void {
  const parts = childElements(table);
  const rows = parts.flatMap((part) => part.tag === "tr" ? part : childElements(part)).filter(({ tag }) =>
    tag === "tr"
  );
  for (const part of [table, ...parts, ...rows]) if (part.tag === "colgroup" || hasStyling(part)) flags.set(part, "");
  const alignmentOf = (cell: Element) => ALIGNMENT.exec(attribute(cell, "style") ?? "")?.[1] ?? "";
  const grid = rows.map(childElements);
  const columns: string[] = [];
  for (const cells of grid) {
    cells.forEach((cell, i) =>
      columns[i] = (columns[i] ?? alignmentOf(cell)) === alignmentOf(cell) ? alignmentOf(cell) : ""
    );
  }
  for (const cells of grid) {
    cells.forEach((cell, index) => {
      if (hasStyling(cell)) flags.set(cell, columns[index]!);
      for (const child of childElements(cell)) if (child.tag === "p" && hasStyling(child)) flags.set(child, "");
    });
  }
}

function isStyleSpan(element: Element, inCode: boolean): boolean {
  const { tag, attrs, unclosed, isBlock, innerStart, innerEnd } = element;
  if ((tag !== "span" && tag !== "font") || unclosed || isBlock || innerStart === innerEnd) return false;
  const shown = attrs.filter(({ name }) => !name.startsWith("data-"));
  return shown.every(({ name }) => STYLING.test(name) && (inCode || name !== "class")) && (inCode || shown.length > 0);
}

/** The colour of a span that has nothing but a background. */
const backgroundOf = (span: Element) =>
  /^\s*background-color:\s*([^;]+);?\s*$/.exec(attribute(span, "style") ?? "")?.[1];

const NO_COLOUR = /^(?:transparent|inherit|white|#fff(?:fff)?|rgb\(255, ?255, ?255\)|rgba\(.*, ?0\))$/i;

/** The style spans of one block, and the length of its text. */
type Spans = { spans: Element[]; textLength: number };

const tagLength = (spans: Element[]) =>
  spans.reduce((sum, span) => sum + `<span style="${attribute(span, "style") ?? ""}"></span>`.length, 0);

/**
 * Styling counts as pasted where several spans outweigh the text of their block. In a note that has such a block, or many
 * spans, the other spans count too if they outweigh half of its text.
 */
function flagSpans(blocks: Spans[], flags: Flags): void {
  const others = blocks.flatMap(({ spans, textLength }) => {
    if (spans.length < 4 || tagLength(spans) <= textLength) return spans;
    for (const span of spans) flags.set(span, "");
    return [];
  });
  const textLength = blocks.reduce((sum, block) => sum + block.textLength, 0);
  const spanCount = blocks.reduce((sum, block) => sum + block.spans.length, 0);
  const arePasted = (others.length >= 6 || others.length < spanCount) && 2 * tagLength(others) > textLength;
  for (const span of others) {
    const background = backgroundOf(span);
    if (background) flags.set(span, NO_COLOUR.test(background) ? "" : "highlight");
    else if (arePasted) flags.set(span, "");
  }
}

function findStyling(root: Element): Flags {
  const flags: Flags = new Map();
  const blocks: Spans[] = [];
  const visit = (element: Element, block: Spans): void => {
    const { tag } = element;
    if (VERBATIM_TAGS.has(tag)) return;
    if (tag === "pre") {
      for (const inner of elementsIn(element)) {
        const isFrame = /^(?:pre|code)$/.test(inner.tag);
        if (isFrame ? attribute(inner, "style") : isStyleSpan(inner, true)) flags.set(inner, "");
      }
      return;
    }
    if (element.isBlock || element === root) blocks.push(block = { spans: [], textLength: 0 });
    if (tag === "table") flagTable(element, flags);
    else if (tag === "figure" && hasClass(element, "table")) {
      if (attribute(element, "style") || attribute(element, "class") !== "table") flags.set(element, "");
    } else if (isStyleSpan(element, false)) {
      // The editor's palette is in HSL, and browsers copy colours as RGB.
      if (backgroundOf(element)?.startsWith("hsl")) flags.set(element, "highlight");
      else block.spans.push(element);
    }
    for (const node of element.children) {
      if (node.type === "element") visit(node, block);
      else if (node.type === "text") block.textLength += node.end - node.start;
    }
  };
  visit(root, { spans: [], textLength: 0 });
  flagSpans(blocks, flags);
  return flags;
}

const MAY_HAVE_STYLING =
  /<(?:span style|span [^<>]* style=|font |colgroup|(?:table|t[dhr]|pre) |t[dh]>\s*<p |figure class="table[^>]{2})/i;

export function flagStyling(html: string): string {
  if (html.includes(FLAG) || !(MAY_HAVE_STYLING.test(html) || (html.includes("<pre") && html.includes("<span")))) {
    return html;
  }
  const splices = findStyling(parseTree(html)).entries().map(([{ start, tag }, value]) => {
    const afterName = start + 1 + tag.length;
    return { start: afterName, end: afterName, text: ` ${FLAG}="${value}"` };
  });
  return spliceText(html, [...splices]);
}

/** Also removes the flagged spans that an edit has emptied. */
export function withoutFlags(html: string): string {
  if (!html.includes(FLAG)) return html;
  const emptied = /<(span|font) \uFDD4="\w*"(?:(?!data-)[^<>])*><\/\1>/g;
  for (let previous = ""; previous !== html; html = html.replace(emptied, "")) previous = html;
  return html.replace(/ \uFDD4="\w*"/g, "");
}
