import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { quote, UserError } from "./errors.ts";
import { BLOCK_BYTES, formatBytes, PATH_UPLOAD_BYTES } from "./limits.ts";
import { isInside } from "./paths.ts";

/** Collects a download: in memory while it fits one result, and in a new file once it does not. */
export interface Download {
  stream: WritableStream<Uint8Array>;
  /** Call it once the stream has closed. */
  result(): Promise<{ size: number } & ({ bytes: Uint8Array } | { path: string })>;
}

type OpenFile = { path: string; writer: WritableStreamDefaultWriter<Uint8Array> };

/** The one folder that uploads are read from and exports written to. */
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

  /** Takes a path relative to the folder, or an absolute one inside it. */
  async read(given: string): Promise<Uint8Array<ArrayBuffer>> {
    const root = this.#rootFor("Reading a file by its path");
    const inside = relative(root, resolve(root, given.trim()));
    if (!isInside(root, join(root, inside)) || isAbsolute(inside)) {
      throw new UserError(`${quote(given)} lies outside FILES_DIR (${root}).`);
    }
    // In lower case, since the disk may ignore it.
    if (this.#stateDir && isInside(this.#stateDir.toLowerCase(), join(root, inside).toLowerCase())) {
      throw new UserError(`${quote(given)} lies in this server's own state folder, which is never read.`);
    }
    try {
      // Deno checks its permissions on the path as written, and then follows links. So no part may be one.
      let path = root;
      for (const part of inside.split(sep)) {
        path = join(path, part);
        if ((await Deno.lstat(path)).isSymlink) {
          throw new UserError(`${quote(given)} goes through a symbolic link, which could lead out of FILES_DIR.`);
        }
      }
      const { isFile, size } = await Deno.lstat(path);
      if (!isFile) throw new UserError(`${quote(given)} is not a file.`);
      if (size > PATH_UPLOAD_BYTES) {
        throw new UserError(`The file has ${formatBytes(size)}; an upload may have ${formatBytes(PATH_UPLOAD_BYTES)}.`);
      }
      return await Deno.readFile(path);
    } catch (error) {
      if (error instanceof UserError) throw error;
      const reason = error instanceof Deno.errors.NotFound ? "there is no such file" : "it cannot be read";
      throw new UserError(`${quote(given)} in FILES_DIR (${root}): ${reason}.`);
    }
  }

  /** A file gets a name made from `title` that no other file has. */
  download(title: string, extension: string): Download {
    const chunks: Uint8Array<ArrayBuffer>[] = [];
    let size = 0;
    let file: OpenFile | undefined;
    const discard = async (): Promise<void> => {
      await file?.writer.abort();
      if (file) await Deno.remove(file.path);
    };
    const stream = new WritableStream<Uint8Array<ArrayBuffer>>({
      write: async (chunk) => {
        // A zip comes in thousands of small chunks, and each is a view that would keep a large buffer alive.
        chunks.push(chunk.slice());
        size += chunk.length;
        if (size <= BLOCK_BYTES) return;
        const { writer } = file ??= await this.#create(title, extension);
        try {
          for (const waiting of chunks.splice(0)) await writer.write(waiting);
        } catch (error) {
          await discard();
          throw new UserError(`Writing to FILES_DIR failed: ${error instanceof Error ? error.message : error}.`);
        }
      },
      close: () => file?.writer.close(),
      abort: discard,
    });
    return {
      stream,
      result: async () => file ? { size, path: file.path } : { size, bytes: await new Blob(chunks).bytes() },
    };
  }

  async #create(title: string, extension: string): Promise<OpenFile> {
    const root = this.#rootFor(`An export of more than ${formatBytes(BLOCK_BYTES)}`);
    const stem = title.match(/[\p{L}\p{N}]+/gu)?.join("-").slice(0, 60).toWellFormed() ?? "note";
    for (let copy = 1;; copy++) {
      const path = join(root, `${stem}-export${copy > 1 ? `-${copy}` : ""}.${extension}`);
      try {
        // `createNew` also refuses a link, dangling or not.
        const file = await Deno.open(path, { write: true, createNew: true, mode: 0o600 });
        return { path, writer: file.writable.getWriter() };
      } catch (error) {
        if (error instanceof Deno.errors.AlreadyExists) continue;
        throw new UserError(`No file can be created in FILES_DIR (${root}). This process needs write access to it.`);
      }
    }
  }
}
