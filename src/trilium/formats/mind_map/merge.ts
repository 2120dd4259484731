import { fromOneLine, oneLine } from "../rendered.ts";
import { childrenOf, flatten, type MindMap, type Topic } from "./topics.ts";

// The list shows no ids. So each written topic is matched to the stored one that it continues, and takes over its fields.

type Matches = Map<Topic, Topic>;

/** A topic's words as they come back from the list. */
const wordsOf = ({ topic }: Topic): string => fromOneLine(oneLine(topic));

/** Past this many pairs of siblings, renamed ones are paired by their order alone. */
const MAX_COMPARISONS = 10_000;

/** Shared children count most, then shared words. */
function likeness(a: Topic, b: Topic): number {
  const children = (topic: Topic): Set<string> => new Set(childrenOf(topic).map(wordsOf));
  const words = ({ topic }: Topic): Set<string> => new Set(topic.toLowerCase().match(/[\p{L}\p{N}]+/gu));
  return 10 * children(a).intersection(children(b)).size + words(a).intersection(words(b)).size;
}

/** For each written topic that continues one, the stored topic. */
function matchTopics(storedRoot: Topic, writtenRoot: Topic): Matches {
  const matches: Matches = new Map();
  const taken = new Set<Topic>();
  const [stored, written] = [flatten(storedRoot), flatten(writtenRoot)];
  const [storedByWords, writtenByWords] = [Map.groupBy(stored, wordsOf), Map.groupBy(written, wordsOf)];
  /** How many more topics have these words now. A topic that was only moved has 0. */
  const growth = (topic: Topic): number =>
    (writtenByWords.get(wordsOf(topic))?.length ?? 0) - (storedByWords.get(wordsOf(topic))?.length ?? 0);

  function match(next: Topic, old: Topic): void {
    matches.set(next, old);
    taken.add(old);
    const [olds, nexts] = [childrenOf(old), childrenOf(next)];
    const pairs: Matches = new Map();
    const pair = (child: Topic, former: Topic | undefined): void => {
      if (!former || taken.has(former) || pairs.has(child) || matches.has(child)) return;
      pairs.set(child, former);
      taken.add(former);
    };
    const isSameCount = olds.length === nexts.length;
    const isSame = (a: Topic, b: Topic | undefined): boolean => b !== undefined && wordsOf(a) === wordsOf(b);
    if (isSameCount) nexts.forEach((child, at) => isSame(child, olds[at]) && pair(child, olds[at]));
    const namesakes = Map.groupBy(olds, wordsOf);
    for (const child of nexts.filter((child) => !pairs.has(child))) {
      const free = (namesakes.get(wordsOf(child)) ?? []).filter((former) => !taken.has(former));
      pair(child, free.find((former) => likeness(child, former) >= 10) ?? free[0]);
    }

    // What is left was renamed, if it resembles a topic that is gone or stands in its place.
    const gone = olds.filter((former) => !taken.has(former) && growth(former) < 0);
    const come = nexts.filter((child) => !pairs.has(child) && growth(child) > 0);
    if (gone.length * come.length <= MAX_COMPARISONS) {
      const scored = come.flatMap((child) => gone.map((former) => ({ child, former, score: likeness(child, former) })));
      for (const { child, former, score } of scored.sort((a, b) => b.score - a.score)) {
        if (score > 0) pair(child, former);
      }
    }
    const [isGone, hasCome] = [new Set(gone), new Set(come)];
    const places = new Map(olds.map((former, at) => [former, at]));
    let place = 0;
    for (const child of nexts) {
      if (hasCome.has(child) && isGone.has(olds[place]!)) pair(child, olds[place]);
      if (pairs.has(child)) place = places.get(pairs.get(child)!)! + 1;
    }
    for (const [child, former] of pairs) matches.set(child, former);
    for (const [child, former] of pairs) match(child, former);
  }

  match(writtenRoot, storedRoot);
  for (const moved of written) {
    const old = matches.has(moved) ? undefined : storedByWords.get(wordsOf(moved))?.find((each) => !taken.has(each));
    if (old) match(moved, old);
  }
  return matches;
}

function build(written: Topic, matches: Matches): Topic {
  const old = matches.get(written);
  const topic: Topic = old ? { ...old } : { id: crypto.randomUUID().replaceAll("-", "").slice(-16), topic: "" };
  if (!old || wordsOf(old) !== wordsOf(written)) topic.topic = written.topic;
  const children = childrenOf(written).map((child) => build(child, matches));
  if (children.length > 0 || old?.children) topic.children = children;
  return topic;
}

/** The map with the written topics. Arrows and summaries follow their topics, and go when those do. */
export function withTopics(map: MindMap, written: Topic): MindMap {
  const nodeData = build(written, matchTopics(map.nodeData, written));
  const byId = (root: Topic): Map<string | undefined, Topic> => new Map(flatten(root).map((each) => [each.id, each]));
  const [before, after] = [byId(map.nodeData), byId(nodeData)];
  const summaries = map.summaries?.flatMap((summary) => {
    const parent = before.get(summary.parent);
    if (!parent) return summary;
    const covered = new Set(childrenOf(parent).slice(summary.start, summary.end + 1).map(({ id }) => id));
    const isCovered = ({ id }: Topic): boolean => covered.has(id);
    const holder = [after.get(summary.parent), ...after.values()].find((each) => each?.children?.some(isCovered));
    if (!holder) return [];
    const [start, end] = [holder.children!.findIndex(isCovered), holder.children!.findLastIndex(isCovered)];
    return { ...summary, parent: holder.id!, start, end };
  });
  const arrows = map.arrows?.filter(({ from, to }) => [from, to].every((id) => after.has(id) || !before.has(id)));
  return { ...map, nodeData, arrows, summaries };
}
