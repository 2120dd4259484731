// The index holds words as they are written, so a word's other forms are found by stemming its neighbours in the
// vocabulary. That keeps the index small, and lets one query be stemmed in each note's own language.
import { stemmersFor, type Stemming, UNKNOWN_LANGUAGE } from "./languages.ts";
import type { Field, Lookup, TextIndex } from "./text_index.ts";

const MAX_FORMS = 40;
/** Arabic writes its article and some prepositions onto the front of a word. */
const ARABIC_FRONTS = ["وال", "بال", "كال", "فال", "ال", "لل", "و", "ب", "ل", ""];

/** How a word's other forms begin. A stem's last letter can differ between them: `study`, `studies`. */
function beginningsOf(word: string, stemmers: Stemming[]): string[] {
  const shortest = /^\p{sc=Hangul}/u.test(word) ? 1 : 3;
  const front = ARABIC_FRONTS.find((each) => each.length !== 1 && word.startsWith(each))!;
  const bare = word.slice(front.length);
  const stemLength = Math.min(bare.length, ...stemmers.map(({ stem }) => stem(word).length));
  const beginning = bare.slice(0, Math.max(shortest, stemLength - 1));
  if (beginning.length < shortest) return [];
  return /^\p{sc=Arabic}/u.test(word) ? ARABIC_FRONTS.map((each) => each + beginning) : [beginning];
}

/** The other forms of a folded word that `field` holds, each with the languages in which it is one. */
export async function formsOf(
  index: TextIndex,
  field: Field,
  word: string,
  languages: ReadonlySet<string>,
): Promise<Lookup[]> {
  const stemmers = await stemmersFor(word, languages);
  if (stemmers.length === 0) return [];
  const stems = stemmers.map(({ stem }) => stem(word));
  const forms: Lookup[] = [];
  for (const phrase of beginningsOf(word, stemmers).flatMap((start) => index.wordsFrom(field, start))) {
    const agreeing = stemmers.filter(({ stem }, at) => phrase !== word && stem(phrase) === stems[at]);
    if (agreeing.length === 0) continue;
    const codes = agreeing.flatMap(({ language }) => language ?? []);
    const suitsAll = codes.length === 0 || codes.length === stemmers.length;
    forms.push({ phrase, languages: suitsAll ? undefined : [...codes, UNKNOWN_LANGUAGE] });
  }
  return forms.slice(0, MAX_FORMS);
}
