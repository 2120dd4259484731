// Splits a query into plain words and condition tokens, with Trilium's habits: everything is lower-cased, commas vanish
// even inside quotes, and only a space separates.

export interface Token {
  text: string;
  quoted: boolean;
}

export interface Query {
  words: string[];
  /** The query began with "=", which asks for whole words. */
  wholeWords: boolean;
  conditions: Token[];
}

const isSign = (character = "") => /[=*><!+%,-]/.test(character);

export function tokenize(query: string): Query {
  const wholeWords = /^=[^= ]/.test(query);
  const source = query.toLowerCase().slice(wholeWords ? 1 : 0);
  const words: Token[] = [];
  const conditions: Token[] = [];
  let into = words;
  let text = "";
  const flush = () => {
    if (text) into.push({ text, quoted: false });
    text = "";
  };

  for (let at = 0; at < source.length; at++) {
    const character = source.charAt(at);
    if (character === "." && text === "note" && at + 1 < source.length) into = conditions;
    const negates = character === "!" && (text === "#" || text === "~");
    if (character === "\\") {
      text += source[++at] ?? character;
    } else if ("\"'`".includes(character) && (!text || isSign(text.at(-1)))) {
      flush();
      for (at++; at < source.length && source[at] !== character; at++) {
        if (source[at] === "\\") text += source[++at] ?? "\\";
        else if (source[at] !== ",") text += source[at];
      }
      into.push({ text, quoted: true });
      text = "";
    } else if (character === "#" || character === "~") {
      // A word that touches the first "#" is lost, which is why a leading "not(" or "(" has no effect.
      if (into === conditions) flush();
      into = conditions;
      text = character;
    } else if (character === " ") {
      flush();
    } else if (into === conditions && "().".includes(character)) {
      flush();
      into.push({ text: character, quoted: false });
    } else if (into === conditions && !negates && !/^[#~]!$/.test(text) && isSign(text.at(-1)) !== isSign(character)) {
      flush();
      text = character;
    } else if (character !== ",") {
      text += character;
    }
  }
  flush();
  return { words: words.map((word) => word.text), wholeWords, conditions };
}
