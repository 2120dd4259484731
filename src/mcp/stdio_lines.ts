import { toBytes } from "../lib/text.ts";

/** The two ends of a line that was too long to keep. */
export interface Oversized {
  head: string;
  tail: string;
}

const END_CHARACTERS = 256;

/** Cuts a byte stream into lines, looking at each byte once. */
export class LineReader {
  readonly #limit: number;
  readonly #decoder = new TextDecoder();
  #text = "";
  #bytes = 0;
  #head: string | undefined;

  constructor(limit: number) {
    this.#limit = limit;
  }

  /** The lines that this chunk completes. The chunk's memory can be reused afterwards. */
  *read(chunk: Uint8Array): Generator<string | Oversized> {
    let start = 0;
    for (let end; (end = chunk.indexOf(10, start)) >= 0; start = end + 1) yield this.end(chunk.subarray(start, end));
    if (start < chunk.length) this.#add(chunk.subarray(start), true);
  }

  /** Ends the current line. */
  end(last: Uint8Array = new Uint8Array()): string | Oversized {
    this.#add(last, false);
    const line = this.#head === undefined ? this.#text : { head: this.#head, tail: this.#text };
    this.#text = "";
    this.#bytes = 0;
    this.#head = undefined;
    return line;
  }

  #add(bytes: Uint8Array, stream: boolean): void {
    this.#text += this.#decoder.decode(bytes, { stream });
    this.#bytes += bytes.length;
    if (this.#bytes <= this.#limit) return;
    this.#head ??= this.#text.slice(0, END_CHARACTERS);
    this.#text = this.#text.slice(-END_CHARACTERS);
  }
}

/** Writes lines in order without blocking, so that a client which is slow to read cannot stall a running write. */
export class LineWriter {
  readonly #output: { write(bytes: Uint8Array): Promise<number> };
  readonly #onBroken: () => void;
  #waiting: string[] = [];
  #writing: Promise<void> | undefined;

  constructor(output: { write(bytes: Uint8Array): Promise<number> }, onBroken: () => void) {
    this.#output = output;
    this.#onBroken = onBroken;
  }

  write(line: string): void {
    this.#waiting.push(line);
    this.#writing ??= this.#drain();
  }

  async flushed(): Promise<void> {
    await this.#writing;
  }

  async #drain(): Promise<void> {
    while (this.#waiting.length > 0) {
      let bytes = toBytes(`${this.#waiting.splice(0).join("\n")}\n`);
      try {
        while (bytes.length > 0) bytes = bytes.subarray(await this.#output.write(bytes));
      } catch {
        this.#onBroken();
      }
    }
    this.#writing = undefined;
  }
}
