import type { Output } from "../output.ts";

/** Excel's own limit. */
const MAX_COLUMNS = 16_384;

/** Turns the paragraphs and tables of any format into Markdown. A table inside a cell becomes that cell's text. */
export class Flow {
  readonly #output: Output;
  #line = "";
  #prefix = "";
  #isRaised = false;
  #tableDepth = 0;
  #rowsWritten = 0;
  #row: string[] = [];
  #rowLength = 0;
  /** Of the next cell. `#row` ends with its last cell that has text. */
  #column = 0;
  /** What goes between the last block and the next. */
  #gap = "";

  constructor(output: Output) {
    this.#output = output;
  }

  startPart(mark?: string): void {
    this.endParagraph();
    this.#output.startPart(mark);
    this.#gap = "";
  }

  /** Raised digits after a number get a sign, since 10⁶ would read as 106. */
  text(text: string, isRaised: boolean = false): void {
    if (isRaised && !this.#isRaised && /^\d[-−+\d]/.test(this.#line.slice(-1) + text)) text = `^${text}`;
    this.#isRaised = isRaised;
    // Outside a table the line is written first, so that one endless paragraph still gives its beginning.
    if (this.#tableDepth > 0) this.#output.assertRoom(this.#rowLength + this.#line.length + text.length);
    else if (this.#line.length > 100_000) this.endParagraph();
    this.#line += text;
  }

  heading(level: number): void {
    this.#prefix = `${"#".repeat(Math.max(1, Math.min(6, level || 1)))} `;
  }

  /** `level` counts from 0. */
  listItem(level: number, label: string = "-"): void {
    this.#prefix = `${"  ".repeat(Math.max(0, Math.min(9, level || 0)))}${label} `;
  }

  /** Starts the next paragraph that has text with this. */
  label(prefix: string): void {
    this.#prefix = prefix;
  }

  /** With `keepPrefix`, a paragraph without text leaves its heading or list mark to the next. */
  endParagraph({ keepPrefix = false } = {}): void {
    if (this.#tableDepth > 0) {
      this.#prefix = "";
      return this.text("\n");
    }
    const [prefix, line] = [this.#prefix, this.#line.trim()];
    this.#line = "";
    if (line || !keepPrefix) this.#prefix = "";
    if (!line) return;
    const isHeading = prefix.startsWith("#");
    const text = isHeading ? line.replace(/\s+/g, " ") : line.replace(/^#(?=#* )/gm, "\\#");
    const isItem = prefix !== "" && !isHeading;
    this.#write(prefix + text, isItem);
  }

  /** Blocks that are `isTight`, such as list items and rows, have no empty line between them. */
  #write(block: string, isTight: boolean): void {
    this.#output.write((isTight ? this.#gap : this.#gap && "\n\n") + block);
    this.#gap = isTight ? "\n" : "\n\n";
  }

  openTable(): void {
    this.endParagraph();
    if (this.#tableDepth++ > 0) return;
    this.#rowsWritten = 0;
    this.#gap &&= "\n\n";
  }

  /** The cell fills `repeat` columns with its text, and then `span - 1` empty ones. */
  endCell({ span = 1, repeat = 1 } = {}): void {
    if (this.#tableDepth !== 1) return this.text("\n");
    const text = this.#line.split("\n").map((line) => line.trim()).filter(Boolean).join("<br>").replaceAll("|", "\\|");
    this.#line = "";
    const end = Math.min(this.#column + (repeat || 1), MAX_COLUMNS);
    for (; text && this.#column < end; this.#column++) {
      this.#output.assertRoom(this.#rowLength += text.length);
      this.#row[this.#column] = text;
    }
    this.skipToColumn(end + (span || 1) - 1);
  }

  /** Leaves cells empty, so that the next one is in this column, counted from 0. */
  skipToColumn(column: number): void {
    if (column > this.#column) this.#column = Math.floor(column);
  }

  /** An empty row is left out, and so are the empty cells at a row's end. */
  endRow(repeat: number = 1): void {
    if (this.#tableDepth !== 1) return;
    const cells = this.#row;
    [this.#row, this.#rowLength, this.#column] = [[], 0, 0];
    for (let count = 0; count < (repeat || 1) && cells.length > 0; count++) {
      this.#write(`| ${cells.join(" | ")} |`, true);
      if (this.#rowsWritten++ === 0) this.#write(`|${" --- |".repeat(cells.length)}`, true);
    }
  }

  closeTable(): void {
    if (--this.#tableDepth > 0) return;
    this.#gap &&= "\n\n";
    this.endParagraph();
  }
}
