// The HTML that Trilium's editor uses for to-dos, code, formulas, includes, images and footnotes.
import { escapeAttribute, escapeHtml } from "../../lib/text.ts";
import { languageMime, TASK_STATES } from "../syntax.ts";

export interface Footnote {
  id: string;
  index: number;
}

export function task(done: boolean, description: string): string {
  const box = `<input type="checkbox"${done ? ' checked="checked"' : ""} disabled="disabled">`;
  return `<label class="todo-list__label">${box}<span class="todo-list__label__description">${description}</span></label>`;
}

/** The attributes of a to-do's `<li>`, for the mark in its checkbox. */
export function taskState(mark: string): string {
  const known = TASK_STATES.get(mark);
  if (known) return ` data-trilium-task-state="${known}" title="${known[0]!.toUpperCase()}${known.slice(1)}"`;
  return mark[0] === "=" ? ` data-trilium-task-state="${mark.slice(1)}"` : "";
}

export function codeBlock(language: string, code: string): string {
  const mime = languageMime(language);
  const spellcheck = mime === "mermaid" ? ' spellcheck="false"' : "";
  return `<pre${spellcheck}><code class="language-${mime}">${escapeHtml(code)}</code></pre>`;
}

export function formula(tex: string, display: boolean): string {
  return `<span class="math-tex">\\${display ? "[" : "("}${escapeHtml(tex)}\\${display ? "]" : ")"}</span>`;
}

export function include(noteId: string, size = "medium"): string {
  return `<section class="include-note" data-note-id="${noteId}" data-box-size="${size}">&nbsp;</section>`;
}

export function includeAttachment(attachmentId: string, size = "medium"): string {
  return `<figure class="include-note" data-attachment-id="${attachmentId}" data-box-size="${size}"></figure>`;
}

export function preview(kind: string, url: string, title: string): string {
  const [tag, className] = kind === "card" ? ["section", "link-embed"] : ["span", "link-mention"];
  const attributes = `data-url="${escapeAttribute(url)}" data-embed-type="opengraph"${
    optionalAttribute("data-title", title)
  }`;
  // Beside an element that is quite empty, the editor drops a space.
  return `<${tag} class="${className}" ${attributes}>&nbsp;</${tag}>`;
}

export const optionalAttribute = (name: string, value: string): string =>
  value ? ` ${name}="${escapeAttribute(value)}"` : "";

export function image(src: string, alt: string, title: string, size?: string): string {
  const [width = "", height = ""] = size?.split("x") ?? [];
  // When Trilium turns a data: image into an attachment, it drops the attributes in front of src.
  const style = optionalAttribute("style", width && `aspect-ratio:${width}/${height};`);
  const others = Object.entries({ alt, title, width, height }).map((entry) => optionalAttribute(...entry));
  return `<img${style} src="${escapeAttribute(src)}"${others.join("")}>`;
}

export function footnoteMark(footnote: Footnote): string {
  const id = escapeAttribute(footnote.id);
  return `<span class="footnote-reference" data-footnote-reference="" data-footnote-index="${footnote.index}" ` +
    `data-footnote-id="${id}" role="doc-noteref" id="fnref${id}"><sup><a href="#fn${id}">[${footnote.index}]</a></sup></span>`;
}

export function footnoteEntry(footnote: Footnote, content: string): string {
  const id = escapeAttribute(footnote.id);
  return `<li class="footnote-item" data-footnote-item="" data-footnote-index="${footnote.index}" ` +
    `data-footnote-id="${id}" role="doc-endnote" id="fn${id}">` +
    `<span class="footnote-back-link" data-footnote-back-link="" data-footnote-id="${id}">` +
    `<sup><strong><a href="#fnref${id}">^</a></strong></sup></span>` +
    `<div class="footnote-content" data-footnote-content="">${content}</div></li>`;
}

export function footnoteList(entries: string): string {
  return `<ol class="footnote-section footnotes" data-footnote-section="" role="doc-endnotes">${entries}</ol>`;
}
