/** Accents, vowel points of Hebrew and Arabic, Hindi's optional dot, and what is invisible or only stretches a word. */
const IGNORED =
  /[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u065f\u093c\ufe00-\ufe0f]|[\u00ad\u0640\u200c\u2060]|\u200d/g;

/** Letters that Unicode does not split into a base and an accent. */
const PLAIN: Record<string, string> = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" };

/** Persian and Arabic keyboards give different characters for the same letters, and many leave the dots off a last ي. */
const asArabic = (text: string): string => text.replaceAll("\u06a9", "\u0643").replace(/[\u06cc\u0649]/g, "\u064a");

/** Arabic, Persian, Devanagari and Thai digits, and the zero of each set. */
const DIGITS = /[\u0660-\u0669\u06f0-\u06f9\u0966-\u096f\u0e50-\u0e59]/g;
const ZEROS = [0x660, 0x6f0, 0x966, 0xe50];

function asAsciiDigit(digit: string): string {
  const code = digit.charCodeAt(0);
  return String(code - ZEROS.findLast((zero) => zero <= code)!);
}

/** Scripts without spaces, and emoji: each character is a token, and a word is a phrase of them. */
export const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{Extended_Pictographic}]/gu;

function foldRun(run: string): string {
  return asArabic(run.replace(/[™℠]/g, " ").normalize("NFKD")).toLowerCase().replace(DIGITS, asAsciiDigit)
    // Й is a letter of its own, and the Russian stemmer needs it.
    .replaceAll("и\u0306", "й").replace(IGNORED, "").normalize("NFC")
    .replace(/[ßæœøłđıς]/g, (letter) => PLAIN[letter]!)
    .replace(/[^\p{L}\p{N}\p{M}\p{Extended_Pictographic}]/gu, " ")
    .replace(UNSPACED, " $& ");
}

/**
 * Normalises text for comparison: removes case and accents, and keeps line breaks. In the result a token is a run of
 * ASCII letters, digits and non-ASCII characters. SQLite's `ascii` tokenizer uses the same definition, so the index and
 * the passages always agree.
 */
export function fold(text: string): string {
  return text.toLowerCase().replace(/[\u0080-\uffff]+/g, foldRun)
    // Without their signs, C, C++ and C# would be one word.
    .replace(/\b([cf])(\+\+|#)(?![a-z0-9])/g, (_, name, sign) => `${name}${sign === "#" ? "♯" : "⧺"} `);
}

/** The characters of a token in folded text, for a regular expression's class. */
export const TOKEN_CHARS = "a-z0-9\\u0080-\\uffff";

const TOKEN = new RegExp(`[${TOKEN_CHARS}]+`, "g");

export function tokensOf(text: string): string[] {
  return fold(text).match(TOKEN) ?? [];
}
