import { z } from "zod";
import { UserError } from "../../../lib/errors.ts";
import { fromOneLine } from "../rendered.ts";

// A mind map as Trilium's editor, Mind Elixir, stores it. Only the fields that we use are named; the others are kept.

export interface Topic {
  id?: string;
  topic: string;
  children?: Topic[] | null;
  [field: string]: unknown;
}

const Topic: z.ZodType<Topic> = z.looseObject({
  id: z.string().optional(),
  topic: z.string(),
  children: z.lazy(() => z.array(Topic).nullish()),
});

export const MindMapJson = z.looseObject({
  nodeData: Topic,
  arrows: z.array(z.looseObject({ from: z.string(), to: z.string(), label: z.string().optional() })).optional(),
  /** A bracket beside the children of `parent`, from the one at `start` to the one at `end`. */
  summaries: z.array(
    z.looseObject({ parent: z.string(), start: z.number(), end: z.number(), label: z.string().optional() }),
  ).optional(),
});

export type MindMap = z.output<typeof MindMapJson>;

const MAX_DEPTH = 100;

export const childrenOf = (topic: Topic): Topic[] => topic.children ?? [];

/** The topic and all below it, in the order of the list. */
export function flatten(top: Topic): Topic[] {
  return [top, ...childrenOf(top).flatMap(flatten)];
}

/** The top topics of a nested list. A heading is a topic above the lines that follow it, and a bullet may be left out. */
export function parseList(text: string): Topic[] {
  const tops: Topic[] = [];
  const open: { rank: number; topic: Topic }[] = [];
  for (const line of text.split("\n").filter((line) => line.trim() && !/^\s*(?:```|~~~)/.test(line))) {
    const [, indent, marker = "", words] = /^(\s*)(?:([-*+•]|\d{1,9}[.)]|#{1,6})(?:\s|$))?(.*)$/s.exec(line)!;
    const rank = marker.startsWith("#") ? marker.length - 7 : indent!.replaceAll("\t", "    ").length;
    while (open.length > 0 && open.at(-1)!.rank >= rank) open.pop();
    if (open.length >= MAX_DEPTH) throw new UserError(`A mind map may be nested ${MAX_DEPTH} deep at most.`);
    const topic: Topic = { topic: fromOneLine(words!) };
    (open.length > 0 ? open.at(-1)!.topic.children ??= [] : tops).push(topic);
    open.push({ rank, topic });
  }
  return tops;
}
