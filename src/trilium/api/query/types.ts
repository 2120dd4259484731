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
  /** Those of `words` that stood in quotes. */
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

/** Only words and phrases: nothing in it needs Trilium's own search. */
export function isPlainQuery(query: Query): boolean {
  return query.words.length > 0 && !query.exact && !query.condition;
}

export function testsOf(condition: Condition | undefined): Test[] {
  if (!condition) return [];
  if (condition.kind === "test") return [condition];
  return [condition.of].flat().flatMap(testsOf);
}
