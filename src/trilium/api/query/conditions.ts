import { quote } from "../../../lib/errors.ts";
import type { Scanner } from "./scanner.ts";
import { type Condition, firstStepOf, ORDER_ONLY_PROPERTIES, PROPERTIES, type Test } from "./types.ts";

const OPERATORS = ["=", "!=", "*=*", "=*", "*=", "%=", ">", ">=", "<", "<=", "~=", "~*"];
const COMPARABLE = new Set([...PROPERTIES, "content", "rawContent", "text"].map((name) => name.toLowerCase()));
const END = /^(?:$|\)|order\s?by\b|limit\b)/i;
const MAX_DEPTH = 20;

/** Conditions joined by AND (or by nothing) or by OR, up to a closing parenthesis, `orderBy`, `limit` or the end. */
export function parseConditions(scanner: Scanner, depth: number = 0): Condition {
  if (depth > MAX_DEPTH) scanner.fail(`parentheses may be ${MAX_DEPTH} deep at most.`);
  const of = [parseTerm(scanner, depth)];
  let kind: "and" | "or" | undefined;
  while (!scanner.sees(END)) {
    const joiner = scanner.take(/^(?:and|(or))\b/i)?.[1] ? "or" : "and";
    if ((kind ??= joiner) !== joiner) scanner.fail("AND and OR are mixed. Group them: #a AND (#b OR #c).");
    of.push(parseTerm(scanner, depth));
  }
  return kind ? { kind, of } : of[0]!;
}

function parseTerm(scanner: Scanner, depth: number): Condition {
  const group = scanner.take(/^(not\s*)?\(/i);
  if (group) {
    const of = parseConditions(scanner, depth + 1);
    if (!scanner.take(/^\)/)) scanner.fail("a ( is never closed.");
    return group[1] ? { kind: "not", of } : of;
  }
  const subject = scanner.take(/^(?:([#~])(!?)|note\.)([\p{L}\p{N}_:]+(?:\.[\p{L}\p{N}_:]+)*)/iu) ??
    scanner.fail("expected #label, ~relation or note.PROPERTY. Plain words go first; quote a value that has spaces.");
  const [written, sigil, negated, dotted] = subject;
  const start = sigil === "#" ? ["labels"] : sigil === "~" ? ["relations"] : [];
  const test = parseTest(scanner, [...start, ...dotted!.toLowerCase().split(".")], written);
  return negated ? { kind: "not", of: test } : test;
}

/** What a path ends in: a label, a relation, or the name of a property. */
function endOf(scanner: Scanner, path: string[], written: string): string {
  const [step = "", ...rest] = path;
  if (step === "labels" && rest.length === 1) return "label";
  if (step === "relations" && rest.length === 1) return "relation";
  const walk = firstStepOf(path);
  if (walk) return endOf(scanner, path.slice(walk.length), written);
  if (COMPARABLE.has(step) && rest.length === 0) return step;
  if (ORDER_ONLY_PROPERTIES.some((name) => name.toLowerCase() === step)) {
    scanner.fail(`Trilium can order by ${written}, but finds nothing with a condition on it.`);
  }
  return scanner.fail(
    `${quote(written)} is not a property. There are note.content, text, labels.NAME, parents.…, children.…, ` +
      `ancestors.…, links.…, backlinks.…, ${PROPERTIES.slice(0, 12).join(", ")}.`,
  );
}

function parseTest(scanner: Scanner, path: string[], written: string): Test {
  const end = endOf(scanner, path, written);
  const operator = scanner.take(/^(?:~[=*]|[=!*<>%]+)/)?.[0];
  if (operator === undefined) {
    if (end === "label" || end === "relation") return { kind: "test", path };
    scanner.fail(`${written} needs an operator and a value, as in note.title *=* plan.`);
  }
  if (!OPERATORS.includes(operator)) scanner.fail(`${operator} is not an operator. Use ${OPERATORS.join(" ")}.`);
  if (end === "relation") scanner.fail(`compare a property of the relation's target, as in ${written}.title = x.`);
  if (end === "text" && operator !== "*=*") scanner.fail("note.text takes only *=*.");
  const isContent = end === "content" || end === "rawcontent";
  if (isContent && /[<>]/.test(operator)) scanner.fail(`${written} cannot be compared with ${operator}.`);
  if (operator.startsWith("~") && !isContent && end !== "title" && end !== "label") {
    scanner.fail(`${operator} compares a title, a label or content.`);
  }

  const relative = isContent || end === "text"
    ? undefined
    : scanner.take(/^(?:now|today|month|year)(?:\s*[+-]\s*\d+)?(?=[\s)]|$)/i);
  if (relative) return { kind: "test", path, operator, value: relative[0].replace(/\s/g, ""), relativeDate: true };
  const value = scanner.takeQuoted() ?? scanner.take(/^(?!(?:and|or)\s|note\.|[#~"'`])[^\s()]+/i)?.[0];
  if (!value) {
    scanner.fail(`${written} ${operator} needs a value that is not empty, in closed quotes if it has spaces.`);
  }
  if (value === "(" || value === ")") scanner.fail("Trilium cannot compare with a lone parenthesis.");
  if (operator === "%=") checkPattern(scanner, value);
  return { kind: "test", path, operator, value };
}

function checkPattern(scanner: Scanner, pattern: string): void {
  try {
    new RegExp(pattern);
  } catch {
    scanner.fail(`${quote(pattern)} is not a regular expression.`);
  }
}
