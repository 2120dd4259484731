// One spelling for the HTML texts that differ only in how Trilium's editor writes the same document.
import { decodeHTML } from "entities";
import { RAW_TEXT } from "./guard/tags.ts";
import { type TagToken, tokenize } from "./tokens.ts";

/** The editor nests these in its own order, so they count as properties of the text. */
const FORMATTING = /^(?:a|span|strong|em|u|del|code|kbd|mark|sub|sup)$/;
/** The editor adds and drops these around what they hold. */
const WRAPPER = /^(?:p|div|figure|thead|tbody)$/;
/** The editor turns their `align` into a style. */
const ALIGNED = /^(?:p|div|h[1-6]|t[dh])$/;
/** It moves a cell's `align` to a paragraph in the cell. */
const ALIGNED_IN_CELL = /(<t[dh]\b[^<>]*)><p( style="text-align:\w+;")>/g;
const SYNONYMS = new Map(Object.entries({ b: "strong", i: "em", s: "del" }));

/** List items get ids and collapsibles a class. Links and to-dos lose tooltips, and code a language that is switched off. */
function isEditorsOwn(tag: string, attribute: string): boolean {
  return attribute === "data-list-item-id" || attribute === "spellcheck" ||
    (attribute === "title" && (tag === "a" || tag === "li")) ||
    (attribute === "class" && (tag === "details" || tag === "code"));
}

function spellingOf(name: string, { attributes }: TagToken): string {
  const kept = attributes.filter((each) => !isEditorsOwn(name, each.name)).flatMap((each) => {
    if (each.name === "style" && each.value === "text-align:left;") return [];
    if (name === "figure" && each.name === "class" && each.value === "table") return [];
    if (each.name !== "align" || !ALIGNED.test(name)) return [each];
    return each.value === "left" ? [] : [{ ...each, name: "style", value: `text-align:${each.value};` }];
  });
  return `<${[name, ...kept.map((each) => `${each.name}=${JSON.stringify(each.value)}`).sort()].join(" ")}>`;
}

/** Only for comparing. Journals hold hashes of it, so after a change here their undo is refused more often. */
export function normalForm(written: string): string {
  const html = written.replace(ALIGNED_IN_CELL, "$1$2><p>");
  const parts: string[] = [];
  const open: { name: string; spelling: string }[] = [];
  let [done, gap, formatting, isInCode] = [0, "", "", false];
  const add = (part: string): void => {
    parts.push(parts.length > 0 ? gap + part : part);
    gap = "";
  };
  const addText = (text: string): void => {
    const current = open.map(({ spelling }) => spelling).sort().join("");
    for (const [word, space] of decodeHTML(text).matchAll(isInCode ? /[^]+/g : /(\s+)|\S+/g)) {
      if (space) gap ||= " ";
      else {
        add((current === formatting ? "" : `{${current}}`) + word);
        formatting = current;
      }
    }
  };
  for (const token of tokenize(html, RAW_TEXT)) {
    addText(html.slice(done, token.start));
    done = token.end;
    if (token.type !== "start" && token.type !== "end") continue;
    const name = SYNONYMS.get(token.name) ?? token.name;
    const spelling = token.type === "start" ? spellingOf(name, token) : `</${name}>`;
    if (name === "pre") isInCode = token.type === "start";
    if (!FORMATTING.test(name)) {
      gap = "\n";
      if (!WRAPPER.test(name) || spelling.includes(" ")) add(spelling);
      gap = "\n";
    } else if (token.type === "start") {
      open.push({ name, spelling });
      // An anchor or an icon has no text to carry it.
      if (html.startsWith("</", token.end)) add(spelling);
    } else {
      const index = open.findLastIndex((each) => each.name === name);
      if (index >= 0) open.splice(index, 1);
    }
  }
  addText(html.slice(done));
  return parts.join("");
}
