// Which language a text is in, and how the words of each language are stemmed. All of it works on folded text.
import { once } from "../lib/once.ts";

export type Stemmer = (word: string) => string;

interface Language {
  script: RegExp;
  /** Common words that give the language away. A language that is alone in its script needs none. */
  markers?: string;
  load(): Promise<{ stemmer: Stemmer }>;
}

const LATIN = /^[a-z]+$/;
const CYRILLIC = /^\p{sc=Cyrillic}+$/u;

/** For languages that have no Snowball stemmer. */
const stripping = (endings: RegExp) => () => Promise.resolve({ stemmer: (word: string) => word.replace(endings, "") });

const LANGUAGES: Record<string, Language> = {
  en: {
    script: LATIN,
    markers: "the and of to is that with are this from not you have it",
    load: () => import("@orama/stemmers/english"),
  },
  de: {
    script: LATIN,
    markers: "der die das und ist nicht mit ein eine von zu fur auf ich im dem sind wir",
    load: () => import("@orama/stemmers/german"),
  },
  fr: {
    script: LATIN,
    markers: "le la les des et est une dans pour pas sur avec du au sont nous",
    load: () => import("@orama/stemmers/french"),
  },
  es: {
    script: LATIN,
    markers: "el la los las y del que una por con para es como mas",
    load: () => import("@orama/stemmers/spanish"),
  },
  it: {
    script: LATIN,
    markers: "il di che della per non sono gli una con nel delle alla",
    load: () => import("@orama/stemmers/italian"),
  },
  pt: {
    script: LATIN,
    markers: "os que nao uma para com em da dos sao foi um ao",
    load: () => import("@orama/stemmers/portuguese"),
  },
  nl: {
    script: LATIN,
    markers: "het een van niet dat zijn voor op ik ook naar wordt",
    load: () => import("@orama/stemmers/dutch"),
  },
  sv: {
    script: LATIN,
    markers: "och att ar som inte pa av jag ett till det",
    load: () => import("@orama/stemmers/swedish"),
  },
  da: { script: LATIN, markers: "og ikke af til jeg pa det som blev", load: () => import("@orama/stemmers/danish") },
  no: { script: LATIN, markers: "og ikke av til jeg pa det som ble", load: () => import("@orama/stemmers/norwegian") },
  fi: {
    script: LATIN,
    markers: "ja ei etta oli ovat mutta myos kun joka ole kanssa",
    load: () => import("@orama/stemmers/finnish"),
  },
  hu: {
    script: LATIN,
    markers: "az hogy nem egy meg volt vagy csak mint",
    load: () => import("@orama/stemmers/hungarian"),
  },
  ro: {
    script: LATIN,
    markers: "si cu din este pentru fost sunt pe unui",
    load: () => import("@orama/stemmers/romanian"),
  },
  tr: {
    script: LATIN,
    markers: "ve bir bu icin ile olarak daha olan cok",
    load: () => import("@orama/stemmers/turkish"),
  },
  // Polish, Czech and Slovak.
  pl: {
    script: LATIN,
    markers: "w z na sie nie jest oraz ze jsou jako pro",
    load: stripping(/(?<=...)(?:ami|ach|ech|ego|eho|emu|[iy]ch|[iy]mi?|o[umw]|owi|em|ej|ie|[aeiouy])$/),
  },
  ru: { script: CYRILLIC, markers: "и что не это как с из был", load: () => import("@orama/stemmers/russian") },
  uk: { script: CYRILLIC, markers: "і що це як з та від був", load: () => import("@orama/stemmers/ukrainian") },
  el: { script: /^\p{sc=Greek}+$/u, load: () => import("@orama/stemmers/greek") },
  ar: { script: /^\p{sc=Arabic}+$/u, load: () => import("@orama/stemmers/arabic") },
  hi: { script: /^\p{sc=Devanagari}+$/u, load: stripping(/(?<=..)(?:िय|य)?[\u0901\u0902\u093e-\u094c\u0908\u090f]+$/) },
  ko: {
    script: /^\p{sc=Hangul}+$/u,
    load: stripping(/(?<=.)들?(?:에서|에게|으로|까지|부터|[은는이가을를의에와과도로만])$/),
  },
};

/** The mark of a text whose language is not known. Any stemmer in use applies to it. */
export const UNKNOWN_LANGUAGE = "unknown";

const SAMPLE_CHARS = 6_000;

const allMarkers = once(() => {
  const pairs = Object.entries(LANGUAGES)
    .flatMap(([code, { markers }]) => markers?.split(" ").map((word) => ({ word, code })) ?? []);
  const owners = Map.groupBy(pairs, ({ word }) => word);
  const letter = "[a-z\\u0080-\\uffff]";
  return { owners, pattern: new RegExp(`(?<!${letter})(?:${[...owners.keys()].join("|")})(?!${letter})`, "g") };
});

/** The languages that make up a good part of a text. */
export function languagesOf(folded: string): string[] {
  const { owners, pattern } = allMarkers();
  const counts = new Map<string, number>();
  for (const word of folded.slice(0, SAMPLE_CHARS).match(pattern) ?? []) {
    const languages = owners.get(word)!;
    for (const { code } of languages) counts.set(code, (counts.get(code) ?? 0) + 1 / languages.length);
  }
  const most = Math.max(...counts.values());
  return most > 0 ? [...counts.keys()].filter((code) => counts.get(code)! > most / 3) : [UNKNOWN_LANGUAGE];
}

export interface Stemming {
  /** Absent where the word's script settles the language, so that the stemmer suits every text. */
  language?: string;
  stem: Stemmer;
}

/** The stemmers to try on a word, of English, Russian and the languages `inUse`. */
export function stemmersFor(word: string, inUse: ReadonlySet<string>): Promise<Stemming[]> {
  const fitting = Object.entries(LANGUAGES).filter(([code, { script, markers }]) =>
    script.test(word) && (!markers || code === "en" || code === "ru" || inUse.has(code))
  );
  return Promise.all(fitting.map(async ([code, { script, load }]) => ({
    language: script === LATIN ? code : undefined,
    stem: (await load()).stemmer,
  })));
}
