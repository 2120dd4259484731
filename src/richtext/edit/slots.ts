// A replacement of visible text that brings Markdown. A slot holds its place in the HTML until the view is written.
import { ParsedNote } from "../view/note.ts";
import { reconcile } from "./reconcile.ts";

// The marks are noncharacters, which Unicode sets aside for a program's own use.
export const slotFor = (index: number): string => `\uFDD1${index}\uFDD2`;
const SLOT = /\uFDD1(\d+)\uFDD2/g;

/** What a line of the view opens with: the signs of the quotes and lists that it lies in, and its own marker. */
const OPENING = /^((?:[ >]*(?:[-+]|\d+[.)]) (?=>))?[ >]*)(#{1,6} |(?:[-+]|\d+[.)]) (?:\[[ x]\] )?)?/;
const ITEM = /^([-+*] |\d+[.)] )?(\[[ xX]\] )?/;

// Whoever names a passage by its words need not know that it lies in a cell, a list or a quote. Its new lines stay there.

export const STARTS_BLOCK = /\n(?:\n|(?:[-+*]|\d+[.)]|#{1,6}|>) |```)/;
/** An element of a line of HTML, with its inline content. */
const LEAF = /(<(t[dh]|p|h\d|div|li|d[dt]|figcaption|caption|summary)(?: [^<>]*)?>)((?:(?!<\/?\2[ >]).)*)(<\/\2>)/g;

function inPipeCell(text: string): string {
  if (/\|\s*\n\s*\|/.test(text)) return text;
  return text.replace(/^```+.*\n([^]*?)\n```+$/gm, (_, code: string) => code.replace(/.+/g, "`` $& ``"))
    .replace(/\n+/g, "<br>").replace(/(?<!\\)\|/g, "\\|");
}

/** `line` is without its opening. */
function fillLine(line: string, slots: string[]): string {
  const fill = (text: string, fit = (markdown: string) => markdown) =>
    text.replace(SLOT, (found, index) => fit(slots[Number(index)] ?? found));
  if (line[0] === "|" && line.endsWith("|")) return fill(line, inPipeCell);
  return fill(line.replace(LEAF, (_, open, tag, inner, close) => {
    const text = fill(inner);
    const block = text.search(STARTS_BLOCK);
    if (block < 0) return open + (/<\/(?:t[dhr]|p|li)>/.test(text) ? text : text.replaceAll("\n", "<br>")) + close;
    // A paragraph or heading cannot hold blocks, so they follow it.
    return /^(?:p|h\d)$/.test(tag)
      ? `${open}${text.slice(0, block)}${close}\n\n${text.slice(block).trim()}\n\n`
      : `${open}\n\n${text}\n\n${close}`;
  }));
}

/** `next` is the line that follows, and `prefix` what a further line of this quote opens with. */
function inQuote(text: string, prefix: string, next: string): string {
  if (/\n *>/.test(text)) return text;
  // At the end of a quote, a blank line leads out of it.
  const end = next.startsWith(prefix.trimEnd()) || !text.includes("\n\n") ? text.length : text.indexOf("\n\n");
  return text.slice(0, end).replaceAll("\n", `\n${prefix}`) + text.slice(end);
}

/** Within a list, a paragraph at the margin would take in what follows, and an item there would adopt it. */
function inList(text: string, indent: string, marker: string, next: string): string {
  const inside = indent + " ".repeat(marker[0] === "#" ? 0 : marker.indexOf(" ") + 1);
  if (!/^(?: |[-+] |\d+[.)] )/.test(next)) return text;
  if (/\n```/.test(text)) return text.replace(/\n(?=.)/g, `\n${inside}`);
  if (/\n +\S/.test(text)) return text;
  const beside = next.startsWith(indent) ? indent : "";
  return text.replace(/\n(?=.)((?:[-+*]|\d+[.)]) )?/g, (_, item) => `\n${item ? beside + item : inside}`);
}

/** A text that brings a heading's or an item's marker to a line that has one takes its place. */
function withMarker(marker: string, text: string): string {
  if (marker[0] === "#") return /^#{1,6} /.test(text) ? text : marker + text;
  const [, bullet, box = ""] = ITEM.exec(marker)!;
  const [brought, newBullet = bullet!, newBox = box] = ITEM.exec(text)!;
  return (/\d/.test(bullet!) === /\d/.test(newBullet) ? bullet : newBullet) + newBox + text.slice(brought.length);
}

/** Fills the places that slots hold with their Markdown, in the view. */
export function fillSlots(html: string, slots: string[]): string {
  if (slots.length === 0) return html;
  const held = new ParsedNote(html);
  const lines = held.view.split("\n").map((line, at, all) => {
    if (!line.includes("\uFDD1")) return line;
    const [opening, indent, marker] = OPENING.exec(line)!;
    const rest = line.slice(opening.length);
    const filled = fillLine(rest, slots);
    const text = indent!.includes(">")
      ? inQuote(filled, indent!.replace(/[^>]/g, " "), all[at + 1] ?? "")
      : inList(filled, indent!, marker ?? "", all[at + 1] || (all[at + 2] ?? ""));
    return marker && rest[0] === "\uFDD1" ? indent + withMarker(marker, text) : opening + text;
  });
  return reconcile(held, lines.join("\n"));
}
