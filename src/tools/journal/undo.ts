import { z } from "zod";
import { defineTool } from "../define.ts";

export const undo = defineTool({
  name: "undo",
  access: "update",
  compact: true,
  description: "Take back a write by its operationId. Refuses to overwrite later changes.",
  hint: "A write returns an operationId for undo.",
  input: { operationId: z.string().trim() },
  async run({ operationId }, { undo }) {
    const { undone, skipped } = await undo(operationId);
    return {
      fields: { undone: undone.length > 5 ? undone.length : undone.join(", "), skipped: skipped.length || undefined },
      text: skipped.map((line) => `Skipped ${line}`).join("\n") || undefined,
    };
  },
});
