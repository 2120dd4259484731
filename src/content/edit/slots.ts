// A replacement of visible text that brings Markdown. A slot holds its place in the HTML until the view is written.
import { Note } from "../view/note.ts";
import { reconcile } from "./reconcile.ts";

// The marks are noncharacters, which Unicode sets aside for a program's own use.
export const slotFor = (index: number): string => `\uFDD1${index}\uFDD2`;
const SLOT = /\uFDD1(\d+)\uFDD2/g;

/** What a line of the view opens with: the signs of the quotes and lists that it lies in, and its own marker. */
const OPENING = /^((?:[ >]*(?:[-+]|\d+[.)]) (?=>))?[ >]*)(#{1,6} |(?:[-+]|\d+[.)]) (?:\[[ x]\] )?)?/;
const ITEM = /^([-+*] |\d+[.)] )?(\[[ xX]\] )?/;

// Whoever names a passage by its words need not know that it lies in a cell, a list or a quote. Its new lines stay there.

/** `line` is without its opening. */
function inCell(text: string, line: string): string {
  if (line[0] === "|" && line.endsWith("|") && !/\|\s*\n\s*\|/.test(text)) {
    return text.replace(/\n+/g, "<br>").replace(/(?<!\\)\|/g, "\\|");
  }
  return /^<(?:t[dhr]|p|figcaption)[ >]/.test(line) && !/\n\n|<\//.test(text) ? text.replaceAll("\n", "<br>") : text;
}

/** `next` is the line that follows. */
function inContainer(text: string, indent: string, next: string): string {
  const prefix = indent.replace(/[^>]/g, " ");
  const goesOn = next.startsWith(prefix.trimEnd() || prefix);
  if (!prefix.includes(">")) {
    // At the margin, a new item would adopt the items that follow.
    return goesOn && !/\n +\S/.test(text) ? text.replace(/\n(?=(?:[-+*]|\d+[.)]) )/g, `\n${prefix}`) : text;
  }
  if (/\n *>/.test(text)) return text;
  // At the end of a quote, a blank line leads out of it.
  const end = goesOn || !text.includes("\n\n") ? text.length : text.indexOf("\n\n");
  return text.slice(0, end).replaceAll("\n", `\n${prefix}`) + text.slice(end);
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
  const held = new Note(html);
  const lines = held.view.split("\n").map((line, at, all) => {
    if (!line.includes("\uFDD1")) return line;
    const [opening, indent, marker] = OPENING.exec(line)!;
    const rest = line.slice(opening.length);
    const filled = rest.replace(SLOT, (found, index) => inCell(slots[Number(index)] ?? found, rest));
    const text = inContainer(filled, indent!, all[at + 1] ?? "");
    return marker && rest[0] === "\uFDD1" ? indent + withMarker(marker, text) : opening + text;
  });
  return reconcile(held, lines.join("\n"));
}
