// A subtree as Trilium's export zip. The layout and !!!meta.json are faithful; the page bodies are only approximate.
import { Buffer } from "node:buffer";
import type { Branch, Note } from "./model.ts";
import type { Store } from "./store.ts";
import { writeZip } from "./zip.ts";

type Format = "html" | "markdown";

const META_FILE = "!!!meta.json";
const EXTENSIONS: Record<string, string> = {
  "text/plain": "txt",
  "application/json": "json",
  "application/pdf": "pdf",
  "image/png": "png",
  "image/jpeg": "jpg",
};

export function exportSubtree(store: Store, top: Note, format: Format): Uint8Array<ArrayBuffer> {
  const files = new Map<string, Buffer>([[META_FILE, Buffer.alloc(0)]]);
  const included = store.subtree(top);
  const written = new Set<Note>();
  const pageExtension = format === "markdown" ? "md" : "html";

  function add(folder: string, name: string, content: Buffer | string): string {
    let unique = name;
    for (let n = 1; files.has(folder + unique); n++) unique = `${n}_${name}`;
    files.set(folder + unique, typeof content === "string" ? Buffer.from(content) : content);
    return unique;
  }

  function write(branch: Branch, folder: string, parentPath: string[]): object[] {
    const note = store.note(branch.noteId);
    if (!included.has(note) || note.attributes.some(({ name }) => name === "excludeFromExport")) return [];
    const { noteId, type, mime } = note;
    const { prefix, notePosition, isExpanded } = branch;
    const isLeftOut = store.since("0.107.0") ? note.isProtected : store.isLocked(note);
    const title = isLeftOut ? "[protected]" : note.title;
    const base = (prefix ? `${prefix} - ${title}` : title).replace(/[\\/:*?"<>|]/g, "") || "note";
    const notePath = [...parentPath, noteId];
    if (written.has(note)) {
      const dataFileName = add(folder, `${base}.clone.${pageExtension}`, "This is a clone of a note.");
      return [{ isClone: true, noteId, notePath, title, prefix, dataFileName, type: "text", format }];
    }
    written.add(note);

    const hasFile = !isLeftOut && (note.content.length > 0 || note.children.length === 0);
    const dataFileName = !hasFile
      ? undefined
      : type === "text"
      ? add(folder, `${base.slice(0, 30)}.${pageExtension}`, page(note, format))
      : add(folder, withExtension(base, mime), note.content);
    const attachments = (isLeftOut ? [] : note.attachments).map((attachment) => {
      const { attachmentId, title, role, mime, position, content } = attachment;
      const dataFileName = add(folder, withExtension(`${base}_${title}`, mime), content);
      return { attachmentId, title, role, mime, position, dataFileName };
    });
    const attributes = note.attributes
      .filter(({ type, value }) => type === "label" || value.startsWith("_") || included.has(store.note(value)))
      .map(({ type, name, value, isInheritable, position }) => ({ type, name, value, isInheritable, position }));
    const dirFileName = note.children.length > 0 ? add(folder, `${base}/`, "").slice(0, -1) : undefined;
    const children = dirFileName &&
      note.children.flatMap((child) => write(child, `${folder}${dirFileName}/`, notePath));
    return [{
      ...{ isClone: false, noteId, notePath, title, notePosition, prefix, isExpanded, type, mime, attributes },
      ...{ format: type === "text" ? format : undefined, dataFileName, attachments, dirFileName, children },
    }];
  }

  const described = top.parents.slice(0, 1).flatMap((branch) => write(branch, "", []));
  if (format === "html") {
    for (const name of ["navigation.html", "index.html", "style.css"]) {
      described.push({ noImport: true, dataFileName: add("", name, "") });
    }
  }
  const meta = { formatVersion: 2, appVersion: store.version, files: described };
  return writeZip(files.set(META_FILE, Buffer.from(JSON.stringify(meta, null, "\t"))));
}

function withExtension(name: string, mime: string): string {
  return /\.\w+$/.test(name) ? name : `${name}.${EXTENSIONS[mime] ?? "dat"}`;
}

function page(note: Note, format: Format): string {
  const html = note.content.toString();
  if (format === "html") {
    const title = note.title.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
    return `<html><head><meta charset="utf-8"><title>${title}</title></head><body><h1>${title}</h1>${html}</body></html>`;
  }
  const markdown = html
    .replace(/<h([1-6])[^>]*>/g, (_tag, level) => `${"#".repeat(Number(level))} `)
    .replace(/<\/?(strong|b)>/g, "**")
    .replace(/<li[^>]*>/g, "*   ")
    .replace(/<\/(li|tr|ul|ol)>|<br>/g, "\n")
    .replace(/<\/(p|h[1-6]|pre|figure)>/g, "\n\n")
    .replace(/<[^>]*>/g, "");
  return markdown.trim() && `# ${note.title}\r\n${markdown.trim()}`;
}
