// Conditions on content are matched here, in the index's texts. Trilium would read every note for them, on its one thread.
import { setTimeout as delay } from "node:timers/promises";
import { quote, UserError } from "../../../lib/errors.ts";
import { withinTimeLimit } from "../../../richtext/pattern.ts";
import { HEADING_MARK } from "../../../search/blocks.ts";
import { isContentTest, testsOf } from "../../api/query/types.ts";
import type { TriliumCall } from "../../backend.ts";
import { type ContentFilter, notesWhere } from "../conditions.ts";
import { searchInTrilium } from "../search.ts";
import { matcherFor } from "../text_tests.ts";
import { entriesInScope, type Question } from "./matches.ts";
import type { OpenIndex } from "./mod.ts";

/** For all the content conditions of one call. */
const BUDGET_MS = 15_000;
/** Other calls are answered after each batch of this many characters. */
const BATCH_CHARS = 1_000_000;

function contentFilter(call: TriliumCall, { feed: { mirror } }: OpenIndex): ContentFilter {
  let spentMs = 0;
  return async (test, notes) => {
    const [subject, value = ""] = [test.path[0], test.value];
    const matches = matcherFor(test);
    const textOf = (noteId: string): string => {
      const { content, readAs } = mirror.tree.get(noteId) ?? {};
      if (content === undefined || readAs === "files") return "";
      return subject === "rawcontent"
        ? mirror.contents.storedText(content)
        : mirror.file.textOf(content).replaceAll(HEADING_MARK, "");
    };
    const kept = [];
    for (let at = 0; at < notes.length; await delay(0)) {
      call.signal.throwIfAborted();
      const start = performance.now();
      const batch: { note: typeof notes[number]; text: string }[] = [];
      for (let chars = 0; chars < BATCH_CHARS && at < notes.length; at++) {
        batch.push({ note: notes[at]!, text: textOf(notes[at]!.noteId) });
        chars += batch.at(-1)!.text.length;
      }
      const passing = withinTimeLimit(
        value,
        () => batch.filter(({ note, text }) => (text && matches(text)) || (subject === "text" && matches(note.title))),
      );
      for (const { note } of passing) kept.push(note);
      spentMs += performance.now() - start;
      if (spentMs > BUDGET_MS) {
        throw new UserError(
          `Matching ${quote(value)} took over ${BUDGET_MS / 1_000} s. Add an ancestorNoteId or another condition.`,
        );
      }
    }
    return kept;
  };
}

/** The ids of the visible notes that meet the query's conditions. */
export async function notesMeeting(
  call: TriliumCall,
  index: OpenIndex,
  { query, scope }: Question,
): Promise<Set<string>> {
  const condition = query.condition!;
  const filter = contentFilter(call, index);
  const tests = testsOf(condition);
  const conditionsOnly = { ...query, words: [], anyOf: undefined, order: [], limit: undefined };
  const titled = () => {
    const titles = index.feed.mirror.allDetails("title");
    return entriesInScope(index, scope).flatMap(({ noteId }) => titles.get(noteId) ?? []);
  };
  const notes = tests.every((test) => isContentTest(test) && test.path.length === 1)
    ? await notesWhere(call, condition, titled(), filter)
    : await searchInTrilium(call, conditionsOnly, { ...scope, includeArchivedNotes: true }, filter);
  // Nothing is known of a note that is not read yet, so it does not meet `not(…)` either.
  const unread = new Set(tests.some(isContentTest) ? index.feed.mirror.tree.pending.text : []);
  return new Set(notes.map(({ noteId }) => noteId)).difference(unread);
}
