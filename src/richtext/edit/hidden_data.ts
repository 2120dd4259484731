// An element that an edit moves or retypes is rendered from Markdown, which lacks its hidden data attributes.
import { spliceText } from "../splice.ts";
import { attribute, type Element, elementsIn, parseTree } from "../tree.ts";
import { isHiddenData, startTag, writeAttributes } from "../view/raw.ts";

/** What the editor gives any element of its kind, or what the Markdown of a to-do decides. */
const REPLACEABLE = /^data-(?:list-item-id|trilium-task-state)$/;

const dataOf = (element: Element) => element.attrs.filter((attr) => isHiddenData(attr) && !REPLACEABLE.test(attr.name));

/** `opening` starts with a start tag, which gets the hidden data attributes of `element`. */
export function withDataOf(element: Element, opening: string): string {
  const data = dataOf(element);
  return opening.replace(/^<[^<>]*?(?=\/?>)/, (tag) => {
    const others = tag.replace(
      /\s(data-[\w-]+)="[^"]*"/g,
      (found, own) => data.some(({ name }) => name === own) ? "" : found,
    );
    return others + writeAttributes(data);
  });
}

const MAX_COMPARISONS = 40_000;

function textOf(html: string, { innerStart, innerEnd }: Element): string {
  return html.slice(innerStart, Math.min(innerEnd, innerStart + 2000)).replace(/<[^<>]*>?|&nbsp;/g, " ");
}

const wordsOf = (html: string, element: Element) => new Set(textOf(html, element).match(/[\p{L}\p{N}]+/gu));

/** An element is known by what it points at, or else by how it reads. */
function identityOf(html: string, element: Element): string {
  const target = attribute(element, "data-url") ?? attribute(element, "src") ?? attribute(element, "href");
  if (target) return `${element.tag} ${target}`;
  return startTag(element) + textOf(html, element).replace(/\s/g, "").slice(0, 100);
}

/** Gives the data attributes of each element that `after` lacks to a new element that is the same but for them. */
export function restoreHiddenData(before: string, tree: Element, after: string): string {
  if (!/\sdata-(?!list-item-id|footnote-)/.test(before)) return after;
  const stored = elementsIn(tree).slice(1);
  const openingOf = (html: string, { start, innerStart }: Element) => html.slice(start, innerStart);
  const holders = stored.filter((element) => dataOf(element).length > 0);
  if (holders.length === 0) return after;
  const written = elementsIn(parseTree(after)).slice(1);
  const kept = Map.groupBy(written, (element) => writeAttributes(dataOf(element)));
  const lost = holders.filter((element) => !kept.get(writeAttributes(dataOf(element)))?.pop());
  if (lost.length === 0) return after;

  const known = new Set(stored.map((element) => identityOf(before, element) + openingOf(before, element)));
  const added = written.filter((element) => !known.has(identityOf(after, element) + openingOf(after, element)));
  const candidates = Map.groupBy(added, (element) => identityOf(after, element));
  const heirs = new Map(lost.map((old) => [old, candidates.get(identityOf(before, old))?.shift()]));
  // A block that was both moved and reworded goes to the new block that shares most of its words.
  const taken = new Set(heirs.values());
  const free = added.filter((element) => element.isBlock && !taken.has(element) && dataOf(element).length === 0);
  const unclaimed = lost.filter((old) => old.isBlock && !heirs.get(old));
  if (unclaimed.length > 0 && unclaimed.length * free.length <= MAX_COMPARISONS) {
    const wordsByElement = new Map(free.map((element) => [element, wordsOf(after, element)]));
    for (const old of unclaimed) {
      const words = wordsOf(before, old);
      const scores = [...wordsByElement].filter(([{ tag }]) => tag === old.tag)
        .map(([element, other]) => ({
          element,
          score: 2 * words.intersection(other).size / (words.size + other.size),
        }));
      const best = scores.filter(({ score }) => score >= 0.5).sort((a, b) => b.score - a.score)[0]?.element;
      if (best && wordsByElement.delete(best)) heirs.set(old, best);
    }
  }
  const splices = [...heirs].flatMap(([old, heir]) =>
    heir ? { start: heir.start, end: heir.innerStart, text: withDataOf(old, openingOf(after, heir)) } : []
  );
  return spliceText(after, splices);
}
