import { parseHTML } from "linkedom";
import { defaultTreeAdapter, type DefaultTreeAdapterMap, parse, serialize, type TreeAdapter } from "parse5";
import { UserError } from "../../core/errors.ts";
import { PAGE_BYTES, PAGE_DEPTH, PAGE_ELEMENTS } from "../limits.ts";

/** The part of the DOM that the clipper uses. Deno has no DOM types, and linkedom's own lean on them. */
export interface DomNode {
  nodeType: number;
  textContent: string;
  childNodes: DomNode[];
  remove(): void;
  normalize(): void;
  before(node: DomNode | string): void;
  replaceWith(...nodes: (DomNode | string)[]): void;
}

export interface DomElement extends DomNode {
  tagName: string;
  children: DomElement[];
  parentElement: DomElement | null;
  previousElementSibling: DomElement | null;
  ownerDocument: DomDocument;
  getAttribute(name: string): string | null;
  getAttributeNames(): string[];
  setAttribute(name: string, value: string): void;
  removeAttribute(name: string): void;
  append(...nodes: (DomNode | string)[]): void;
  closest(selector: string): DomElement | null;
  matches(selector: string): boolean;
  querySelector(selector: string): DomElement | null;
  querySelectorAll(selector: string): DomElement[];
}

export interface DomDocument extends Pick<DomElement, "querySelector" | "querySelectorAll"> {
  body: DomElement;
  createElement(tag: string): DomElement;
}

const ATTRIBUTES = 5 * PAGE_ELEMENTS;
const SPECIAL_CHARACTERS = 250_000;

export function isElement(node: DomNode): node is DomElement {
  return node.nodeType === 1;
}

export function isText(node: DomNode): boolean {
  return node.nodeType === 3;
}

/** Readability renames elements in upper case, and the parser in lower. */
export function tagOf(element: DomElement): string {
  return element.tagName.toLowerCase();
}

export function attribute(element: DomElement | null, name: string): string {
  return element?.getAttribute(name)?.trim() ?? "";
}

/**
 * Parses as a browser does, which linkedom alone does not, and writes the result out with every tag in place. A worker
 * that runs out of memory ends the process, so the tree is measured while it grows: unclosed formatting tags are copied
 * into each later paragraph, and a small page can ask for an enormous tree.
 */
export function normalise(html: string): string {
  let elements = 0, attributes = 0, attributeText = 0, depth = 0;
  const refuseIf = (exceeded: boolean, what: string): void => {
    if (exceeded) throw new UserError(`the page has ${what}`);
  };
  const countElement = (): void =>
    refuseIf(
      ++elements > PAGE_ELEMENTS,
      `more than ${PAGE_ELEMENTS.toLocaleString("en")} elements, which is the limit`,
    );
  const treeAdapter: TreeAdapter<DefaultTreeAdapterMap> = {
    ...defaultTreeAdapter,
    createElement(tag, namespace, attrs) {
      countElement();
      attributes += attrs.length;
      for (const { name, value } of attrs) attributeText += name.length + value.length;
      refuseIf(attributes > ATTRIBUTES || attributeText > 2 * PAGE_BYTES, "more attributes than can be read");
      return defaultTreeAdapter.createElement(tag, namespace, attrs);
    },
    appendChild(parent, node) {
      if (node.nodeName !== "#comment") defaultTreeAdapter.appendChild(parent, node);
    },
    onItemPush: () => refuseIf(++depth > PAGE_DEPTH, `elements nested more than ${PAGE_DEPTH} deep`),
    onItemPop: () => void depth--,
  };
  const normalised = serialize(parse(html, { scriptingEnabled: false, treeAdapter }), { scriptingEnabled: false });

  // linkedom makes a node of each character reference, and may see tags in what a browser takes for text. Counting the
  // characters that either needs, beyond the four of each known element, bounds both.
  const special = /[<>&\u00a0]/g;
  for (let count = -4 * elements; special.test(normalised);) {
    refuseIf(++count > SPECIAL_CHARACTERS, "more special characters than can be read");
  }
  return normalised;
}

/**
 * The document gets no address, or linkedom would lend it the worker's own. Links are resolved later, where their total
 * size is counted.
 */
export function toDocument(normalised: string): DomDocument {
  return (parseHTML(normalised, { location: {} }) as unknown as { document: DomDocument }).document;
}
