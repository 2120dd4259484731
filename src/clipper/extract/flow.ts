/** A place in an article whose markup depends on whether the image at `src` can be stored. */
export interface ImageSlot {
  src: string;
  stored: string;
  missing: string;
}

export type Part = string | ImageSlot;

/** An inline format, as its tags. */
export interface Mark {
  open: string;
  close: string;
}

/**
 * A sequence of blocks in the editor's model: each line of text is a paragraph or heading, and inline formats never
 * span blocks. The page may nest the two in any way; callers pass the formats in force with each piece of text.
 */
export class Flow {
  readonly #blocks: { tag?: string; parts: Part[] }[] = [];
  readonly #countOutput: (characters: number) => void;
  #line: { tag: string; parts: Part[] } | undefined;
  #open: readonly Mark[] = [];
  /** A space or a line break, written only if more follows on the line. */
  #gap = "";

  /** `countOutput` is called with the length of each piece of markup, and throws when the note gets too large. */
  constructor(countOutput: (characters: number) => void) {
    this.#countOutput = countOutput;
  }

  get isEmpty(): boolean {
    return this.#blocks.length === 0;
  }

  /** Whether it fits where no list, table or box can stand. */
  get hasOnlyLines(): boolean {
    return this.#blocks.every(({ tag }) => tag);
  }

  space(): void {
    this.#gap ||= " ";
  }

  /** Two in a row end a paragraph. */
  lineBreak(): void {
    if (this.#gap === "<br>" && this.#line?.tag === "p") return this.endLine();
    this.#gap = "<br>";
  }

  inline(part: Part, marks: readonly Mark[], tag: string): void {
    if (!this.#line) {
      this.#line = { tag, parts: [] };
      this.#blocks.push(this.#line);
      this.#gap = "";
    }
    const differs = this.#open.findIndex((mark, index) => mark.open !== marks[index]?.open);
    const kept = differs < 0 ? this.#open.length : differs;
    const tags = this.#closeFrom(kept) + this.#gap + marks.slice(kept).map((mark) => mark.open).join("");
    this.#countOutput(tags.length + (typeof part === "string" ? part.length : 0));
    this.#line.parts.push(tags, part);
    this.#open = marks;
    this.#gap = "";
  }

  endLine(): void {
    this.#line?.parts.push(this.#closeFrom(0));
    this.#line = undefined;
    this.#open = [];
  }

  block(parts: Part[]): void {
    this.endLine();
    this.#blocks.push({ parts });
  }

  /** With `bare`, as in list items and cells, a lone paragraph goes without its tags. */
  finish({ bare = false } = {}): Part[] {
    this.endLine();
    const lone = bare && this.#blocks.filter(({ tag }) => tag).length === 1 && this.#blocks[0]!.tag === "p";
    return this.#blocks.flatMap(({ tag, parts }) => tag && !lone ? [`<${tag}>`, ...parts, `</${tag}>`] : parts);
  }

  /** For a caption, which can hold no paragraphs. */
  finishAsLine(): Part[] {
    this.endLine();
    return this.#blocks.flatMap(({ parts }, index) => index > 0 ? ["<br>", ...parts] : parts);
  }

  #closeFrom(index: number): string {
    return this.#open.slice(index).reduce((tags, mark) => mark.close + tags, "");
  }
}
