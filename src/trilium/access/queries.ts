import { UserError } from "../../lib/errors.ts";
import { isPassword } from "../api/attributes.ts";
import { type Query, testsOf } from "../api/query/types.ts";
import type { Note } from "../api/types.ts";
import type { TriliumCall } from "../backend.ts";
import { isAnythingHidden, shownAttributes } from "./hidden.ts";
import { visibleNote } from "./visibility.ts";

// A query must not tell what a hidden note holds by what it matches.

/** A query may ask which notes have a share password, but nothing about its value. */
export function assertNoPasswordTest({ condition, order }: Pick<Query, "condition" | "order">): void {
  const compared = testsOf(condition).filter(({ path, operator }) => operator && path.at(-2) === "labels");
  const names = [...compared.map(({ path }) => path.at(-1)!), ...order.map(({ key }) => key.replace(/^#/, ""))];
  if (names.some((name) => isPassword({ type: "label", name }))) {
    throw new UserError("A share's password cannot be compared or sorted by. The label's name alone finds its notes.");
  }
}

/** A condition on a neighbour's id tells nothing, as long as that neighbour is visible and is only one step away. */
export async function assertNoHiddenNeighbours(call: TriliumCall, query: Query): Promise<void> {
  const walks = testsOf(query.condition).filter(({ path }) =>
    ["parents", "children", "ancestors"].includes(path[0]!) || (path[0] === "relations" && path.length > 2)
  );
  if (walks.length === 0 || !await isAnythingHidden(call)) return;
  for (const { path, operator, value = "" } of walks) {
    const byId = path.at(-1) === "noteid" && path.length === (path[0] === "relations" ? 3 : 2) && operator === "=";
    if (!byId || !/^\w+$/.test(value)) {
      throw new UserError(
        "Conditions on parents, children, ancestors and relation targets are limited on this server to " +
          "`.noteId = ID`. Find that note first and use its id, or use ancestorNoteId and ancestorDepth.",
      );
    }
    await visibleNote(call, value);
  }
}

/** Drops the notes for which a hidden attribute could have decided a condition, whichever way it did. */
export async function withoutHiddenEvidence(
  call: TriliumCall,
  notes: Note[],
  query: Pick<Query, "condition" | "order">,
): Promise<Note[]> {
  const named = new Set([
    ...testsOf(query.condition).flatMap(({ path }) => path[0] === "labels" || path[0] === "relations" ? [path[1]] : []),
    ...query.order.flatMap(({ key }) => key.startsWith("#") ? [key.slice(1)] : []),
  ]);
  if (named.size === 0) return notes;
  const kept: Note[] = [];
  for (const note of notes) {
    const attributes = note.attributes.filter(({ name }) => named.has(name.toLowerCase()));
    const shown = await shownAttributes(call, { ...note, attributes });
    // A relation of the note's own may be hidden beside one that is shown: a test on a visible target needs only that.
    const decisive = attributes.filter((each) =>
      !shown.some(({ attributeId }) => attributeId === each.attributeId) &&
      (each.type === "label" || shown.length === 0)
    );
    if (decisive.length === 0) kept.push(note);
  }
  return kept;
}
