import { BLOCK_TAGS } from "../syntax.ts";
import { type Block, runOf } from "./block.ts";
import { longestRun, type Place, writeInline } from "./inline.ts";

const DELIMITER_CELLS: Record<string, string> = { "": "---", left: ":--", center: ":-:", right: "--:" };

/** The text of a block that holds one line of inline content, or none. */
const lineOf = (block: Block, place: Place = "line") => writeInline(runOf(block.children[0])?.pieces ?? [], place);

const isNumbered = (list: Block) => list.head !== "bullet" && list.head !== "todo";

class Writer {
  readonly #chunks: string[] = [];
  #length = 0;
  /** What starts each line inside the current lists and quotes. */
  #prefix = "";
  /** The last line is HTML, which runs on until a blank line. */
  #inRaw = false;

  get text(): string {
    return this.#chunks.join("");
  }

  #write(text: string): void {
    const blank = this.#prefix.trimEnd();
    if (this.#prefix && text.includes("\n")) {
      text = text.replace(/\n(?=(\n?))/g, (_, more) => `\n${more ? blank : this.#prefix}`);
    }
    this.#chunks.push(text);
    this.#length += text.length;
  }

  #indented(prefix: string, write: () => void): void {
    const outer = this.#prefix;
    this.#prefix += prefix;
    write();
    this.#prefix = outer;
  }

  blocks({ kind, children }: Block): void {
    let alternate = false;
    children.forEach((block, index) => {
      const previous = children[index - 1];
      // Markdown would join two lists of one kind, unless their markers differ.
      const adjoins = previous?.kind === "list" && block.kind === "list" && isNumbered(previous) === isNumbered(block);
      alternate = adjoins && (isNumbered(block) || previous.head === block.head ? !alternate : alternate);
      if (kind === "raw") return this.#inRawParent(block, alternate);
      if (previous) this.#write(kind === "item" && canFollowLine(previous, block) ? "\n" : "\n\n");
      this.#block(block, alternate, kind === "item");
      this.#inRaw = false;
    });
  }

  #inRawParent(block: Block, alternate: boolean): void {
    const raw = block.kind === "raw" || block.kind === "verbatim" || (block.kind === "run" && this.#inRaw);
    const sameLine = block.kind !== "run" && /^(?:td|th|col)$/.test(block.element?.tag ?? "");
    this.#write(!raw || !this.#inRaw ? "\n\n" : sameLine ? "" : "\n");
    if (raw && block.kind === "run") this.#write(writeInline(block.pieces, "html"));
    else this.#block(block, alternate, false);
    this.#inRaw = raw;
  }

  #block(block: Block, alternate: boolean, inItem: boolean): void {
    const { kind, head, children } = block;
    block.from = this.#length;
    if (kind === "run" || kind === "paragraph") this.#write(writeInline(runOf(block)!.pieces, "paragraph"));
    else if (kind === "heading") {
      this.#write(`${"#".repeat(Number(head))} ${lineOf(block).replace(/(?<=^| )#+$/, "\\$&")}`.trimEnd());
    } else if (kind === "task") {
      this.#write(`[${head}] ${writeInline(children[0]?.pieces ?? [], "paragraph")}`.trimEnd());
    } else if (kind === "rule") this.#write(inItem ? "___" : "---");
    else if (kind === "include" || kind === "verbatim") this.#write(head);
    else if (kind === "code") this.#code(block);
    else if (kind === "quote") this.#quote(block);
    else if (kind === "list") this.#list(block, alternate);
    else if (kind === "table") this.#table(block);
    else if (kind === "footnotes") this.#items(block, ({ head }) => `[^${head}]:`, "    ");
    else this.#raw(block);
    block.to = this.#length;
  }

  #code({ head, code }: Block): void {
    const fence = "`".repeat(Math.max(3, longestRun(code, /`{3,}/g) + 1));
    this.#write(`${fence}${head}\n${code && `${code}\n`}${fence}`);
  }

  #quote(quote: Block): void {
    this.#write(quote.head || quote.children.length ? "> " : ">");
    this.#indented("> ", () => {
      if (quote.head) this.#write(`[!${quote.head.toUpperCase()}]`);
      if (quote.head && quote.children.length) this.#write(runOf(quote.children[0]) ? "\n" : "\n\n");
      this.blocks(quote);
    });
  }

  #list(list: Block, alternate: boolean): void {
    if (!isNumbered(list)) return this.#items(list, () => alternate ? "+" : "-");
    this.#items(list, (_, index) => `${Number(list.head) + index}${alternate ? ")" : "."}`);
  }

  #items({ children }: Block, markerOf: (item: Block, index: number) => string, indent?: string): void {
    children.forEach((item, index) => {
      const marker = markerOf(item, index);
      item.from = this.#length;
      this.#write(`${index ? "\n" : ""}${marker}`);
      // On one line, three empty items within each other would read as a rule.
      const onNextLine = item.children[0]?.kind === "list" && indent === undefined;
      this.#indented(indent ?? " ".repeat(marker.length + 1), () => {
        if (item.children.length) this.#write(onNextLine ? "\n" : " ");
        this.blocks(item);
      });
      item.to = this.#length;
    });
  }

  #table({ children, caption }: Block): void {
    if (caption) this.#write(`<caption>${lineOf(caption, "html")}</caption>\n\n`);
    const line = (cells: string[]) => `|${cells.map((cell) => cell ? ` ${cell} ` : " ").join("|")}|`;
    const rows = children.flatMap((group) => group.children);
    const columns = rows[0]!.children;
    const delimiterRow = `\n|${columns.map((cell) => DELIMITER_CELLS[cell.head]).join("|")}|`;
    const headless = children[0]!.head === "td";
    if (headless) this.#write(`${line(columns.map(() => ""))}${delimiterRow}\n`);
    rows.forEach((row, index) => {
      row.from = this.#length;
      const cells = row.children.map((cell) => lineOf(cell).replaceAll("|", "\\|"));
      this.#write((index ? "\n" : "") + line(cells) + (index === 0 && !headless ? delimiterRow : ""));
      row.to = this.#length;
    });
  }

  #raw(block: Block): void {
    const { tag } = block.element!;
    const [only, ...others] = block.children;
    this.#write(block.head);
    this.#inRaw = true;
    if (BLOCK_TAGS.has(tag) && (!only || (only.kind === "run" && others.length === 0))) {
      this.#write(lineOf(block, "html"));
    } else {
      this.blocks(block);
      this.#write(!this.#inRaw ? "\n\n" : tag === "tr" || tag === "colgroup" ? "" : "\n");
    }
    this.#write(`</${tag}>`);
  }
}

/** Whether a nested list can start on the line below an item's text. */
function canFollowLine(previous: Block, list: Block): boolean {
  if (list.kind !== "list") return false;
  if (previous.kind === "list") return true;
  const first = list.children[0]!.children[0];
  const starts = first !== undefined && first.kind !== "list" && (!isNumbered(list) || list.head === "1");
  return starts && (previous.kind === "task" || runOf(previous) !== undefined);
}

/** The Markdown view. Also records in each block where it is. */
export function writeMarkdown(root: Block): string {
  const writer = new Writer();
  writer.blocks(root);
  return writer.text;
}
