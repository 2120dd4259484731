/** A comparison, or the test that an attribute exists. */
export interface Test {
  kind: "test";
  /** In lower case, from the note on: `["labels", "year"]`, `["parents", "title"]`, `["relations", "author", "title"]`. */
  path: string[];
  operator?: string;
  value?: string;
  /** The value is `today-7` or the like, for Trilium to work out. */
  relativeDate?: boolean;
}

export type Condition = Test | { kind: "not"; of: Condition } | { kind: "and" | "or"; of: Condition[] };

export interface OrderKey {
  /** A property in lower case, or `#label`. */
  key: string;
  descending: boolean;
}

export interface Query {
  /** Words and phrases, all of which must occur. */
  words: string[];
  /** In place of `words`, where `OR` stood between them: all the words of any one group must occur. */
  anyOf?: string[][];
  /** Those of the words that stood in quotes. */
  quoted: string[];
  /** It began with `=`: the words must be whole. */
  exact: boolean;
  condition?: Condition;
  order: OrderKey[];
  limit?: number;
}

export const PROPERTIES: readonly string[] = (
  "noteId title type mime isProtected isArchived dateCreated dateModified utcDateCreated utcDateModified parentCount " +
  "childrenCount attributeCount labelCount ownedLabelCount relationCount ownedRelationCount " +
  "relationCountIncludingLinks ownedRelationCountIncludingLinks targetRelationCount targetRelationCountIncludingLinks"
).split(" ");

/** Trilium orders by these, but a condition on them finds nothing. */
export const ORDER_ONLY_PROPERTIES: readonly string[] = [
  "contentSize",
  "contentAndAttachmentsSize",
  "contentAndAttachmentsAndRevisionsSize",
  "revisionCount",
];

/** The condition that a note's title or content holds all the words of any group. */
export function containsAny(groups: string[][]): Condition {
  const joined = (kind: "and" | "or", of: Condition[]): Condition => of.length > 1 ? { kind, of } : of[0]!;
  const contains = (value: string): Test => ({ kind: "test", path: ["text"], operator: "*=*", value });
  return joined("or", groups.map((words) => joined("and", words.map(contains))));
}

/** The start of a path that leads to other notes, such as `["parents"]` or `["relations", "author"]`. */
export function firstStepOf(path: string[]): string[] | undefined {
  if (path[0] === "relations") return path.length > 2 ? path.slice(0, 2) : undefined;
  return /^(?:parents|children|ancestors|links|backlinks)$/.test(path[0]!) && path.length > 1 ? [path[0]!] : undefined;
}

/** The kind of each step, and last what is tested: `["relations", "parents", "title"]`. */
export function stepsOf(path: string[]): string[] {
  const step = firstStepOf(path);
  return [path[0]!, ...step ? stepsOf(path.slice(step.length)) : []];
}

export function isContentTest({ path }: Test): boolean {
  return /^(?:content|rawcontent|text)$/.test(stepsOf(path).at(-1)!);
}

export function testsOf(condition: Condition | undefined): Test[] {
  if (!condition) return [];
  if (condition.kind === "test") return [condition];
  return [condition.of].flat().flatMap(testsOf);
}
