import type { Call } from "../../journal/call.ts";
import { UserError } from "../../lib/errors.ts";
import type { Rights } from "../../lib/settings.ts";
import type { FileEntry } from "../api/files.ts";
import { parsePageRef } from "../syntax/page_name.ts";
import { checkStatus, type Status } from "../api/status.ts";
import { checkSize, type Edit, editPage, type Page, pageOf, type Saved } from "./edit.ts";
import { type Moved, movePage } from "./move.ts";
import type { Parts } from "./parts.ts";
import { type Found, search, type SearchRequest } from "./search.ts";

/** A SilverBullet space as one call may use it. A `page` is a name in any of the forms that people write. */
export class Space {
  readonly #parts: Parts;
  readonly #call: Call;

  constructor(parts: Parts, call: Call) {
    this.#parts = parts;
    this.#call = call;
  }

  /** Empty, or the folder that names start in, with its slash. */
  get prefix(): string {
    return this.#parts.folder.prefix;
  }

  status(): Promise<Status> {
    return checkStatus(this.#parts.connection, this.prefix, this.#call.signal);
  }

  list(): Promise<FileEntry[]> {
    return this.#parts.folder.list(this.#call.signal);
  }

  async read(page: string): Promise<Page & { lastModified: number; readOnly: boolean }> {
    const { folder } = this.#parts;
    const { signal } = this.#call;
    const name = await folder.resolve(page, "read", signal);
    // A name copied from a link holds the prefix. Only a read may guess so.
    for (const candidate of new Set([name, name.startsWith(this.prefix) ? name.slice(this.prefix.length) : name])) {
      const file = await folder.read(candidate, { signal });
      if (file) return { ...pageOf(candidate, file), lastModified: file.lastModified, readOnly: file.readOnly };
    }
    throw await folder.notFound(name, signal);
  }

  search(request: SearchRequest): Promise<Found> {
    return search(this.#parts, request, this.#call);
  }

  async edit(page: string, edit: Edit): Promise<Saved> {
    this.#require("update");
    const name = await this.#parts.folder.resolve(page, edit.intent, this.#call.signal);
    return await editPage(this.#parts, name, edit, this.#call);
  }

  /** Deletes the page unless `check` throws, and gives its name. */
  async delete(page: string, check: (page: Page) => void): Promise<string> {
    this.#require("delete");
    const { folder, writer } = this.#parts;
    const { signal } = this.#call;
    const name = await folder.resolve(page, "whole", signal);
    await writer.hold([name], async () => {
      const before = await folder.read(name, { signal });
      if (!before) throw await folder.notFound(name, signal);
      // There is no trash, so what is deleted has to fit the undo log.
      checkSize(name, before.bytes.length);
      check(pageOf(name, before));
      await writer.apply({ name, before, after: undefined }, this.#call);
    });
    return name;
  }

  /** Nothing of the user's is lost, so the right to update is enough. */
  async move(page: string, to: string): Promise<Moved> {
    this.#require("update");
    const { folder } = this.#parts;
    const { signal } = this.#call;
    // Either name is refused before a request is made for the other.
    for (const given of [page, to]) parsePageRef(given);
    const from = await folder.resolve(page, "whole", signal);
    return await movePage(this.#parts, from, await folder.resolve(to, "whole", signal), this.#call);
  }

  #require(right: keyof Rights): void {
    if (!this.#parts.rights[right]) throw new UserError(`The owner does not allow this server to ${right} pages.`);
  }
}
