import type { Block } from "./block.ts";
import { writeInline } from "./inline.ts";
import { parseNote } from "./note.ts";
import { headingOf } from "./view.ts";

export interface Task {
  /** The task's first line as the view shows it after the checkbox. */
  text: string;
  done: boolean;
  heading?: string;
  /** How many list items it lies in, apart from its own. */
  depth: number;
}

export function listTasks(html: string): Task[] {
  const tasks: Task[] = [];
  if (!html.includes("todo-list")) return tasks;
  let heading: string | undefined;
  const visit = (block: Block, depth: number): void => {
    heading = headingOf(block)?.title ?? heading;
    if (block.kind !== "task") {
      return block.children.forEach((child) => visit(child, depth + Number(block.kind === "item")));
    }
    const text = writeInline(block.children[0]?.pieces ?? [], "paragraph").split("\n", 1)[0]!;
    // Templates leave empty checkboxes behind.
    if (text) tasks.push({ text, done: block.head === "x", depth, ...heading && { heading } });
  };
  visit(parseNote(html).root, -1);
  return tasks;
}
