import { taskState } from "../markdown/editor_markup.ts";
import { spliceText } from "../splice.ts";
import { type Block, bytesOf, closingOf, openingOf, runOf } from "../view/block.ts";
import { isLoneImage } from "../view/reader.ts";
import { FLAG } from "../view/styling.ts";
import { withDataOf } from "./hidden_data.ts";
import { mergeRuns } from "./merge_inline.ts";

type Tags = [opening: string, closing: string];

/** The start and end tags of `old`, changed as little as it takes to mean what those of `next` mean. */
export function mergeTags(old: Block, next: Block): Tags {
  const [opening, closing] = [openingOf(old), closingOf(old)];
  const carried = (tag: string) => old.element ? withDataOf(old.element, tag) : tag;
  if (runOf(old) && runOf(next)) {
    const stopsBeingFigure = old.head === "figure" && !isLoneImage(runOf(next));
    return stopsBeingFigure ? [carried("<p>"), "</p>"] : [opening, closing];
  }
  // An empty to-do may be stored without the element that its text belongs in.
  const needsSpan = old.kind === "task" && old.children.length < next.children.length &&
    !/<\/(?:span|p)/i.test(closing);
  if (old.kind === next.kind && !needsSpan) {
    if (old.kind === "item") return [markOf(old) === markOf(next) ? opening : setState(opening, markOf(next)), closing];
    if (old.kind === "table") {
      const [start, end] = withCaption(old, next);
      // An empty header row is part of the opening, and gives way to a header with text.
      return [next.children[0]!.head === "th" ? start.replace(/<thead[^]*<\/thead>/i, "") : start, end];
    }
    if (old.head === next.head) return [opening, closing];
    if (old.kind === "task") return [setChecked(opening, next.head === "x"), closing];
    if (old.kind === "heading") return [opening.replace(/\d/, next.head), `</h${next.head}>`];
    if (old.kind === "cell") return [setAlignment(opening, next.head), closing];
    if (old.kind === "code" && LANGUAGE.test(opening)) {
      return [opening.replace(LANGUAGE, () => LANGUAGE.exec(openingOf(next))?.[0] ?? ""), closing];
    }
    if (old.kind === "include" && withoutSize(old) === withoutSize(next) && SIZE.test(opening)) {
      return [opening.replace(SIZE, () => SIZE.exec(openingOf(next))?.[0] ?? ""), closing];
    }
    // The data of another target, such as a preview's picture, would be wrong here.
    if (old.kind === "include") return [openingOf(next), closingOf(next)];
  }
  return [carried(openingOf(next)), closingOf(next)];
}

const LANGUAGE = /\sclass="language-[^"]*"/;
const SIZE = /\sdata-box-size="\w*"/;

const withoutSize = ({ head }: Block) => head.replace(/\{\w+\}$/, "");
const markOf = ({ children: [first] }: Block) => first?.kind === "task" ? first.head : "";

function setState(item: string, mark: string): string {
  const hasState = item.includes("data-trilium-task-state");
  const plain = hasState ? item.replace(/\s+(?:data-trilium-task-state|title)="[^"]*"/g, "") : item;
  return plain.replace(/>$/, `${taskState(mark)}>`);
}

function setChecked(label: string, checked: boolean): string {
  if (!checked) return label.replace(/\s+checked(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s>]+))?(?=[\s/>])/gi, "");
  return label.replace(/<input(?:\s+type\s*=\s*(?:"[^"]*"|'[^']*'|\w+))?/i, '$& checked="checked"');
}

function setAlignment(cell: string, alignment: string): string {
  const [attribute = "", stored = ""] = /\sstyle="([^"]*)"/.exec(cell) ?? [];
  const others = stored.replace(/text-align:[^;]*;?\s*/g, "");
  const style = others + (alignment && `${/[^;\s]\s*$/.test(others) ? ";" : ""}text-align:${alignment};`);
  const written = style && ` style="${style}"`;
  return (attribute ? cell.replace(attribute, () => written) : cell.replace(/>$/, `${written}>`))
    .replace(new RegExp(`${FLAG}="\\w*"`), `${FLAG}="${alignment}"`);
}

/** A caption is stored before a table's rows or after them, and so is part of the table's opening or closing. */
function withCaption(old: Block, next: Block): Tags {
  const tags: Tags = [openingOf(old), closingOf(old)];
  const [caption, wanted] = [old.caption, next.caption];
  if (caption?.key === wanted?.key) return tags;
  if (!caption) {
    const text = bytesOf(runOf(wanted!.children[0])!);
    const [opening, closing] = tags.map((html) => html.replace(/<(?:fig)?caption[^]*<\/(?:fig)?caption>/i, "")) as Tags;
    return old.element!.tag === "figure"
      ? [opening, closing.replace(/<\/table>/i, (end) => `${end}<figcaption>${text}</figcaption>`)]
      : [opening.replace(">", () => `><caption>${text}</caption>`), closing];
  }
  const run = runOf(caption.children[0])!;
  const { start, end } = wanted ? run : caption;
  const text = wanted ? mergeRuns(run, runOf(wanted.children[0])!) : "";
  const [side, offset] = start < old.innerStart ? [0, old.start] : [1, old.innerEnd];
  tags[side] = spliceText(tags[side]!, [{ start: start - offset, end: end - offset, text }]);
  return tags;
}
