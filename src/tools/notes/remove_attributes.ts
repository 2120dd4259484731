import { z } from "zod";
import { defineTool } from "../define.ts";
import { AttributeName, attributeOf, AttributeType, AttributeValue } from "../shared/attribute_params.ts";
import { changeEach, selectTargets, TARGETS } from "../shared/bulk.ts";

export const removeAttributes = defineTool({
  name: "remove_attributes",
  backend: "trilium",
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
});
