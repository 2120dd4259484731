import { checkSize } from "../limits.ts";
import { newEnv, parseBlocks, parseInline } from "../markdown/parser.ts";
import { textOf } from "../markdown/render_inline.ts";
import { cleanText, type Source } from "../source.ts";
import type { Block } from "./block.ts";
import { writeInline } from "./inline.ts";
import { parseNote } from "./note.ts";
import { headingOf, withoutFrontMatter } from "./view.ts";

export interface Task {
  /** The task's first line as the view shows it after the checkbox. */
  text: string;
  /** What the view shows between the checkbox's brackets. */
  mark: string;
  /** Neither ticked nor cancelled. */
  isOpen: boolean;
  heading?: string;
  /** How many list items it lies in, apart from its own. */
  depth: number;
}

function taskOf(mark: string, markdown: string, depth: number, heading: string | undefined): Task[] {
  const text = markdown.split("\n", 1)[0]!.trimEnd();
  // Templates leave empty checkboxes behind.
  return text ? [{ text, mark, isOpen: !/^[x-]$/i.test(mark), depth, ...heading && { heading } }] : [];
}

function tasksInHtml(html: string): Task[] {
  const tasks: Task[] = [];
  if (!html.includes("todo-list")) return tasks;
  let heading: string | undefined;
  const visit = (block: Block, depth: number): void => {
    heading = headingOf(block)?.title ?? heading;
    if (block.kind !== "task") {
      return block.children.forEach((child) => visit(child, depth + Number(block.kind === "item")));
    }
    tasks.push(...taskOf(block.head, writeInline(block.children[0]?.pieces ?? [], "paragraph"), depth, heading));
  };
  visit(parseNote(html).root, -1);
  return tasks;
}

/** People can give states of their own a symbol, so any punctuation counts. */
const CHECKBOX = /^\[([ xX]|[^\w\s[\]])\][ \t]+/;

function tasksInMarkdown(text: string): Task[] {
  const env = newEnv(text);
  const tokens = parseBlocks(text, env);
  let [heading, depth] = [undefined as string | undefined, -1];
  return tokens.flatMap(({ type, nesting, content }, index) => {
    if (type.startsWith("list_item")) depth += nesting;
    if (tokens[index - 1]?.type === "heading_open") heading = textOf(parseInline(content, env));
    const box = type === "inline" && tokens[index - 2]?.type === "list_item_open" && CHECKBOX.exec(content);
    return box ? taskOf(box[1]!, content.slice(box[0].length), depth, heading) : [];
  });
}

export function listTasks({ kind, content }: Source): Task[] {
  return kind === "html" ? tasksInHtml(content) : tasksInMarkdown(withoutFrontMatter(cleanText(checkSize(content))));
}
