import { UserError } from "../../lib/errors.ts";
import type { Withholding } from "./format.ts";

// Trilium's own assistant reads any note. What its tools gave it, and what it thought of that, is stored in the chat and
// can quote notes that the caller may not see. So only known parts of the JSON are shown.

type Json = Record<string, unknown>;
type Chat = Json & { messages: unknown[] };

const isObject = (value: unknown): value is Json => typeof value === "object" && value !== null;

function only(value: unknown, ...keys: string[]): Json {
  return Object.fromEntries(Object.entries(isObject(value) ? value : {}).filter(([key]) => keys.includes(key)));
}

function shownBlock(block: unknown): Json {
  if (isObject(block) && block.type === "text") return only(block, "type", "content");
  const shown = only(block, "type", "attachmentId", "mime", "title", "toolCall");
  return shown.toolCall ? { type: shown.type, toolCall: only(shown.toolCall, "id", "toolName") } : shown;
}

function shownMessage(message: unknown): Json {
  const shown = only(message, "id", "role", "type", "content", "createdAt", "timestamp", "usage");
  const isSaid = (shown.role === "user" || shown.role === "assistant") && shown.type !== "thinking";
  if (isSaid && typeof shown.content === "string") return shown;
  return { ...shown, content: isSaid && Array.isArray(shown.content) ? shown.content.map(shownBlock) : "" };
}

/** Undefined for content that Trilium shows as an empty chat. */
function parse(content: string): Chat | undefined {
  try {
    const chat = JSON.parse(content);
    return Array.isArray(chat?.messages) ? chat : undefined;
  } catch {
    return undefined;
  }
}

const isSetting = ([, value]: [string, unknown]): boolean => !isObject(value);

function shown(content: string): string {
  const chat = parse(content);
  if (!chat) return content && '{"messages":[]}';
  const entries = Object.entries(chat).filter((entry) => isSetting(entry) || entry[0] === "messages");
  const json = JSON.stringify({ ...Object.fromEntries(entries), messages: chat.messages.map(shownMessage) });
  return json === JSON.stringify(chat) ? content : json;
}

/** The same for equal values, in whatever order their keys were written. */
function keyOf(value: unknown): string {
  const sorted = (each: Json): Json => Object.fromEntries(Object.keys(each).sort().map((key) => [key, each[key]]));
  return JSON.stringify(value, (_, each) => isObject(each) && !Array.isArray(each) ? sorted(each) : each);
}

function restore(stored: string, written: string): string {
  if (written === shown(stored)) return stored;
  const [old, next] = [parse(stored), parse(written)];
  if (!old || !next || shown(stored) === stored) return written;
  const waiting = Map.groupBy(old.messages, (message) => keyOf(shownMessage(message)));
  const messages = next.messages.map((message) => waiting.get(keyOf(message))?.shift() ?? message);
  if ([...waiting.values()].flat().some((message) => keyOf(message) !== keyOf(shownMessage(message)))) {
    throw new UserError(
      "That would change or remove a message with tool results or thoughts, which are not shown here and would be " +
        "lost. Leave such messages as they are, or change the chat in Trilium.",
    );
  }
  const lists = Object.fromEntries(Object.entries(old).filter((entry) => !isSetting(entry)));
  return JSON.stringify({ ...next, ...lists, messages });
}

export const CHAT_SECRETS: Withholding = {
  notice: "This chat's tool calls and thoughts are left out, since they can quote hidden notes. A write keeps them.",
  shown,
  restore,
};
