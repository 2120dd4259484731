import { Buffer } from "node:buffer";
import { RESULT_TOKENS } from "../lib/limits.ts";
import { pageOfText } from "../lib/paging.ts";
import type { Binary, Fields, Reply } from "./define.ts";

type Block =
  | { type: "text"; text: string }
  | { type: "image"; data: string; mimeType: string }
  | { type: "resource"; resource: { uri: string; mimeType: string; blob: string } };

export type ToolResult = { content: Block[]; isError?: true };

/** Other image types, SVG among them, make a model's API refuse the whole conversation. */
const SEEN_BY_MODELS = new Set(["image/png", "image/jpeg", "image/gif", "image/webp"]);

/** Tools page their own output. This catches what they cannot foresee, such as a title of a megabyte. */
function textBlock(text: string): Block {
  const page = pageOfText(text, 0, RESULT_TOKENS * 1.25);
  const cut = page.nextOffset === undefined ? "" : "\n[Cut off: the rest does not fit one result. Ask for less.]";
  return { type: "text", text: page.text + cut };
}

function binaryBlock({ bytes, mime, uri }: Binary): Block {
  const data = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("base64");
  return SEEN_BY_MODELS.has(mime)
    ? { type: "image", data, mimeType: mime }
    : { type: "resource", resource: { uri, mimeType: mime, blob: data } };
}

function lines(fields: Fields): string[] {
  return Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    // A line break in a title must not pass for another field, or for the start of the text.
    .map(([key, value]) => `${key}: ${String(value).replace(/[\r\n]+/g, " ")}`);
}

/** `extra` holds the wrapper's own fields, in whichever form the reply has. */
export function renderReply(reply: Reply, extra: Fields): ToolResult {
  const text = "json" in reply ? JSON.stringify({ ...reply.json, ...extra }) : [
    ...lines({ ...reply.fields, ...extra }),
    ...(reply.text === undefined ? [] : ["---", reply.text]),
  ].join("\n");
  return { content: [textBlock(text), ...(reply.binary ? [binaryBlock(reply.binary)] : [])] };
}

export function renderError(message: string): ToolResult {
  return { content: [textBlock(message)], isError: true };
}
