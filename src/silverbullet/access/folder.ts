import { NotFoundError, quote, UserError } from "../../lib/errors.ts";
import { toText } from "../../lib/text.ts";
import type { FileEntry, Files, StoredFile } from "../api/files.ts";
import { foldName, type PageRef, parsePageRef, pathFault } from "../syntax/page_name.ts";

/**
 * How a tool treats `Page#Heading` and the like, which could also be a mistaken name such as `Issue#12`. A read takes it
 * for the page; a change to a passage does when the page has that heading; a change to the whole page never does.
 */
export type Intent = "read" | "passage" | "whole";

/** The part of the space under the prefix. Names are relative to it, and every path that is requested is made here. */
export class Folder {
  readonly prefix: string;
  readonly #files: Files;

  constructor(files: Files, prefix: string) {
    this.#files = files;
    this.prefix = prefix;
  }

  pathOf(name: string): string {
    const fault = pathFault(this.prefix + name);
    if (fault) throw new UserError(`${quote(this.prefix + name)} is not a page name: ${fault}.`);
    return `${this.prefix}${name}.md`;
  }

  /** Whether a page of the space lies inside. */
  holds(wholeName: string): boolean {
    return wholeName.startsWith(this.prefix);
  }

  /** The relative name of a page of the space, which must lie inside. */
  nameOf(wholeName: string): string {
    if (!this.holds(wholeName)) throw new NotFoundError("There is no such page.");
    return wholeName.slice(this.prefix.length);
  }

  /** The entries of the whole space that lie inside, under their relative names. */
  inside(entries: FileEntry[]): FileEntry[] {
    const { prefix } = this;
    return entries
      .filter(({ name }) => name.startsWith(prefix) && !/(?:^|\/)\./.test(name))
      .map((entry) => prefix ? { ...entry, name: entry.name.slice(prefix.length) } : entry);
  }

  async list(signal: AbortSignal): Promise<FileEntry[]> {
    return this.inside(await this.#files.list(signal));
  }

  read(name: string, options: { signal?: AbortSignal; listed?: FileEntry }): Promise<StoredFile | undefined> {
    return this.#files.read(this.pathOf(name), options);
  }

  /** The name of the page that a caller means. */
  async resolve(given: string, intent: Intent, signal: AbortSignal): Promise<string> {
    const ref = this.#relative(parsePageRef(given));
    const { heading, linked } = ref;
    const literal = await this.#asStored(ref.literal, signal);
    const base = ref.base === undefined ? undefined : await this.#asStored(ref.base, signal);
    if (base === undefined) return literal;
    // The server stores names that its editor cannot open, and such a page must stay within reach.
    if (!pathFault(literal) && await this.#files.readOnce(this.pathOf(literal), signal)) return literal;
    if (linked || intent === "read") return base;
    if (intent === "passage" && heading) {
      const file = await this.read(base, { signal });
      const lines = file ? toText(file.bytes).split("\n") : [];
      if (lines.some((line) => /^\ufeff?#+ (.*)/.exec(line)?.[1]?.trim().normalize() === heading.normalize())) {
        return base;
      }
    }
    throw new UserError(
      `${quote(given)} names a place in the page ${quote(base)}, and a page's own name cannot hold #, @ or $. ` +
        `To change that page, give ${quote(base)}.`,
    );
  }

  /**
   * An accent can be one character or two, and most disks tell the two apart. So this gives the spelling of the page that
   * looks the same or, for a new page, of its nearest folder that does.
   */
  async #asStored(name: string, signal: AbortSignal): Promise<string> {
    const hasOneSpelling = name.normalize("NFC") === name && name.normalize("NFD") === name;
    if (hasOneSpelling || pathFault(name) || await this.#files.readOnce(this.pathOf(name), signal)) return name;
    const wanted = `${name}.md`.split("/");
    let best: string[] = [];
    for (const entry of await this.list(signal)) {
      const stored = entry.name.split("/");
      const differs = stored.findIndex((part, at) => part.normalize() !== wanted[at]?.normalize());
      const common = differs < 0 ? stored : stored.slice(0, differs);
      if (common.length > best.length) best = common;
    }
    return [...best, ...wanted.slice(best.length)].join("/").slice(0, -".md".length);
  }

  /** The pages that a caller who gave `name` may have meant. */
  async lookalikes(name: string, signal: AbortSignal): Promise<string[]> {
    const wanted = foldName(`${name}.md`);
    return (await this.list(signal))
      .filter((entry) => foldName(entry.name) === wanted || foldName(this.prefix + entry.name) === wanted)
      .map((entry) => entry.name.slice(0, -3))
      .filter((found) => found !== name);
  }

  async notFound(name: string, signal: AbortSignal): Promise<NotFoundError> {
    const [similar] = await this.lookalikes(name, signal);
    const advice = similar ? `Did you mean ${quote(similar)}?` : "sb_list_pages and sb_search give exact names.";
    return new NotFoundError(`There is no page ${quote(name)}. ${advice}`);
  }

  /** Links in pages start at the top of the space, so they hold the prefix. */
  #relative(ref: PageRef): PageRef {
    const { prefix } = this;
    if (!ref.linked || !(ref.base ?? ref.literal).startsWith(prefix)) return ref;
    return { ...ref, literal: ref.literal.slice(prefix.length), base: ref.base?.slice(prefix.length) };
  }
}
