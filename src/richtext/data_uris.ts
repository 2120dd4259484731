// An embedded file can be megabytes of base64. The view shows a short stand-in, and a write restores the data.
import { createHash } from "node:crypto";
import { quote, UserError } from "../lib/errors.ts";

const LONG_URI = /(?<=["'(=])(data:[\w.+-]{1,40}\/[\w.+-]{1,80}(?:;[\w=-]{1,40}){0,3},)([\w+/=%.~-]{200}[\w+/=%.~-]*)/g;
const STAND_IN = /(data:[\w.+/;=-]{1,250},)…([\da-f]{10})/g;

/** `restore` puts the data back into HTML that was made from the shortened `html`. */
export function shortenDataUris(stored: string): { html: string; restore(html: string): string } {
  const dataById = new Map<string, string>();
  const html = stored.replace(LONG_URI, (_, head: string, data: string) => {
    const id = createHash("sha256").update(data).digest("hex").slice(0, 10);
    dataById.set(id, data);
    return `${head}…${id}`;
  });
  const restore = (edited: string) =>
    edited.replace(STAND_IN, (standIn, head: string, id: string) => {
      if (dataById.has(id)) return head + dataById.get(id);
      if (stored.includes(standIn)) return standIn;
      throw new UserError(
        `${quote(standIn)} stands for a file embedded in another note, and would be a broken link here. ` +
          "Leave it out, or link to that note.",
      );
    });
  return { html, restore };
}
