import { z } from "zod";
import type { NoteFormat } from "./format.ts";
import { jsonNote, readJson } from "./json.ts";

const Block = z.looseObject({ type: z.string(), content: z.unknown().optional() });
const Message = z.looseObject({
  role: z.string(),
  /** `thinking` or `error`, where it is not an ordinary message. */
  type: z.string().optional(),
  content: z.union([z.string(), z.array(Block)]),
});
const ChatJson = z.looseObject({ messages: z.array(Message) });

/** What was said. Tool calls are left out: their stored results can quote notes that the caller may not see. */
function textsOf({ content }: z.output<typeof Message>): string[] {
  if (typeof content === "string") return [content];
  return content.flatMap((block) => block.type === "text" && typeof block.content === "string" ? block.content : []);
}

/** A conversation with Trilium's own assistant. */
export const CHAT_NOTE: NoteFormat = {
  ...jsonNote("llmChat", ChatJson),
  searchText: (content) =>
    (readJson(ChatJson, content)?.messages ?? []).filter(({ type }) => type !== "thinking").flatMap(textsOf).join("\n"),
};
