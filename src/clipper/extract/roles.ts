import { attribute, type DomElement, tagOf } from "./dom.ts";

/**
 * What an element's own markup says that it is.
 * - `hidden`: not shown, or a control with no meaning in a note.
 * - `clutter`: the site's navigation, advertising, comments and the like.
 * - `margin`: a header, footer or sidebar, which may be the site's or the article's own.
 * - `callout`: a note or warning in a box.
 * - `footnotes`: one footnote or a list of them.
 */
export type Role = "hidden" | "clutter" | "margin" | "callout" | "footnotes";

const oneOf = (words: string): RegExp => new RegExp(`(?:^| )(?:${words.replaceAll(" ", "|")})(?= |$)`);

const UNSEEN_TAGS = oneOf("script style noscript template svg button input select textarea dialog object embed");
const UNSEEN_STYLE = /(^|;)\s*(display\s*:\s*none|visibility\s*:\s*hidden)/i;
const CLUTTER_ROLES = oneOf("navigation menu menubar toolbar tablist search banner contentinfo dialog alertdialog");
const CLUTTER_NAMES = oneOf(
  "ads? advert\\w* adsense dfp sponsor\\w* promo\\w* outbrain taboola share\\w* sharing social follow related\\w* " +
    "recommend\\w* recirc\\w* trending popular teasers? newsletter\\w* subscri\\w+ signup cta comments? disqus " +
    "respond replies cookies? consent gdpr popup modal breadcrumbs? pagination pager nav navbar navigation navbox " +
    "navheader navfooter menu toolbar toc byline dateline author bio meta metadata tags noprint hidden " +
    "visuallyhidden feedback",
);
/** These describe what an element has, as in "has-sidebar", or file a post, as in "tag-social". */
const STATE_CLASSES = /(?<=^|\s)(has|with|no|is|tag|category|topic)[-_]\S+/g;
const DISCUSSION_ID = /^(comments?|respond|related(.(posts|articles|stories))?|share|newsletter)$/i;
const MARGIN_NAMES = oneOf("sidebar\\w* rail header footer masthead banner widget");
const FOOTNOTE_NAMES = oneOf("footnotes? endnotes? sidenotes? marginnote footdef reflist references bibliography");
const BOX_NAMES = oneOf("admonition\\w* callout alert notice notecard hint custom.block");
/** The editor's five kinds of box, each with the names that sites use for it. */
const CALLOUTS = Object.entries({
  caution: oneOf("caution danger error"),
  warning: oneOf("warning warn attention"),
  important: oneOf("important"),
  tip: oneOf("tip hint success"),
  note: oneOf("note info seealso"),
});

/** `hasHeading` says whether the element begins with a heading, or is one. */
export function roleOf(element: DomElement, { hasHeading }: { hasHeading: boolean }): Role | undefined {
  const [tag, role] = [tagOf(element), attribute(element, "role")];
  if (UNSEEN_TAGS.test(tag) || isHidden(element)) return "hidden";
  if (tag === "nav" || CLUTTER_ROLES.test(role)) return "clutter";
  const id = wordsIn(attribute(element, "id"));
  const classes = wordsIn(attribute(element, "class").replace(STATE_CLASSES, ""));
  const names = `${classes} ${isAnchor(element, classes, hasHeading) ? "" : id}`;
  const type = `${role} ${attribute(element, "epub:type")}`;
  if (FOOTNOTE_NAMES.test(`${names} ${wordsIn(type)}`)) return "footnotes";
  if (CLUTTER_NAMES.test(names) && !isDataCell(element)) return "clutter";
  if (calloutOf(element)) return "callout";
  if (/^(aside|header|footer|form)$/.test(tag) || role === "complementary" || MARGIN_NAMES.test(names)) return "margin";
  return undefined;
}

/** A cell's class names its column, as in "author", unless the cell lays out a part of the page. */
function isDataCell(element: DomElement): boolean {
  return /^t[dh]$/.test(tagOf(element)) && !element.querySelector("div, ul, table, form, a ~ a");
}

/** An id that is made from a heading or term names a topic, as in "http-headers", and says nothing of a function. */
function isAnchor(element: DomElement, classes: string, hasHeading: boolean): boolean {
  const tag = tagOf(element);
  if (/^(h\d|dt|dl|li|p|pre|table|tr|figure|a|span)$/.test(tag)) return true;
  if (!hasHeading) return false;
  // Readers' comments are under a heading too. Unlike a chapter on comments, they come as a list or with a form.
  if (DISCUSSION_ID.test(attribute(element, "id"))) {
    return !element.querySelector("form, article, [class*=comment], time") && isAmongSections(element);
  }
  return tag === "section" || /\b(sect\w*|chapter)\b/.test(classes) ||
    attribute(element, "id").toLowerCase().replace(/[^a-z]/g, "") ===
      letters(element.querySelector("h1, h2, h3, h4, h5, h6"));
}

function letters(element: DomElement | null): string | undefined {
  return element?.textContent.toLowerCase().replace(/[^a-z]/g, "");
}

/** Whether the element is one of several sections of its kind, or the text goes on after it. */
function isAmongSections(element: DomElement): boolean {
  return element.nextElementSibling?.matches("p") ||
    [element.parentElement, element.previousElementSibling, element.nextElementSibling].some((other) =>
      other?.tagName === element.tagName && attribute(other, "class") === attribute(element, "class") &&
      attribute(other, "id") !== ""
    );
}

function isHidden(element: DomElement): boolean {
  return element.getAttribute("hidden") !== null || UNSEEN_STYLE.test(attribute(element, "style")) ||
    attribute(element, "aria-hidden") === "true";
}

/** The kind of box that the element is, in the editor's terms. */
export function calloutOf(element: DomElement): string | undefined {
  const tag = tagOf(element);
  if (!/^(aside|div|section|blockquote|p)$/.test(tag)) return undefined;
  const classes = attribute(element, "class").toLowerCase();
  const words = wordsIn(attribute(element, "class"));
  // These are the parts of a box, as in "admonition-title".
  if (/(title|heading|header|icon|content|body)(?![a-z])/.test(classes)) return undefined;
  const isBox = BOX_NAMES.test(words) || /^doc-(tip|notice)$/.test(attribute(element, "role"));
  // Without a word for a box, only a whole class counts: "release-note" and "author-info" are none.
  const kind = CALLOUTS.find(([, names]) => names.test(isBox || tag === "aside" ? words : classes))?.[0];
  return kind ?? (isBox ? "note" : undefined);
}

/** An aside that is no footnote. */
export function isSidebar(element: DomElement): boolean {
  return tagOf(element) === "aside" && roleOf(element, { hasHeading: false }) === "margin";
}

/** "mainNav-item" gives "main nav item". */
function wordsIn(names: string): string {
  return names.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase().replace(/[^a-z]+/g, " ").trim();
}
