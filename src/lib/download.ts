import { UserError } from "./errors.ts";
import { BLOCK_BYTES } from "./limits.ts";

export interface Download {
  stream: WritableStream<Uint8Array>;
  /** Call it once the stream has closed. */
  result(): Promise<{ size: number } & ({ bytes: Uint8Array } | { path: string })>;
}

export type OpenFile = { path: string; writer: WritableStreamDefaultWriter<Uint8Array> };

/**
 * Collects a download in the file that `create` makes, and removes that file if the download breaks off. With
 * `mayStayInMemory`, a download that fits one result survives when no file can be made.
 */
export function download(create: () => Promise<OpenFile>, { mayStayInMemory = false } = {}): Download {
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let [size, waiting] = [0, 0];
  let file: OpenFile | undefined;
  const discard = async (): Promise<void> => {
    await file?.writer.abort();
    if (file) await Deno.remove(file.path);
  };
  const flush = async (): Promise<void> => {
    const { writer } = file ??= await create();
    waiting = 0;
    try {
      await writer.write(await new Blob(chunks.splice(0)).bytes());
    } catch (error) {
      await discard();
      throw new UserError(`Writing to FILES_DIR failed: ${error instanceof Error ? error.message : error}.`);
    }
  };
  const stream = new WritableStream<Uint8Array<ArrayBuffer>>({
    async write(chunk): Promise<void> {
      // A zip comes in thousands of small chunks, and each is a view that would keep a large buffer alive.
      chunks.push(chunk.slice());
      size += chunk.length;
      if ((waiting += chunk.length) > BLOCK_BYTES) await flush();
    },
    async close(): Promise<void> {
      await flush().catch((error) => mayStayInMemory && !file ? undefined : Promise.reject(error));
      await file?.writer.close();
    },
    abort: discard,
  });
  return {
    stream,
    result: async () => file ? { size, path: file.path } : { size, bytes: await new Blob(chunks).bytes() },
  };
}
