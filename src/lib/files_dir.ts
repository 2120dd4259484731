import { basename, dirname, isAbsolute, join, posix, relative, resolve, sep } from "node:path";
import { type Download, download, type OpenFile } from "./download.ts";
import { quote, UserError } from "./errors.ts";
import { BLOCK_BYTES, formatBytes, PATH_UPLOAD_BYTES } from "./limits.ts";
import { isInside } from "./paths.ts";

/** `path` is relative to FILES_DIR, with `/` between its parts. */
export type ListedFile = { path: string; size: number };

/** A file, or all the files below a folder. */
export interface Listing {
  path: string;
  name: string;
  isFolder: boolean;
  files: ListedFile[];
  /** What was passed over, each with the reason. */
  skipped: string[];
}

/** What systems and tools leave in a folder, beside names that start with a dot. */
const CLUTTER = /^(?:\.|(?:Thumbs\.db|desktop\.ini|__MACOSX|node_modules)$)/i;
/** Folders and skipped entries that a listing looks at for each file that it may hold. */
const ENTRIES_PER_FILE = 10;

/** The one folder that uploads are read from and exports written to. A path is relative to it, or absolute and inside it. */
export class FilesDir {
  readonly #root: string | undefined;
  readonly #stateDir: string | undefined;

  /** `stateDir` stays closed where it lies inside, as the default one does when FILES_DIR is the home folder. */
  constructor(root: string | undefined, stateDir?: string) {
    this.#root = root;
    this.#stateDir = stateDir;
  }

  #rootFor(purpose: string): string {
    if (this.#root === undefined) throw new UserError(`${purpose} needs a folder: the owner can set FILES_DIR.`);
    return this.#root;
  }

