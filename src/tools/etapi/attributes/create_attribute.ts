import { z } from "zod";
import { defineTool } from "../../define.ts";
import { AttributeName, attributeOf, AttributeType, AttributeValue } from "../../shared/attribute_params.ts";
import { Id, NoteId } from "../../shared/params.ts";

export const createAttribute = defineTool({
  name: "create_attribute",
  backend: "trilium",
  access: "create",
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
});
