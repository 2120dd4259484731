// Builds a note's outline, and finds a section by its name.
import { quote, UserError } from "../lib/errors.ts";
import { counted } from "../lib/text.ts";
import { nearest } from "./nearest.ts";

export interface Heading {
  level: number;
  title: string;
  /** Offsets in the view's text, from the heading to the end of its last subsection. */
  start: number;
  end: number;
}

export interface View {
  text: string;
  headings: Heading[];
}

const SIZE = / \(\d+ words?\)$/;
const MAX_TITLE = 100;

const exact = (title: string) => title.normalize("NFC").replace(/\s+/g, " ").trim();

/** A title without its case, Markdown and punctuation, but with what tells C++ from C#. */
function loose(title: string): string {
  const text = exact(title).toLowerCase().replace(/\]\([^()]*\)(?:\{\w+\})?|<\/?[a-z][^<>]*>/g, "");
  return text.replace(/^#+|[^\p{L}\p{N}\p{M}+#]+/gu, " ").trim() || text;
}

const shown = ({ title }: Heading) =>
  title.length > MAX_TITLE ? `${title.slice(0, MAX_TITLE).toWellFormed().trimEnd()}…` : title;

/** A unique name for each heading: its level and title, and a number if the title occurs more than once. */
function namesOf(headings: Heading[]): string[] {
  const groups = Map.groupBy(headings, (heading) => exact(shown(heading)));
  const seen = new Map<string, number>();
  return headings.map((heading) => {
    const title = exact(shown(heading));
    seen.set(title, (seen.get(title) ?? 0) + 1);
    const name = `${"#".repeat(heading.level)} ${title}`.trimEnd();
    return groups.get(title)!.length > 1 ? `${name} [${seen.get(title)}]` : name;
  });
}

/** One line a heading, such as `## Plans [2] (120 words)`. Each line names its section to `findSection`. */
export function outlineOf({ text, headings }: View): string[] {
  return namesOf(headings).map((name, index) => {
    const { start, end } = headings[index]!;
    const body = text.slice(start, end).replace(/^.*/, "");
    const words = body.match(/[\u3040-\u30ff\u3400-\u9fff]|[\p{L}\p{N}][^\s\u3040-\u9fff]*/gu)?.length ?? 0;
    return `${name} (${counted(words, "word")})`;
  });
}

function withTitle(headings: Heading[], name: string): Heading[] {
  const [, hashes, title] = /^(#{1,6}(?= |$)|)(.*)$/.exec(exact(name))!;
  const numbered = /^(.*?) ?\[(\d+)\]$/.exec(title!);
  for (const [text, number] of numbered ? [[title!], [numbered[1]!, numbered[2]]] : [[title!]]) {
    // A trailing [2] is tried as a number before the loose comparison can ignore it as punctuation.
    const forms = numbered && !number ? [exact] : [exact, (title: string) => exact(title).toLowerCase(), loose];
    for (const form of forms) {
      const wanted = form(text!);
      const found = headings.filter((heading) => form(shown(heading)) === wanted || form(heading.title) === wanted);
      if (found.length === 0) continue;
      if (number) return found.slice(Number(number) - 1, Number(number));
      const sameLevel = found.filter(({ level }) => level === hashes!.length);
      return sameLevel.length > 0 ? sameLevel : found;
    }
  }
  return [];
}

function withPath(headings: Heading[], name: string): Heading[] {
  const direct = withTitle(headings, name);
  const split = name.lastIndexOf(">");
  if (direct.length > 0 || split < 0 || name.length > 1000) return direct;
  const inside = new Set<Heading>();
  const parents = new Set(withPath(headings, name.slice(0, split)));
  let end = -1;
  for (const heading of headings) {
    if (heading.start < end) inside.add(heading);
    if (parents.has(heading)) end = Math.max(end, heading.end);
  }
  return withTitle([...inside], name.slice(split + 1));
}

/** Whether `findSection` has a heading, or several, to choose from. */
export function hasSection({ headings }: View, section: string): boolean {
  return withPath(headings, exact(section).replace(SIZE, "")).length > 0;
}

/** Takes a title in any case and with or without Markdown, `Parent > Child`, or a line of the outline. */
export function findSection({ headings }: View, section: string): Heading {
  const names = namesOf(headings);
  const name = exact(section.replace("\uFEFF", ""));
  const listed = headings[names.indexOf(name.replace(SIZE, ""))];
  if (listed) return listed;
  let found = withPath(headings, name);
  if (found.length === 0) found = withPath(headings, name.replace(SIZE, ""));
  if (found.length === 1) return found[0]!;
  if (headings.length === 0) throw new UserError(`There is no section ${quote(section)}: the note has no headings.`);
  if (found.length === 0) {
    const candidates = names.length <= 12 ? names : [...new Set([...nearest(names, name, 6), ...names.slice(0, 6)])];
    throw new UserError(`There is no section ${quote(section)}. Sections include:\n${candidates.join("\n")}`);
  }
  const lines = found.slice(0, 12).map((heading) => {
    const index = headings.indexOf(heading);
    const parent = headings.slice(0, index).findLast(({ end }) => end > heading.start);
    return names[index] + (parent ? `, under ${quote(parent.title)}` : "");
  });
  const problem = `${found.length} sections match ${quote(section)}.`;
  throw new UserError(`${problem} Name one with its number, or as "Parent > Title":\n${lines.join("\n")}`);
}
