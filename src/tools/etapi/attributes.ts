import { z } from "zod";
import { defineTool, type Tool } from "../define.ts";
import { AttributeName, attributeOf, AttributeType, AttributeValue, Id, NoteId } from "../shared/params.ts";

export const ATTRIBUTE_TOOLS: Tool[] = [
  defineTool({
    name: "get_attribute",
    access: "read",
    description: "One label or relation.",
    input: { attributeId: Id },
    run: async ({ attributeId }, { trilium }) => ({ json: await trilium.getAttribute(attributeId) }),
  }),
  defineTool({
    name: "create_attribute",
    // It replaces the value of a field that takes only one.
    access: "update",
    description: "Add a label, or a relation whose value is the target's noteId.",
    input: {
      noteId: NoteId,
      type: AttributeType,
      name: AttributeName,
      value: AttributeValue.optional(),
      isInheritable: z.boolean().default(false),
      attributeId: Id.optional(),
    },
    async run(args, { trilium }) {
      const attribute = attributeOf(args, { needsTarget: true });
      return { json: await trilium.createAttribute({ ...attribute, value: attribute.value ?? "" }) };
    },
  }),
  defineTool({
    name: "update_attribute",
    access: "update",
    description: "Change an attribute. Unless only a label's value changes, it gets a new attributeId.",
    input: {
      attributeId: Id,
      name: AttributeName.optional(),
      value: AttributeValue.optional(),
      isInheritable: z.boolean().optional(),
    },
    async run({ attributeId, ...changes }, { trilium }) {
      const { type, name } = await trilium.getAttribute(attributeId);
      const given = attributeOf({ type, name: changes.name ?? name, value: changes.value });
      const patch = { ...changes, name: changes.name && given.name, value: given.value };
      return { json: await trilium.updateAttribute(attributeId, patch) };
    },
  }),
  defineTool({
    name: "delete_attribute",
    access: "delete",
    description: "Delete a label or relation.",
    input: { attributeId: Id },
    async run({ attributeId }, { trilium }) {
      await trilium.deleteAttribute(attributeId);
      return { json: { success: true } };
    },
  }),
];