  /** In lower case, since the disk may ignore it. */
  #isState(path: string): boolean {
    return this.#stateDir !== undefined && isInside(this.#stateDir.toLowerCase(), path.toLowerCase());
  }

  /** The absolute path, and what is there, if anything. */
  async #locate(root: string, given: string): Promise<{ path: string; info?: Deno.FileInfo }> {
    const inside = relative(root, resolve(root, given.trim()));
    const path = join(root, inside);
    if (!isInside(root, path) || isAbsolute(inside)) {
      throw new UserError(`${quote(given)} lies outside FILES_DIR (${root}).`);
    }
    if (this.#isState(path)) {
      throw new UserError(`${quote(given)} lies in this server's own state folder, which is never read or written.`);
    }
    // Deno checks its permissions on the path as written, and then follows links. So no part may be one.
    let [reached, info] = [root, undefined as Deno.FileInfo | undefined];
    for (const part of inside.split(sep)) {
      try {
        info = await (part === "" ? Deno.stat : Deno.lstat)(reached = join(reached, part));
      } catch (error) {
        if (error instanceof Deno.errors.NotFound) return { path };
        throw this.#unreadable(given);
      }
      if (info.isSymlink) {
        throw new UserError(`${quote(given)} goes through a symbolic link, which could lead out of FILES_DIR.`);
      }
    }
    return { path, info };
  }

  #unreadable(given: string, reason: string = "it cannot be read"): UserError {
    return new UserError(`${quote(given)} in FILES_DIR (${this.#root}): ${reason}.`);
  }

  async read(given: string): Promise<Uint8Array<ArrayBuffer>> {
    const { path, info } = await this.#locate(this.#rootFor("Reading a file by its path"), given);
    if (!info) throw this.#unreadable(given, "there is no such file");
    if (!info.isFile) throw new UserError(`${quote(given)} is not a file.`);
    if (info.size > PATH_UPLOAD_BYTES) {
      throw new UserError(
        `The file has ${formatBytes(info.size)}; an upload may have ${formatBytes(PATH_UPLOAD_BYTES)}.`,
      );
    }
    return await Deno.readFile(path).catch(() => Promise.reject(this.#unreadable(given)));
  }

  /** Refuses as soon as it finds more than `maxFiles`. Hidden files, such as `.git` and `.obsidian`, are left out. */
  async list(given: string, maxFiles: number): Promise<Listing> {
    const root = this.#rootFor("Importing files");
    const { path: top, info } = await this.#locate(root, given);
    if (!info) throw this.#unreadable(given, "there is no such file or folder");
    const path = relative(root, top).split(sep).join("/") || ".";
    const listing: Listing = { path, name: basename(top), isFolder: info.isDirectory, files: [], skipped: [] };
    let entries = 0;
    const visit = async (path: string): Promise<void> => {
      const skip = (reason: string): void =>
        void listing.skipped.push(`${posix.relative(`/${listing.path}`, `/${path}`)}: ${reason}`);
      const { isDirectory, isFile, isSymlink, size } = path === listing.path
        ? info
        : await Deno.lstat(join(root, path));
      if (this.#isState(join(root, path))) return skip("this server's own state folder");
      if (isFile) listing.files.push({ path, size });
      else if (!isDirectory) skip(isSymlink ? "a symbolic link" : "not a file");
      if (listing.files.length > maxFiles || ++entries > maxFiles * ENTRIES_PER_FILE) {
        throw new UserError(
          `${quote(given)} holds more than the ${maxFiles} files that one call takes. Take one subfolder at a time.`,
        );
      }
      const names = !isDirectory ? [] : await Array.fromAsync(Deno.readDir(join(root, path)), ({ name }) => name)
        .catch(() => (skip("it cannot be read"), []));
      for (const name of names.filter((name) => !CLUTTER.test(name)).sort()) await visit(posix.join(path, name));
    };
    await visit(path).catch((error) => Promise.reject(error instanceof UserError ? error : this.#unreadable(given)));
    return listing;
  }

  /**
   * A download into a new file: at `given`, or under a free name made from `title`, in the folder `given` or in FILES_DIR.
   * With no path given and no FILES_DIR to write in, it stays in memory if it fits a result.
   */
  async download(title: string, extension: string, given?: string): Promise<Download> {
    const stem = title.match(/[\p{L}\p{N}]+/gu)?.join("-").slice(0, 60).toWellFormed() ?? "note";
    const createIn = async (folder: string): Promise<OpenFile> => {
      for (let copy = 1;; copy++) {
        const file = await this.#create(join(folder, `${stem}-export${copy > 1 ? `-${copy}` : ""}.${extension}`));
        if (file) return file;
      }
    };
    if (given === undefined) {
      const purpose = `An export of more than ${formatBytes(BLOCK_BYTES)}`;
      return download(async () => await createIn(this.#rootFor(purpose)), { mayStayInMemory: true });
    }
    const root = this.#rootFor("Writing a file");
    const named = await this.#locate(root, given);
    if (named.info?.isDirectory || (!named.info && /[\\/]\s*$/.test(given))) {
      return download(() => createIn(named.path));
    }
    const hasExtension = named.path.toLowerCase().endsWith(`.${extension}`);
    const { path, info } = hasExtension ? named : await this.#locate(root, `${named.path}.${extension}`);
    const taken = new UserError(
      `${quote(relative(root, path))} exists, and an export never overwrites. Give another path.`,
    );
    if (info) throw taken;
    return download(async () => await this.#create(path) ?? Promise.reject(taken));
  }

  /** Undefined if something has that path already. */
  async #create(path: string): Promise<OpenFile | undefined> {
    try {
      await Deno.mkdir(dirname(path), { recursive: true }).catch(() => {});
      // `createNew` also refuses a link, dangling or not.
      const file = await Deno.open(path, { write: true, createNew: true, mode: 0o600 });
      return { path, writer: file.writable.getWriter() };
    } catch (error) {
      if (error instanceof Deno.errors.AlreadyExists) return undefined;
      throw new UserError(
        `No file can be created in FILES_DIR (${this.#root}). This process needs write access to it.`,
      );
    }
  }
}
