import { z } from "zod";
import { defineTool } from "../../define.ts";
import { AttributeName, attributeOf, AttributeValue } from "../../shared/attribute_params.ts";
import { Id } from "../../shared/params.ts";

export const updateAttribute = defineTool({
  name: "update_attribute",
  backend: "trilium",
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
    return {
      json: await trilium.updateAttribute(attributeId, {
        ...changes,
        name: changes.name && given.name,
        value: given.value,
      }),
    };
  },
});
