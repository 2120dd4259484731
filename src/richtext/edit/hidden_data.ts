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

/** An element is known by what it points at, or else by how it reads. */
function identityOf(html: string, element: Element): string {
  const target = attribute(element, "data-url") ?? attribute(element, "src") ?? attribute(element, "href");
  if (target) return `${element.tag} ${target}`;
  const text = html.slice(element.innerStart, Math.min(element.innerEnd, element.innerStart + 2000));
  return startTag(element) + text.replace(/<[^<>]*>?|&nbsp;|\s/g, "").slice(0, 100);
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
  return spliceText(
    after,
    lost.flatMap((old) => {
      const heir = candidates.get(identityOf(before, old))?.shift();
      return heir ? { start: heir.start, end: heir.innerStart, text: withDataOf(old, openingOf(after, heir)) } : [];
    }),
  );
}
