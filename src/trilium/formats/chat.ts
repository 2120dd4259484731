import { z } from "zod";
import { CHAT_SECRETS } from "./chat_secrets.ts";
import type { NoteDocument, NoteFormat } from "./format.ts";
import { jsonNote, readJson } from "./json.ts";
import { openRendered, outline, type Rendering } from "./rendered.ts";

const Block = z.looseObject({
  type: z.string(),
  content: z.unknown().optional(),
  toolCall: z.looseObject({ toolName: z.string().optional() }).optional(),
});
const Message = z.looseObject({
  role: z.string(),
  /** `thinking` or `error`, where it is not an ordinary message. */
  type: z.string().optional(),
  content: z.union([z.string(), z.array(Block)]),
});
const ChatJson = z.looseObject({ messages: z.array(Message) });

/** What was said. */
function textsOf({ content }: z.output<typeof Message>): string[] {
  if (typeof content === "string") return [content];
  return content.flatMap((block) => block.type === "text" && typeof block.content === "string" ? block.content : []);
}

function linesOf(message: z.output<typeof Message>): string[] {
  const { role, type, content } = message;
  const others = (typeof content === "string" ? [] : content).filter((block) => block.type !== "text")
    .map((block) => block.toolCall ? `tool ${block.toolCall.toolName ?? "call"}` : block.type);
  const details = [...type === "error" ? [type] : [], ...new Set(others)].join(", ");
  return [`**${role}**${details && ` (${details})`}: ${textsOf(message).join("\n\n")}`.trimEnd(), ""];
}

function messagesOf(content: string): z.output<typeof Message>[] {
  return (readJson(ChatJson, CHAT_SECRETS.shown(content))?.messages ?? []).filter(({ type }) => type !== "thinking");
}

/** Content of another shape shows as an empty chat, as it does in Trilium. */
function render(content: string): Rendering {
  return outline(messagesOf(content).flatMap(linesOf).slice(0, -1), "A chat is continued in Trilium.");
}

/** Patterns work on the JSON that is shown, or their counts would tell what the rest holds. */
async function open(stored: string): Promise<NoteDocument> {
  const document = await openRendered(CHAT_SECRETS.shown(stored), render);
  return {
    ...document,
    async replaceText(pattern) {
      const replaced = await document.replaceText(pattern);
      return { ...replaced, content: CHAT_SECRETS.restore(stored, replaced.content) };
    },
    rewrite: async (text, section) => CHAT_SECRETS.restore(stored, await document.rewrite(text, section)),
  };
}

/** A conversation with Trilium's own assistant. */
export const CHAT_NOTE: NoteFormat = {
  ...jsonNote("llmChat", ChatJson),
  open,
  withheld: CHAT_SECRETS,
  searchText: (content) => messagesOf(content).flatMap(textsOf).join("\n"),
};
