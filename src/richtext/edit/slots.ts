// Replaces visible text with Markdown in two stages. First a slot, which is a numbered placeholder, is spliced into the
// HTML. Then each slot in the view of that HTML is filled with its Markdown, and the view is merged back. The caller
// may not know that the text lies in a cell, a list or a quote, so new lines are adjusted to stay inside.
import { ParsedNote } from "../view/note.ts";
import { reconcile } from "./reconcile.ts";

// The marks are noncharacters, which Unicode sets aside for a program's own use.
export const slotFor = (index: number): string => `\uFDD1${index}\uFDD2`;
const SLOT = /\uFDD1(\d+)\uFDD2/g;

/** The start of a line of the view: the prefix of the enclosing quotes and lists, then its heading or item marker. */
const OPENING = /^((?:[ >]*(?:[-+]|\d+[.)]) (?=>))?[ >]*)(#{1,6} |(?:[-+]|\d+[.)]) (?:\[(?:[ x/?-]|=[\w-]+)\] )?)?/;
const ITEM = /^([-+*] |\d+[.)] )?(\[(?:[ xX/?-]|=[\w-]+)\] )?/;

export const STARTS_BLOCK = /\n(?:\n|(?:[-+*]|\d+[.)]|#{1,6}|>) |```)/;
/** An element with inline content, within a line that the view shows as HTML. */
const LEAF = /(<(t[dh]|p|h\d|div|li|d[dt]|figcaption|caption|summary)(?: [^<>]*)?>)((?:(?!<\/?\2[ >]).)*)(<\/\2>)/g;

function inPipeCell(text: string): string {
  if (/\|\s*\n\s*\|/.test(text)) return text;
  return text.replace(/^```+.*\n([^]*?)\n```+$/gm, (_, code: string) => code.replace(/.+/g, "`` $& ``"))
    .replace(/\n+/g, "<br>").replace(/(?<!\\)\|/g, "\\|");
}

/** Fills the slots in a line whose `OPENING` is removed. */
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

/** Keeps new lines inside a quote by adding `prefix`. `next` is the following line of the view. */
function inQuote(text: string, prefix: string, next: string): string {
  if (/\n *>/.test(text)) return text;
  // At the end of a quote, a blank line leads out of it.
  const end = next.startsWith(prefix.trimEnd()) || !text.includes("\n\n") ? text.length : text.indexOf("\n\n");
  return text.slice(0, end).replaceAll("\n", `\n${prefix}`) + text.slice(end);
}

/** Indents new lines inside a list. Unindented, they would swallow or adopt the items that follow. */
function inList(text: string, indent: string, marker: string, next: string): string {
  const inside = indent + " ".repeat(marker[0] === "#" ? 0 : marker.indexOf(" ") + 1);
  if (!/^(?: |[-+] |\d+[.)] )/.test(next)) return text;
  if (/\n```/.test(text)) return text.replace(/\n(?=.)/g, `\n${inside}`);
  if (/\n +\S/.test(text)) return text;
  const beside = next.startsWith(indent) ? indent : "";
  return text.replace(/\n(?=.)((?:[-+*]|\d+[.)]) )?/g, (_, item) => `\n${item ? beside + item : inside}`);
}

/** Puts the line's heading or item marker before `text`, unless `text` starts with its own. */
function withMarker(marker: string, text: string): string {
  if (marker[0] === "#") return /^#{1,6} /.test(text) ? text : marker + text;
  const [, bullet, box = ""] = ITEM.exec(marker)!;
  const [brought, newBullet = bullet!, newBox = box] = ITEM.exec(text)!;
  return (/\d/.test(bullet!) === /\d/.test(newBullet) ? bullet : newBullet) + newBox + text.slice(brought.length);
}

/** Replaces each slot with its Markdown, and returns the resulting HTML. */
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
