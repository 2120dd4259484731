import { z } from "zod";
import { pageOfList } from "../../lib/paging.ts";
import { defineTool } from "../define.ts";
import { NoteId, Offset } from "../shared/params.ts";

export const getTree = defineTool({
  name: "get_tree",
  access: "read",
  compact: true,
  description:
    "The tree below a note (default root) as an indented list of titles and ids. +N counts children not shown.",
  hint: "Browse with get_tree.",
  input: { noteId: NoteId.optional(), depth: z.int().min(1).max(100).default(3), offset: Offset },
  async run({ noteId = "root", depth, offset }, { trilium }) {
    const lines = (await trilium.treeOf(noteId, depth)).map((
      { noteId, title = "[protected]", type, level, childrenBelow },
    ) =>
      `${"  ".repeat(level)}${title.replace(/\s+/g, " ").slice(0, 200)} (${noteId}${
        type === "text" ? "" : `, ${type}`
      })${childrenBelow ? ` +${childrenBelow}` : ""}`
    );
    const { results, total, nextOffset } = pageOfList(lines, { offset });
    return { fields: { notes: total, nextOffset }, text: results.join("\n") };
  },
});
