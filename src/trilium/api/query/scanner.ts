import { quote, UserError } from "../../../lib/errors.ts";

const CLOSING: Record<string, string> = { '"': '"', "'": "'", "`": "`", "“": "”", "„": "“" };

/** A cursor over a search string. */
export class Scanner {
  readonly #text: string;
  #at = 0;

  constructor(text: string) {
    this.#text = text;
  }

  /** What is left, from the next character that is not a space. */
  get rest(): string {
    return this.#text.slice(this.#at).trimStart();
  }

  sees(pattern: RegExp): boolean {
    return pattern.test(this.rest);
  }

  /** Moves past `pattern`, which starts with `^`, if it comes next. */
  take(pattern: RegExp): RegExpExecArray | undefined {
    const { rest } = this;
    const match = pattern.exec(rest) ?? undefined;
    if (match) this.#at = this.#text.length - rest.length + match[0].length;
    return match;
  }

  /** The text between quotes, if they come next. A backslash escapes a quote, a comma or itself, and otherwise stays. */
  takeQuoted(): string | undefined {
    const closing = CLOSING[this.rest[0] ?? ""];
    if (!closing) return undefined;
    const match = this.take(new RegExp(`^.((?:\\\\.|[^\\\\${closing}])*)${closing}`, "s"));
    return match?.[1]?.replace(/\\(["'`,\\])/g, "$1");
  }

  fail(problem: string): never {
    const place = this.rest ? `before ${quote(this.rest.slice(0, 30))}` : "at its end";
    throw new UserError(`The search is malformed ${place}: ${problem}`);
  }
}
