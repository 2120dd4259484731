import { TOOLS } from "./mod.ts";

const NAMES = new Set(TOOLS.map(({ name }) => name));

/**
 * Drops the sentences that send the reader to a tool which is not offered. The first sentence says what happened and
 * stays, unless `whole` says that all of the text is advice. So does whatever quotes a note.
 */
export function withoutDeadEnds(text: string, isOffered: (name: string) => boolean, { whole = false } = {}): string {
  const leadsNowhere = (sentence: string): boolean =>
    !sentence.includes('"') &&
    (sentence.match(/\b[a-z]+(?:_[a-z]+)+\b/g) ?? []).some((word) => NAMES.has(word) && !isOffered(word));
  return text.replace(
    /^.*/,
    (line) =>
      line.split(/(?<=\.) /).filter((sentence, index) => (index === 0 && !whole) || !leadsNowhere(sentence)).join(" "),
  );
}
