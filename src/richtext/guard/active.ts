import { decodeHTML } from "entities";
import { isStoredImage } from "./references.ts";
import { RAW_TEXT, type Tag, tagsOf } from "./tags.ts";

/** These run or load something, or make a browser read the markup after them in another way. */
const ELEMENTS = new Set([...RAW_TEXT, ..."object embed applet frame base meta link form animate set".split(" ")]);
const ADDRESSES = new Set(["href", "xlink:href", "src", "action", "formaction", "data-href", "data-url", "url"]);
/** Fetched as soon as the note is shown, which would send whatever the address holds to its host. */
const LOADED = new Set(["src", "srcset", "poster", "background", "ping"]);
/** Trilium serves a note or attachment here as a page of its own origin, so that HTML in it would run. */
const OPENS_AS_PAGE = /\/api\/(?:notes|attachments)\/[^/]+\/open(?:-partial)?\/?$/i;

function activeAttribute({ name: element }: Tag, name: string, value: string): string | undefined {
  if (name.startsWith("on")) return `the handler ${name}`;
  // Browsers skip spaces and control characters in a scheme.
  const address = ADDRESSES.has(name) ? value.replace(/[^!-~]/g, "") : "";
  const scheme = /^(?:javascript|vbscript|data):/i.exec(address)?.[0].toLowerCase();
  const isImage = (element === "img" || element === "image") && name === "src";
  if (scheme && (scheme !== "data:" || (!isImage && /^data:[^,]*(?:html|xml|script)/i.test(address)))) {
    return `a ${scheme} address`;
  }
  if (/\/open|\\open/i.test(address) && OPENS_AS_PAGE.test(URL.parse(value, "http://trilium/")?.pathname ?? "")) {
    return "a link that opens a file as a page of Trilium's";
  }
  const loads = LOADED.has(name) || (name.endsWith("href") && ["image", "feimage", "use"].includes(element));
  if (loads && !isImage && !isStoredImage(value) && !value.startsWith("#")) return `a ${name} that loads when shown`;
  if (name === "style" && /url\s*\(|image-set|\\/i.test(value)) return "a style that loads when shown";
  return undefined;
}

/** Everything in `html` that would run or load something, keyed by its source, so that an altered one counts as new. */
function activeParts(html: string, tags: Tag[]): Map<string, string> {
  const found = new Map<string, string>();
  for (const tag of tags) {
    if (ELEMENTS.has(tag.name)) found.set(html.slice(tag.start, tag.end), `<${tag.name}>`);
    for (const [name, value] of tag.attributes) {
      const what = activeAttribute(tag, name, value);
      if (what) found.set(`${tag.name} ${name}=${value}`, what);
    }
  }
  // Inside SVG a browser ends CDATA later than the tokeniser does, so markup could hide in the difference.
  for (const [section] of html.matchAll(/<!\[CDATA\[[^]*?(?:\]\]>|$)/g)) found.set(section, "a CDATA section");
  return found;
}

/** Names something active in `html` that `before` did not already hold. */
export function newActiveContent(html: string, tags: Tag[], before: string): string | undefined {
  const found = activeParts(html, tags);
  if (found.size === 0) return undefined;
  const known = activeParts(before, tagsOf(before));
  return [...found].find(([source]) => !known.has(source))?.[1];
}

/** Markup in an SVG that runs code, or could hide something that does. */
const ACTIVE_SVG = [
  /<(?:[^\s<>:]+:)?(?:(?:script|iframe|embed|object)\b|(?:handler|meta)[\s/>])/i,
  // An event handler, or an animation that sets one.
  /[\s"']on[a-z]+\s*=|=\s*["']on[a-z]+["']/i,
  /j\s*a\s*v\s*a\s*s\s*c\s*r\s*i\s*p\s*t\s*:/i,
  // A declaration can add a handler or spell a script. Drawing programs declare only the addresses of their namespaces.
  /<\?xml-stylesheet|<!ATTLIST|<!ENTITY(?!\s+\w+\s+"http:\/\/[\w./-]+"\s*>)/i,
  // UTF-16 and ISO-2022 text, in which the patterns above would miss the markup.
  // deno-lint-ignore no-control-regex
  /[\0\x1b]/,
];

/** Decodes the references that can spell a script address. `&lt;` stays, since a drawing may show code as text. */
function decodeReferences(svg: string): string {
  const decode = (reference: string, code?: string) =>
    code ? String.fromCharCode(Number(`0${code}`)) : decodeHTML(reference);
  // In chunks, because `replace` collects all its matches first, and millions of them would exhaust the heap.
  return svg.replace(
    /.{1,65536}[^&]*/gs,
    (chunk) => chunk.replace(/&#(x[\da-f]+|\d+);?|&(?:colon|tab|newline);/gi, decode),
  );
}

/** Trilium serves an SVG from its own origin, where a script in it runs once the image is opened by itself. */
export function isActiveSvg(svg: string): boolean {
  return [svg, decodeReferences(svg)].some((text) => ACTIVE_SVG.some((pattern) => pattern.test(text)));
}
