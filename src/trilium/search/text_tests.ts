// Trilium's operators, for the texts that are compared on our side.
import { distance } from "fastest-levenshtein";
import type { Test } from "../api/query/types.ts";

const withoutAccents = (text: string): string =>
  /[\u00c0-\u1fff]/.test(text) ? text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").normalize("NFC") : text;

const plain = (text: string): string => withoutAccents(text.toLowerCase());

/** `.*` at either end changes no result, and makes a miss take quadratic time. */
function regexOf(pattern: string): RegExp {
  const source = pattern.replace(/^\^?\.\*\??(?![+*?{])/, "").replace(/(?<!\\)\.\*\??\$?$/, "");
  return new RegExp(source, "ims");
}

/** Each word of the value is in the text, or one that differs by a typing error: two for a word of six letters or more. */
function fuzzyMatcher(value: string): (text: string) => boolean {
  const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}]+/gu) ?? [];
  const wanted = wordsOf(value).map((word) => ({ word, errors: word.length < 3 ? 0 : word.length < 6 ? 1 : 2 }));
  return (text) => {
    if (text.includes(value)) return true;
    const words = [...new Set(wordsOf(text))];
    return wanted.length > 0 &&
      wanted.every(({ word, errors }) =>
        words.some((each) => Math.abs(each.length - word.length) <= errors && distance(each, word) <= errors)
      );
  };
}

/** Case and accents are ignored. As in Trilium, `=` on content asks for whole words. */
export function matcherFor({ operator, value = "" }: Test): (text: string) => boolean {
  if (operator === "%=") {
    const regex = regexOf(withoutAccents(value));
    return (text) => regex.test(withoutAccents(text));
  }
  const wanted = plain(value);
  const whole = new RegExp(`(?<![\\p{L}\\p{N}])${RegExp.escape(wanted)}(?![\\p{L}\\p{N}])`, "u");
  const matchers: Record<string, (text: string) => boolean> = {
    "*=*": (text) => text.includes(wanted),
    "=*": (text) => text.trimStart().startsWith(wanted),
    "*=": (text) => text.trimEnd().endsWith(wanted),
    "=": (text) => text.includes(wanted) && whole.test(text),
    "!=": (text) => !whole.test(text),
  };
  const matches = matchers[operator!] ?? fuzzyMatcher(wanted);
  return (text) => matches(plain(text));
}
