import { z } from "zod";
import { defineTool, type Tool } from "../define.ts";
import { changeEach, selectTargets, TARGETS } from "../shared/bulk.ts";
import { AttributeName, attributeOf, AttributeType, AttributeValue } from "../shared/params.ts";

export const LABELLING_TOOLS: Tool[] = [
  defineTool({
    name: "set_attributes",
    access: "update",
    compact: true,
    description:
      "Put labels (tags) or relations (value: target noteId) on notes. Mode add keeps a note's other values of that name; to change a value, use set.",
    input: {
      ...TARGETS,
      attributes: z.array(
        z.object({
          type: AttributeType.optional(),
          name: AttributeName,
          value: AttributeValue.optional(),
          isInheritable: z.boolean().optional(),
        }),
      ).min(1).max(100),
      mode: z.enum(["add", "set"]).default("add"),
      dryRun: z.boolean().default(false),
    },
    async run({ attributes, mode, dryRun, ...selection }, context) {
      const { trilium } = context;
      const wanted = attributes.map((attribute) => attributeOf(attribute, { needsTarget: true }));
      return await changeEach(
        await selectTargets(selection, trilium),
        context,
        { verb: "changed", dryRun },
        ({ noteId }) => trilium.setAttributes(noteId, wanted, { replacing: mode === "set", dryRun }),
      );
    },
  }),
  defineTool({
    name: "remove_attributes",
    access: "delete",
    compact: true,
    description: "Remove notes' own labels or relations by name; with a value, only those that have it.",
    input: {
      ...TARGETS,
      attributes: z.array(
        z.object({ type: AttributeType.optional(), name: AttributeName, value: AttributeValue.optional() }),
      ).min(1).max(100),
      dryRun: z.boolean().default(false),
    },
    async run({ attributes, dryRun, ...selection }, context) {
      const { trilium } = context;
      const patterns = attributes.map((attribute) => attributeOf(attribute));
      return await changeEach(
        await selectTargets(selection, trilium),
        context,
        { verb: "changed", dryRun },
        ({ noteId }) => trilium.removeAttributes(noteId, patterns, { dryRun }),
      );
    },
  }),
];
