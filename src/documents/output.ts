import { TEXT_CHARS } from "./limits.ts";

export interface Part {
  /** Such as "page 3", "slide 2", "sheet Budget", "chapter 4" or "footnotes". */
  mark: string | undefined;
  text: string;
}

export interface Extracted {
  /** "pdf" and "text" have plain text in their parts. "zipped" has Markdown headings, lists and tables. */
  kind: "pdf" | "zipped" | "text";
  parts: Part[];
  /** The text goes on past `TEXT_CHARS`. */
  isCut: boolean;
}

class OutputFull extends Error {}

/** What a part costs beside its text, so that a file of empty parts reaches the limit too. */
const PART_CHARS = 50;

/** Collects a document's text, up to `TEXT_CHARS`. */
export class Output {
  readonly #parts: { mark: string | undefined; pieces: string[] }[] = [];
  #left = TEXT_CHARS;

  /** Runs `read`, which is interrupted when the output is full. */
  static collect(kind: Extracted["kind"], read: (output: Output) => void): Extracted {
    const output = new Output();
    let isCut = false;
    try {
      read(output);
    } catch (error) {
      if (!(error instanceof OutputFull)) throw error;
      isCut = true;
    }
    return { kind, isCut, parts: output.#parts.map(({ mark, pieces }) => ({ mark, text: pieces.join("").trimEnd() })) };
  }

  startPart(mark?: string): void {
    this.write("");
    this.#left -= PART_CHARS;
    this.#parts.push({ mark: mark?.replace(/\s+/g, " ").slice(0, 200), pieces: [] });
  }

  /** Stops the reading if `length` more characters would not fit. For text that is gathered before it is written. */
  assertRoom(length: number): void {
    if (length > this.#left) throw new OutputFull();
  }

  write(text: string): void {
    if (text) this.#parts.at(-1)!.pieces.push(text.slice(0, Math.max(0, this.#left)));
    this.assertRoom(text.length);
    this.#left -= text.length;
  }
}
