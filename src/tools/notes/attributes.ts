import { z } from "zod";
import { defineTool, type Tool } from "../define.ts";
import { changeEach, selectTargets, type Target, TARGETS } from "../shared/bulk.ts";
import { attributeOf, AttributePattern, NewAttribute } from "../shared/params.ts";

export const LABELLING_TOOLS: Tool[] = [
  defineTool({
    name: "set_attributes",
    access: "update",
    compact: true,
    description:
      "Put labels (tags) or relations (value: target noteId) on notes. Mode add keeps a note's other values of that name; to change a value, use set.",
    hint:
      'With set_attributes, Trilium acts on #archived, #readOnly, #sorted, #color=red, #iconClass="bx bx-rocket" and ' +
      '~template. #label:NAME="promoted,single,number" (or text, boolean, date, url) defines a field, and ' +
      '#relation:NAME="multi,inverse=OTHER" a two-way relation.',
    input: {
      ...TARGETS,
      attributes: z.array(NewAttribute).min(1).max(100),
      mode: z.enum(["add", "set"]).default("add"),
      dryRun: z.boolean().default(false),
    },
    async run({ attributes, mode, dryRun, ...selection }, context) {
      const { trilium } = context;
      const wanted = attributes.map((attribute) => attributeOf(attribute, { needsTarget: true }));
      const change = { attributes: wanted, replacing: mode === "set", dryRun };
      const set = ({ noteId }: Target): Promise<boolean> => trilium.setAttributes(noteId, change);
      return await changeEach(await selectTargets(selection, trilium), context, { verb: "changed", dryRun }, set);
    },
  }),
  defineTool({
    name: "remove_attributes",
    access: "delete",
    compact: true,
    description: "Remove notes' own labels or relations by name; with a value, only those that have it.",
    input: {
      ...TARGETS,
      attributes: z.array(AttributePattern).min(1).max(100),
      dryRun: z.boolean().default(false),
    },
    async run({ attributes, dryRun, ...selection }, context) {
      const { trilium } = context;
      const change = { attributes: attributes.map((attribute) => attributeOf(attribute)), dryRun };
      const remove = ({ noteId }: Target): Promise<boolean> => trilium.removeAttributes(noteId, change);
      return await changeEach(await selectTargets(selection, trilium), context, { verb: "changed", dryRun }, remove);
    },
  }),
];
