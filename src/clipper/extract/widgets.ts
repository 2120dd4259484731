import { attribute, type DomDocument, type DomElement, type DomNode, isElement, isText, tagOf } from "./dom.ts";

const HEADINGS = "h1, h2, h3, h4, h5, h6";
const HEADING_TOOLS = ".mw-editsection, .editsection, a.headerlink, a.hash-link";
const ENCLOSED = [["q", "“", "”"], ["rt", "(", ")"], ["span.sidenote, span.marginnote", " (", ")"]] as const;

/** Shows what a reader would open with a click, and takes the site's tools out of the headings. */
export function simplifyWidgets(document: DomDocument): void {
  const byId = new Map(document.querySelectorAll("[id]").map((element) => [attribute(element, "id"), element]));
  for (const button of document.querySelectorAll("button")) {
    if (!button.parentElement?.matches(`${HEADINGS}, summary, dt`)) continue;
    // In an accordion, the button is the whole heading.
    if (button.textContent.trim() !== button.parentElement.textContent.trim()) continue;
    show(byId.get(attribute(button, "aria-controls")));
    button.replaceWith(...button.childNodes);
  }
  spellOutInlines(document);
  for (const section of document.querySelectorAll('[hidden="until-found"]')) show(section);
  labelTabs(document, byId);
  for (const box of document.querySelectorAll('li input[type="checkbox"][disabled]')) {
    box.replaceWith(box.getAttribute("checked") === null ? "☐ " : "☑ ");
  }

  for (const tool of document.querySelectorAll(HEADING_TOOLS)) {
    if (tool.matches("span") || !/[\p{L}\p{N}]/u.test(tool.textContent)) tool.remove();
  }
  for (const link of document.querySelectorAll("a[href]")) {
    const href = attribute(link, "href");
    // Readability would put a copy of the text in the link's place, and the page's own text would count as dropped.
    if (href.startsWith("javascript:")) link.setAttribute("href", "about:blank");
    const isBesideHeading = link.previousElementSibling?.matches(HEADINGS);
    if (isBesideHeading && href.startsWith("#") && /anchor|permalink/.test(attribute(link, "class"))) link.remove();
    if (!href.startsWith("#") || !link.closest(HEADINGS) || link.closest("sup")) continue;
    // A heading's link to itself is its text, or a sign such as ¶ or #.
    if (/^[\s\p{Cf}\p{Co}¶§#🔗]*$/u.test(link.textContent) && !link.querySelector("img")) link.remove();
    else if (link.textContent.trim() === link.closest(HEADINGS)!.textContent.trim()) link.removeAttribute("href");
  }
}

/** Text within a sentence that only a browser's styles set apart from its neighbours. */
function spellOutInlines(document: DomDocument): void {
  for (const [selector, open, close] of ENCLOSED) {
    for (const element of document.querySelectorAll(selector)) {
      if (!/^\s*[\p{L}\p{N}]/u.test(element.textContent)) continue;
      element.prepend(open);
      element.append(close);
    }
  }
  // A manual shows the button that it speaks of. One that ends its line, such as "Read more", is a control.
  for (const line of document.querySelectorAll("p, li, td")) {
    const nodes = line.childNodes;
    const hasWords = (node: DomNode) => isText(node) && /\p{L}/u.test(node.textContent);
    for (const node of nodes.slice(nodes.findIndex(hasWords) + 1, Math.max(0, nodes.findLastIndex(hasWords)))) {
      if (isElement(node) && tagOf(node) === "button") node.replaceWith(...node.childNodes);
    }
  }
}

function show(element: DomElement | undefined): void {
  for (const name of ["hidden", "aria-hidden", "style"]) element?.removeAttribute(name);
}

/** Shows every panel of a set of tabs, each under the name of its tab. */
function labelTabs(document: DomDocument, byId: Map<string, DomElement>): void {
  const seen = new Map<DomElement, { tabs: DomElement[]; panels: number }>();
  for (const panel of document.querySelectorAll('[role="tabpanel"]')) {
    const parent = panel.parentElement!;
    const set = seen.getOrInsertComputed(parent, () => {
      const list = parent.querySelector('[role="tablist"]') ?? parent.previousElementSibling;
      return { tabs: list?.querySelectorAll('[role="tab"]') ?? [], panels: 0 };
    });
    const tab = byId.get(attribute(panel, "aria-labelledby")) ?? set.tabs[set.panels];
    set.panels++;
    show(panel);
    if (!tab?.matches('[role="tab"]') || !panel.textContent.trim()) continue;
    const [line, name] = [document.createElement("p"), document.createElement("strong")];
    name.textContent = tab.textContent.slice(0, 200);
    line.append(name);
    panel.prepend(line);
  }
  for (const { tabs } of seen.values()) for (const tab of tabs) tab.remove();
}
