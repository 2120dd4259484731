import { parseHTML } from "linkedom";
import { defaultTreeAdapter, type DefaultTreeAdapterMap, parse, type TreeAdapter } from "parse5";
import { UserError } from "../../lib/errors.ts";
import { PAGE_ATTRIBUTES, PAGE_BYTES, PAGE_DEPTH, PAGE_ELEMENTS } from "../limits.ts";

/** The part of the DOM that the clipper uses. Deno has no DOM types, and linkedom's own lean on them. */
export interface DomNode {
  nodeType: number;
  textContent: string;
  childNodes: DomNode[];
  remove(): void;
  before(node: DomNode | string): void;
  replaceWith(...nodes: (DomNode | string)[]): void;
}

export interface DomElement extends DomNode {
  tagName: string;
  children: DomElement[];
  parentElement: DomElement | null;
  previousElementSibling: DomElement | null;
  nextElementSibling: DomElement | null;
  ownerDocument: DomDocument;
  getAttribute(name: string): string | null;
  getAttributeNames(): string[];
  setAttribute(name: string, value: string): void;
  removeAttribute(name: string): void;
  append(...nodes: (DomNode | string)[]): void;
  prepend(node: DomNode | string): void;
  replaceChildren(): void;
  closest(selector: string): DomElement | null;
  matches(selector: string): boolean;
  querySelector(selector: string): DomElement | null;
  querySelectorAll(selector: string): DomElement[];
}

export interface DomDocument extends Pick<DomElement, "append" | "querySelector" | "querySelectorAll"> {
  body: DomElement;
  createElement(tag: string): DomElement;
}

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
 * Parses as a browser does, which linkedom's own parser does not, and copies the tree node by node, so that the document
 * holds exactly what was counted. The empty `location` keeps linkedom from using the worker's URL. Links are resolved
 * later, where their total size is counted.
 */
export function toDocument(html: string): DomDocument {
  const { document } = parseHTML("", { location: {} }) as unknown as { document: DomDocument };
  const copyChildren = (from: DefaultTreeAdapterMap["parentNode"], to: Pick<DomElement, "append">): void => {
    for (const node of from.childNodes.splice(0)) {
      if ("value" in node) to.append(node.value);
      if (!("tagName" in node)) continue;
      const element = document.createElement(node.tagName.toLowerCase());
      // linkedom puts each new attribute first.
      for (const { name, value } of node.attrs.toReversed()) element.setAttribute(name, value);
      to.append(element);
      copyChildren(node, element);
    }
  };
  copyChildren(parse(html, { scriptingEnabled: false, treeAdapter: countingAdapter() }), document);
  return document;
}

/**
 * A worker that runs out of memory ends the process, so the tree is measured while it grows: unclosed formatting tags
 * are copied into each later paragraph, and a small page can ask for an enormous tree.
 */
function countingAdapter(): TreeAdapter<DefaultTreeAdapterMap> {
  let elements = 0, attributes = 0, attributeText = 0, depth = 0;
  const refuse = (what: string): never => {
    throw new UserError(`the page has ${what}`);
  };
  const countAttributes = (attrs: { name: string; value: string }[]): void => {
    attributes += attrs.length;
    for (const { name, value } of attrs) attributeText += name.length + value.length;
    if (attributes > PAGE_ATTRIBUTES || attributeText > PAGE_BYTES) refuse("more attributes than can be read");
  };
  return {
    ...defaultTreeAdapter,
    createElement(tag, namespace, attrs) {
      if (++elements > PAGE_ELEMENTS) {
        refuse(`more than ${PAGE_ELEMENTS.toLocaleString("en")} elements, which is the limit`);
      }
      countAttributes(attrs);
      return defaultTreeAdapter.createElement(tag, namespace, attrs);
    },
    adoptAttributes(recipient, attrs) {
      countAttributes(attrs);
      defaultTreeAdapter.adoptAttributes(recipient, attrs);
    },
    appendChild(parent, node) {
      if (node.nodeName !== "#comment") defaultTreeAdapter.appendChild(parent, node);
    },
    onItemPush() {
      if (++depth > PAGE_DEPTH) refuse(`elements nested more than ${PAGE_DEPTH} deep`);
    },
    onItemPop: () => void depth--,
  };
}
