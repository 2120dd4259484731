import { UserError } from "../../../lib/errors.ts";
import type { Edit } from "../../../richtext/mod.ts";
import { findSection, type Heading, type View } from "../../../richtext/sections.ts";
import type { NoteFormat } from "../format.ts";
import { jsonNote, readJson, valuesOf } from "../json.ts";
import { oneLine, openRendered, type Rendering } from "../rendered.ts";
import { withTopics } from "./merge.ts";
import { childrenOf, flatten, type MindMap, MindMapJson, parseList, type Topic } from "./topics.ts";

/** A nested list. Each topic is also a section, in the order of `flatten`. */
function listOf(root: Topic): View {
  let text = "";
  const headings: Heading[] = [];
  const write = (topic: Topic, depth: number): void => {
    const heading = { level: Math.min(depth + 1, 6), title: oneLine(topic.topic), start: text.length, end: 0 };
    headings.push(heading);
    text += `${"  ".repeat(depth)}- ${heading.title}`.trimEnd() + "\n";
    for (const child of childrenOf(topic)) write(child, depth + 1);
    heading.end = text.length - 1;
  };
  write(root, 0);
  return { text: text.slice(0, -1), headings };
}

function remarksOn({ nodeData, arrows = [], summaries = [] }: MindMap): string[] {
  const topics = flatten(nodeData);
  const byId = new Map(topics.map((topic) => [topic.id, topic]));
  const labelled = (line: string, label?: string): string => label ? `${line}: ${label}` : line;
  return [
    ...topics.flatMap(({ topic, tags, hyperLink, note }) => {
      const tagTexts = Array.isArray(tags) ? tags.map((tag) => tag?.text ?? tag).join(", ") : "";
      const details = Object.entries({ tags: tagTexts, link: hyperLink, note }).filter(([, value]) => value);
      return details.length > 0 ? `${topic}: ${details.map(([name, value]) => `${name} ${value}`).join("; ")}` : [];
    }),
    ...arrows.filter(({ from, to }) => byId.has(from) && byId.has(to))
      .map(({ from, to, label }) => labelled(`Arrow ${byId.get(from)!.topic} → ${byId.get(to)!.topic}`, label)),
    ...summaries.filter(({ parent }) => byId.has(parent)).map(({ parent, start, end, label }) => {
      const covered = childrenOf(byId.get(parent)!).slice(start, end + 1);
      return labelled(`Summary of ${covered.map(({ topic }) => topic).join(", ")}`, label);
    }),
  ];
}

/** A map has one central topic. Further top topics go below the first if that is `centre`, or else all go below `centre`. */
function rootOf(tops: Topic[], centre: string): Topic {
  const [first, ...others] = tops;
  if (!first) throw new UserError("A mind map needs a topic. Write a nested list, such as `- Tea` above `  - Green`.");
  if (others.length === 0) return first;
  const hasCentre = oneLine(first.topic) === oneLine(centre);
  return { topic: centre, children: hasCentre ? [...childrenOf(first), ...others] : tops };
}

/** An edit that leaves out the indentation of its first line leaves it out of that line's new siblings too. */
function withIndentation(list: string, edit: Edit): Edit {
  const indentOf = (line: string): number => line.search(/[^ ]/);
  const [first = "", ...others] = edit.replace.split("\n");
  const at = list.indexOf(edit.find);
  if (at < 0 || edit.find.includes("\n") || !others.some((line) => line.trim() && indentOf(line) === indentOf(first))) {
    return edit;
  }
  const missing = " ".repeat(Math.max(0, indentOf(list.slice(list.lastIndexOf("\n", at) + 1)) - indentOf(first)));
  return { ...edit, replace: [first, ...others.map((line) => line && missing + line)].join("\n") };
}

function newMap(text: string, title: string): string {
  return JSON.stringify(withTopics({ nodeData: { id: "root", topic: title } }, rootOf(parseList(text), title)));
}

function render(content: string): Rendering | undefined {
  if (content.trim() === "") {
    const create = (text: string): string => newMap(text, "Mind map");
    return { view: { text: "", headings: [] }, store: create, append: create, rewrite: create };
  }
  const map = readJson(MindMapJson, content);
  if (!map) return undefined;
  const view = listOf(map.nodeData);
  const save = (root: Topic): string => JSON.stringify(withTopics(map, root));
  const store = (text: string): string => save(rootOf(parseList(text), map.nodeData.topic));
  /** Gives the section's topic, or the central one, other children. A list that repeats that topic is taken to be below it. */
  const fill = (text: string, section: string | undefined, keep: (children: Topic[]) => Topic[]): string => {
    const root = structuredClone(map.nodeData);
    const topic = flatten(root)[section ? view.headings.indexOf(findSection(view, section)) : 0]!;
    const [first, ...others] = parseList(text);
    const repeats = first !== undefined && oneLine(first.topic) === oneLine(topic.topic);
    topic.children = [...keep(childrenOf(topic)), ...repeats ? childrenOf(first) : first ? [first] : [], ...others];
    return save(root);
  };
  return {
    view,
    remarks: remarksOn(map),
    store,
    interpret: (edit) => withIndentation(view.text, edit),
    append: (text, section) => fill(text, section, (children) => children),
    rewrite: (text, section) => section ? fill(text, section, () => []) : store(text),
  };
}

/** Read and edited as a nested list. */
export const MIND_MAP_NOTE: NoteFormat = {
  ...jsonNote("mindMap", MindMapJson),
  open: (content) => openRendered(content, render),
  fromText: newMap,
  hint: "Edit the list like text; append_to_note with a topic as section adds below it. Lines with > are read-only.",
  hasPreview: true,
  isDrawn: true,
  searchText: (json) => valuesOf(json, "topic"),
};
