// Footnotes are listed once, at a note's end, so they have to follow their marks when content is cut or joined.
import { lineEndingOf } from "./source.ts";
import { attribute, hasClass, parseTree } from "./tree.ts";

/** A footnote list as stored: its start tag, and its entries by id. */
type Footnotes = { startTag: string; entries: Map<string, string> };
export type Footnoted = { body: string; footnotes?: Footnotes };

const MARK = /<span\b[^<>]*\bfootnote-reference\b[^<>]*>[^]*?<\/span>/g;

const idIn = (markup: string): string => /\sdata-footnote-id="([^"]*)"/.exec(markup)?.[1] ?? "";
const markedIds = (html: string): Set<string> => new Set(html.matchAll(MARK).map(([mark]) => idIn(mark)));

export function takeFootnotes(html: string): Footnoted {
  if (!html.includes("footnote-section")) return { body: html };
  const list = parseTree(html).children.findLast((node) =>
    node.type === "element" && hasClass(node, "footnote-section")
  );
  if (list?.type !== "element") return { body: html };
  const items = list.children.filter(({ start, end }) => html.slice(start, end).trim() !== "");
  const entries = new Map(items.map(({ start, end }) => [idIn(html.slice(start, end)), html.slice(start, end)]));
  const isPlain = entries.size === items.length &&
    items.every((item) => item.type === "element" && attribute(item, "data-footnote-id"));
  if (!isPlain) return { body: html };
  const footnotes = { startTag: html.slice(list.start, list.innerStart), entries };
  return { body: html.slice(0, list.start) + html.slice(list.end), footnotes };
}

type Numbering = Map<string, { id: string; index: number }>;

/** `markup` is a mark, or the head of an entry. */
function renumbered(markup: string, numbering: Numbering): string {
  const former = idIn(markup);
  const { id, index } = numbering.get(former) ?? {};
  if (id === undefined) return markup;
  return markup.replace(/(?<=data-footnote-index=")\d+|(?<=>\[)\d+(?=\]<)/g, String(index))
    .replace(new RegExp(`(?<=data-footnote-id="|["#]fn(?:ref)?)${RegExp.escape(former)}(?=")`, "g"), () => id);
}

/**
 * Joins the parts, and ends them with one list of the footnotes that they use. With `formerBody`, those that it did not use
 * either are kept too.
 */
export function assemble(parts: Footnoted[], formerBody?: string): string {
  const listed = new Map<string, string>();
  const usedBefore = markedIds(formerBody ?? "");
  const bodies = parts.map(({ body, footnotes }) => {
    if (!footnotes) return body;
    const kept = markedIds(body);
    for (const id of footnotes.entries.keys()) if (formerBody !== undefined && !usedBefore.has(id)) kept.add(id);
    // A footnote may refer to another.
    for (const id of kept) for (const further of markedIds(footnotes.entries.get(id) ?? "")) kept.add(further);
    const entries = [...footnotes.entries].filter(([id]) => kept.has(id));
    const numbering: Numbering = new Map(entries.map(([id], at) => {
      const index = listed.size + at + 1;
      return [id, { id: listed.has(id) ? `${id}n${index}` : id, index }];
    }));
    const withMarks = (html: string): string => html.replace(MARK, (mark) => renumbered(mark, numbering));
    for (const [id, entry] of entries) {
      const withHead = entry.replace(/^[^]*?(?=<div\b|$)/, (head) => renumbered(head, numbering));
      listed.set(numbering.get(id)!.id, withMarks(withHead));
    }
    return withMarks(body);
  });
  if (listed.size === 0) return bodies.join("");
  const { startTag } = parts.find(({ footnotes }) => footnotes)!.footnotes!;
  return `${bodies.join("")}${startTag}${[...listed.values()].join("")}</ol>`;
}

// In Markdown, footnotes and reference links are both defined by a line `[label]: …`, anywhere in the text.

const DEFINITION = /^ {0,3}\[([^\]\n]+)\]:.*(?:\r?\n(?: {4}|\t).*)*/gm;

function definitionsIn(text: string): Map<string, string> {
  return new Map(text.matchAll(DEFINITION).map(([definition, label]) => [label!.toLowerCase(), definition]));
}

/** A part of `whole`, with a copy of each definition that it uses and lacks. */
export function withDefinitions(part: string, whole: string): string {
  const [own, lowerCase, newline] = [definitionsIn(part), part.toLowerCase(), lineEndingOf(whole)];
  const missing = [...definitionsIn(whole)].filter(([label]) => !own.has(label) && lowerCase.includes(`[${label}]`));
  if (missing.length === 0) return part;
  return [part.trimEnd(), "", ...missing.map(([, definition]) => definition), ""].join(newline);
}

/** Renames the labels of `text` that `other` defines differently. */
export function withFreeLabels(text: string, other: string): string {
  const [own, taken] = [definitionsIn(text), definitionsIn(other)];
  for (const [label, definition] of own) {
    if (!taken.has(label) || taken.get(label) === definition) continue;
    let number = 2;
    while (taken.has(`${label}-${number}`) || own.has(`${label}-${number}`)) number++;
    const uses = new RegExp(String.raw`(\]?)\[(${RegExp.escape(label)})\](\[\]|[:([]?)`, "gi");
    text = text.replace(uses, (use, before: string, written: string, after: string) => {
      if (before || after === ":" || label.startsWith("^")) return `${before}[${written}-${number}]${after}`;
      // Here the label is also the link's words.
      return after === "" || after === "[]" ? `[${written}][${written}-${number}]` : use;
    });
  }
  return text;
}
