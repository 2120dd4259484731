import { Buffer } from "node:buffer";
import { RESULT_TOKENS } from "../lib/limits.ts";
import { pageOfText } from "../lib/paging.ts";
import type { Fields, Reply } from "./define.ts";

type Block =
  | { type: "text"; text: string }
  | { type: "image"; data: string; mimeType: string }
  | { type: "resource"; resource: { uri: string; mimeType: string; blob: string } };

export type ToolResult = { content: Block[]; isError?: true };

/** Tools page their own output. This catches what they cannot foresee, such as a title of a megabyte. */
function textBlock(text: string): Block {
  const page = pageOfText(text, 0, RESULT_TOKENS * 1.25);
  const cut = page.nextOffset === undefined ? "" : "\n[Cut off: the rest does not fit one result. Ask for less.]";
  return { type: "text", text: page.text + cut };
}

function base64Of(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("base64");
}

/**
 * Some clients pass a resource of an image type on as a picture. One that is damaged, or of another type than it says,
 * makes a model's API refuse the whole conversation. So only a `Picture`, which has been decoded, goes out as an image.
 */
function blocksOf({ picture, binary }: Reply): Block[] {
  if (picture) return [{ type: "image", data: base64Of(picture.bytes), mimeType: picture.mime }];
  if (!binary) return [];
  const mimeType = /^image\//i.test(binary.mime) ? "application/octet-stream" : binary.mime;
  return [{ type: "resource", resource: { uri: binary.uri, mimeType, blob: base64Of(binary.bytes) } }];
}

function lines(fields: Fields): string[] {
  return Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    // A line break in a title must not pass for another field, or for the start of the text.
    .map(([key, value]) => `${key}: ${String(value).replace(/[\r\n]+/g, " ")}`);
}

/** `extra` holds the wrapper's own fields, in whichever form the reply has. */
export function textOf(reply: Reply, extra: Fields = {}): string {
  return "json" in reply ? JSON.stringify({ ...reply.json, ...extra }) : [
    ...lines({ ...reply.fields, ...extra }),
    ...(reply.text === undefined ? [] : ["---", reply.text]),
  ].join("\n");
}

export function renderReply(reply: Reply, extra: Fields): ToolResult {
  const text = textOf(reply, extra);
  return { content: [textBlock(text), ...blocksOf(reply)] };
}

export function renderError(message: string): ToolResult {
  return { content: [textBlock(message)], isError: true };
}
