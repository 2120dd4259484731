import { createHash } from "node:crypto";
import { quote, UserError } from "../../lib/errors.ts";
import type { Footnote } from "./editor_markup.ts";

/** Adds the footnotes that a text defines to those the note has. A label that is no number takes the next free one. */
export function numberFootnotes(labels: string[], known: Map<string, Footnote>, text: string): Map<string, Footnote> {
  const footnotes = new Map(known);
  if (labels.length === 0) return footnotes;
  const seen = new Set<string>();
  const isNumber = (label: string) => /^[1-9]\d{0,5}$/.test(label);
  let highest = 0;
  for (const label of [...known.keys(), ...labels]) if (isNumber(label)) highest = Math.max(highest, Number(label));
  // Ids differ between texts, because notes that include each other share one page.
  const stem = createHash("sha256").update(text).digest("hex").slice(0, 8);
  for (const label of labels) {
    if (seen.has(label)) {
      throw new UserError(
        `The footnote ${quote(`[^${label}]`)} would be defined twice. Give a new footnote a label that the note does ` +
          `not use, such as [^${highest + 1}], or edit the existing one.`,
      );
    }
    seen.add(label);
    if (footnotes.has(label)) continue;
    const index = isNumber(label) ? Number(label) : ++highest;
    footnotes.set(label, { index, id: stem + index });
  }
  return footnotes;
}
