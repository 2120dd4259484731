/** The first and last characters of a line that is over the limit. */
export interface Oversized {
  head: string;
  tail: string;
}

const END_CHARACTERS = 256;

/** Splits a byte stream into lines. Of a line with more than `limit` bytes it keeps only the two ends. */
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
