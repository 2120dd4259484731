import vm from "node:vm";
import { quote, UserError } from "../lib/errors.ts";
import { cleanText } from "./source.ts";
import { literalPattern } from "./visible.ts";

export interface Pattern {
  find: string;
  replace: string;
  useRegex: boolean;
  flags: string;
}

export type FindPattern = Omit<Pattern, "replace">;

const TIME_LIMIT_MS = 1000;

/** The expression is always global; `all` says whether the caller asked for more than the first match. */
export function compile({ find, useRegex, flags }: FindPattern, inHtml: boolean): { regex: RegExp; all: boolean } {
  if (find === "") throw new UserError("The search pattern is empty. Give the text to find.");
  const letters = new Set(flags.toLowerCase().replace(/[\s,]/g, ""));
  if ([...letters].some((letter) => !"gimsu".includes(letter))) {
    throw new UserError(
      `Unknown flags ${quote(flags)}. Use any of g (every match), i (ignore case), m (^ and $ at each line), ` +
        "s (. matches a line break) and u (Unicode).",
    );
  }
  const all = letters.has("g");
  letters.add("g");
  // Without the u flag, \p{L} would quietly match the text "p{L}".
  if (useRegex && /\\[pP]\{/.test(find)) letters.add("u");
  const text = cleanText(find) || find;
  const source = useRegex ? text : inHtml ? literalPattern(text) : RegExp.escape(text);
  // Without the u flag, . and [😀] also match half of an emoji. But some patterns, such as `\:`, are invalid with it.
  if (isValidUnicode(source)) letters.add("u");
  try {
    return { regex: new RegExp(source, [...letters].join("")), all };
  } catch (error) {
    throw badPattern(find, error);
  }
}

function isValidUnicode(source: string): boolean {
  try {
    return new RegExp(source, "u").unicode;
  } catch {
    return false;
  }
}

function badPattern(find: string, error: unknown): UserError {
  const reason = String(error).split(": ").at(-1);
  return new UserError(
    `${quote(find)} is not a usable regular expression (${reason}). Correct it, or set useRegex to false.`,
  );
}

/** Fills in `$0`, `$&`, `$1`, `$<name>` and `$$`. A reference to a group that the pattern lacks stays as typed. */
export function expand(template: string, match: RegExpExecArray): string {
  return template.replace(/\$(?:([$&])|(\d\d?)|<([^<>]+)>)/g, (typed, sign, digits, name) => {
    if (sign) return sign === "$" ? "$" : match[0];
    if (name) return match.groups && name in match.groups ? match.groups[name] ?? "" : typed;
    if (digits[0] !== "0" && Number(digits) < match.length) return match[Number(digits)] ?? "";
    return Number(digits[0]) < match.length ? (match[Number(digits[0])] ?? "") + digits.slice(1) : typed;
  });
}

let timedScript: { context: vm.Context; script: vm.Script } | undefined;

/** Only a `node:vm` timeout can stop a regular expression that is running. */
export function withinTimeLimit<T>(find: string, work: () => T): T {
  timedScript ??= { context: vm.createContext({}), script: new vm.Script("work()") };
  timedScript.context.work = work;
  try {
    return timedScript.script.runInContext(timedScript.context, { timeout: TIME_LIMIT_MS });
  } catch (error) {
    // V8 compiles an expression on first use, and only then finds it too large.
    if (error instanceof SyntaxError || error instanceof RangeError) throw badPattern(find, error);
    if ((error as { code?: string }).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new UserError(
      `The pattern ${quote(find)} was stopped after 1 s of work. ` +
        "Make it more specific, and avoid a repetition inside a repetition such as (a+)+.",
    );
  } finally {
    timedScript.context.work = undefined;
  }
}
