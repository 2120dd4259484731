import { TASK_STATES } from "../syntax.ts";
import { attribute, type Element, hasClass } from "../tree.ts";
import type { Block } from "./block.ts";
import { footnoteLabel } from "./pieces.ts";
import { hasOnly, isBlank, onlyElements } from "./raw.ts";
import type { Reader } from "./reader.ts";

/** A list's head is `bullet`, `todo`, or the number it starts at. */
export function readList(reader: Reader, list: Element): Block | undefined {
  const items = onlyElements(reader.html, list);
  if (!items?.length || items.some((item) => item.tag !== "li")) return;
  if (hasClass(list, "todo-list")) return readTodoList(reader, list, items);
  const head = list.tag === "ul" ? "bullet" : attribute(list, "start") ?? "1";
  if (!hasOnly(list, list.tag === "ol" ? "start" : "") || !/^(?:bullet|0|[1-9]\d{0,7})$/.test(head)) return;
  if (!items.every((item) => hasOnly(item))) return;
  const blocks = items.map((item) => reader.block("item", "", item, reader.blocks(item.children)));
  return reader.block("list", head, list, blocks);
}

/** What the view shows between the brackets of a to-do's checkbox. */
function markOf(item: Element, box: Element): string {
  if (attribute(box, "checked") !== undefined) return "x";
  const state = attribute(item, "data-trilium-task-state") ?? "";
  return TASK_STATES.entries().find(([, name]) => name === state)?.[0] ?? (/^[\w-]+$/.test(state) ? `=${state}` : " ");
}

/** Ignores unknown attributes, since showing the list as raw HTML would hide all its tasks. */
function readTodoList(reader: Reader, list: Element, items: Element[]): Block | undefined {
  const labels = items.map((item) => {
    const label = item.children.find((node) => !isBlank(reader.html, node));
    if (label?.type !== "element" || label.isBlock || !hasClass(label, "todo-list__label")) return;
    const [box, description, ...others] = onlyElements(reader.html, label) ?? [];
    if (box?.tag !== "input" || others.length || (description && description.tag !== "span")) return;
    return { item, label, box, description };
  });
  if (!labels.every((label) => label !== undefined)) return;
  const blocks = labels.map(({ item, label, box, description }) => {
    const rest = item.children.slice(item.children.indexOf(label) + 1);
    // A first line that has attributes, such as a block id, is stored as a paragraph after the label.
    const next = description ? undefined : rest.find((node) => !isBlank(reader.html, node));
    const paragraph = next?.type === "element" && next.tag === "p" && !next.unclosed ? next : undefined;
    if (paragraph) rest.splice(0, rest.indexOf(paragraph) + 1);
    const line = description ?? paragraph;
    const outer = paragraph ? { start: label.start, end: paragraph.end } : label;
    const inner = line ?? { start: label.innerEnd, end: label.innerEnd };
    const task = reader.block("task", markOf(item, box), outer, reader.blocks(line?.children ?? []), inner);
    return reader.block("item", "", item, [task, ...reader.blocks(rest)]);
  });
  return reader.block("list", "todo", list, blocks);
}

export function readFootnotes(reader: Reader, list: Element): Block | undefined {
  if (attribute(list, "data-footnote-section") === undefined) return;
  const entries = (onlyElements(reader.html, list) ?? []).map((item) => {
    const [backLink, content, ...others] = onlyElements(reader.html, item) ?? [];
    const label = footnoteLabel(item);
    if (!label || !backLink || !content || others.length || !hasClass(content, "footnote-content")) return;
    return { item, label, content };
  });
  if (entries.length === 0 || !entries.every((entry) => entry !== undefined)) return;
  if (new Set(entries.map(({ label }) => label)).size < entries.length) return;
  const footnotes = entries.map(({ item, label, content }) =>
    reader.block("footnote", label, item, reader.blocks(content.children), content)
  );
  return reader.block("footnotes", "", list, footnotes);
}
