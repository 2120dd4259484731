import { z } from "zod";
import { pageOfList } from "../../lib/paging.ts";
import type { TreeEntry } from "../../trilium/operations/tree.ts";
import { defineTool } from "../define.ts";
import { NoteId, Offset } from "../shared/params.ts";

function treeLine(
  { noteId, title = "[protected]", type, level, childrenBelow, isClone, isArchived }: TreeEntry,
): string {
  const marks = [noteId, type !== "text" && type, isClone && "clone", isArchived && "archived"].filter(Boolean);
  const below = childrenBelow ? ` +${childrenBelow}` : "";
  return `${"  ".repeat(level)}${title.replace(/\s+/g, " ").slice(0, 200)} (${marks.join(", ")})${below}`;
}

export const getTree = defineTool({
  name: "get_tree",
  access: "read",
  compact: true,
  description:
    "The tree below a note (default root) as an indented list of titles and ids. +N counts children not shown.",
  hint: "Browse with get_tree.",
  input: { noteId: NoteId.optional(), depth: z.int().min(1).max(100).default(3), offset: Offset },
  async run({ noteId = "root", depth, offset }, { trilium }) {
    const lines = (await trilium.treeOf(noteId, depth, offset ?? 0)).map(treeLine);
    const { results, total, nextOffset } = pageOfList(lines, { offset });
    return { fields: { notes: total, nextOffset }, text: results.join("\n") };
  },
});

export const listTasks = defineTool({
  name: "list_tasks",
  access: "read",
  compact: true,
  description:
    "List open checkboxes across notes, by note and heading. To tick one, have edit_note replace `[ ] text` with `[x] text`.",
  input: { ancestorNoteId: NoteId.optional(), includeDone: z.boolean().optional(), offset: Offset },
  async run({ ancestorNoteId, includeDone, offset }, { trilium }) {
    const notes = await trilium.tasksUnder(ancestorNoteId);
    // A fixed order of notes, so that pages follow on from each other.
    const tasks = notes
      .map(({ noteId, title, tasks }) => ({ name: `${title.replace(/\s+/g, " ")} (${noteId})`, tasks }))
      .sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }))
      .flatMap(({ name, tasks }) =>
        tasks.filter(({ isOpen }) => includeDone || isOpen).map(({ text, mark, heading, depth }) => ({
          place: heading ? `${name} > ${heading}` : name,
          line: `${"  ".repeat(depth)}- [${mark}] ${text}`,
        }))
      );
    const lines = tasks.map(({ place, line }, index) =>
      index === (offset ?? 0) || place !== tasks[index - 1]?.place ? `${place}\n${line}` : line
    );
    const { results, total, nextOffset } = pageOfList(lines, { offset });
    return { fields: { tasks: total, nextOffset }, text: results.join("\n") || undefined };
  },
});
