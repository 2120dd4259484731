import { z } from "zod";
import { defineTool } from "../define.ts";

export const undo = defineTool({
  name: "undo",
  access: "update",
  compact: true,
  description: "Take back a write by its operationId. Later edits stay; it refuses where they overlap.",
  hint: "A write returns an operationId for undo.",
  input: { operationId: z.string().trim() },
  async run({ operationId }, { history }) {
    const { undone, stays } = await history.undo(operationId);
    return {
      fields: { undone: undone.length > 5 ? undone.length : undone.join(", "), stays: stays.join(" ") || undefined },
    };
  },
});
