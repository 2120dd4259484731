import { UserError } from "../../../lib/errors.ts";
import { type Condition, containsAny, type Query, type Test } from "./types.ts";

/** Holds for every note. */
export const EVERY_NOTE = '# note.noteId != "-"';

/** Keeps any text one value. Before 0.106 Trilium drops commas even inside quotes. */
export function quoteValue(text: string): string {
  return `"${text.replace(/["\\,]/g, "\\$&")}"`;
}

function escapePattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** The query in the one spelling that every version of Trilium reads as it is meant. Order and limit are left out. */
export function writeQuery(query: Pick<Query, "words" | "anyOf" | "exact" | "condition">): string {
  const { words, anyOf, exact } = query;
  // Between plain words Trilium would look for the word "or".
  const of = [anyOf && containsAny(anyOf), query.condition].filter((part) => part !== undefined);
  const condition: Condition | undefined = of.length > 1 ? { kind: "and", of } : of[0];
  if (words.length === 0) return condition ? `# ${writeCondition(condition)}` : EVERY_NOTE;
  const text = (exact ? "=" : "") + words.map(quoteValue).join(" ");
  return condition ? `${text} # ${writeCondition(condition)}` : text;
}

function writeCondition(condition: Condition): string {
  if (condition.kind === "test") return writeTest(condition);
  if (condition.kind === "not") return `not(${writeCondition(condition.of)})`;
  return `(${condition.of.map(writeCondition).join(` ${condition.kind.toUpperCase()} `)})`;
}

function writeTest({ path, operator, value = "", relativeDate }: Test): string {
  const sigil = path[0] === "labels" ? "#" : path[0] === "relations" ? "~" : undefined;
  const subject = sigil ? sigil + path.slice(1).join(".") : `note.${path.join(".")}`;
  if (!operator) return subject;
  if (operator === "%=") checkPattern(value);
  if (relativeDate) return `${subject} ${operator} ${value}`;
  // Since 0.99.4, = holds when one word of the value is equal. An anchored pattern is equality on every version.
  if ((operator === "=" || operator === "!=") && (path.at(-1) === "title" || path.at(-2) === "labels")) {
    const equal = `${subject} %= ${quoteValue(`^${escapePattern(value)}$`)}`;
    if (operator === "=") return equal;
    return sigil === "#"
      ? `(${subject} AND not(${equal}))`
      : `${subject} %= ${quoteValue(`^(?!${escapePattern(value)}$)`)}`;
  }
  return `${subject} ${operator} ${quoteValue(value)}`;
}

function checkPattern(pattern: string): void {
  if (/\\[BDSW]/.test(pattern)) {
    throw new UserError("Trilium lower-cases patterns. For \\D, \\S or \\W write [^\\d] and so on.");
  }
  // Trilium runs patterns on its only thread, with no time limit.
  const bare = pattern.replace(/\\.|\[(?:\\.|[^\]\\])*\]/g, "x");
  if (/[*+}|].*\)[*+{]/.test(bare) || (bare.match(/[*+]|,\}/g)?.length ?? 0) > 4) {
    throw new UserError("A pattern with nested or many repeats could hang Trilium. Simplify it.");
  }
}
