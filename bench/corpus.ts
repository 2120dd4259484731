import pMap from "p-map";
import { seeded } from "../tests/support/random.ts";

/** The note that holds the whole corpus. */
export const CORPUS_ROOT = "benchCorpus";

/** Each note has this many children until the count is reached, so 20,000 notes are four levels deep. */
const FAN_OUT = 14;
const NOTE_BYTES = 1_400;

const COMMON = ("the of and to a in is for that with on as it we be this at by from or have not are but will after " +
  "before when more next last time week plan meeting budget project review garden travel recipe server backup invoice " +
  "draft report design budgeting idea question answer family health book music train kitchen window letter market " +
  "summer winter café résumé release customer contract network printer holiday doctor school bicycle river").split(" ");
const SYLLABLES = "ba be co da di fen ga hol in ju ka lor ma mi nor o pa qui ra ren sa sto ta tri u ve wil xa yo zen"
  .split(" ");

/** The word of that rank in the corpus's vocabulary: real words first, then made-up ones. A lower rank is commoner. */
export function corpusWord(rank) {
  if (rank < COMMON.length) return COMMON[rank];
  return [...rank.toString(SYLLABLES.length)].map((digit) => SYLLABLES[parseInt(digit, SYLLABLES.length)]).join("");
}

export const corpusId = (number) => `bench${String(number).padStart(6, "0")}`;

/** The same note for the same number, whatever the size of the corpus. `sentence` is one to search for. */
export function corpusNote(number, bytes = NOTE_BYTES) {
  const random = seeded(Math.imul(number + 1, 0x9e3779b1));
  // Ranks spread evenly on a log scale follow Zipf's law, as words in real text do.
  const words = (min, max) => random.many(min, max, () => corpusWord(Math.floor(50_000 ** random.next()) - 1));
  const capital = (list) => list.join(" ").replace(/^./, (letter) => letter.toUpperCase());
  const makeSentence = () => `${capital(words(8, 16))}.`;
  const task = () =>
    `<li><label class="todo-list__label"><input type="checkbox"${random.chance(0.5) ? ' checked="checked"' : ""} ` +
    `disabled="disabled"><span class="todo-list__label__description">${capital(words(3, 6))}</span></label></li>`;

  const title = capital(words(2, 5));
  const sentence = makeSentence();
  let content = `<p>${makeSentence()}</p><h2>${capital(words(1, 3))}</h2><p>${makeSentence()} ${sentence}</p>`;
  if (number % 20 === 0) content += `<ul class="todo-list">${task()}${task()}</ul>`;
  while (content.length < bytes - 60) {
    content += random.pick([
      () => `<p>${makeSentence()} ${makeSentence()}</p>`,
      () => `<p>${capital(words(3, 8))} <strong>${words(1, 2).join(" ")}</strong> ${words(3, 8).join(" ")}.</p>`,
      () => `<h3>${capital(words(1, 3))}</h3><p>${makeSentence()}</p>`,
      () => `<ul>${random.many(2, 4, () => `<li>${capital(words(2, 6))}</li>`).join("")}</ul>`,
    ])();
  }
  const parentNoteId = number < FAN_OUT ? CORPUS_ROOT : corpusId(Math.floor(number / FAN_OUT) - 1);
  const status = number % 10 === 0 ? random.pick(["open", "waiting", "done"]) : undefined;
  return { noteId: corpusId(number), parentNoteId, title, content, sentence, status };
}

/** Makes sure that the Trilium at `url` holds the first `count` notes of the corpus. Gives how many it had to add. */
export async function fillCorpus(url, token, count, bytes = NOTE_BYTES) {
  const etapi = async (path, body) => {
    const response = await fetch(`${url}/etapi/${path}`, {
      method: body ? "POST" : "GET",
      headers: { authorization: token, "content-type": "application/json" },
      body: body && JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
    return await response.json();
  };
  // Creating a note with an id that exists would overwrite it, so look first, archived notes included.
  const search = new URLSearchParams({ search: "# note.noteId =* bench", includeArchivedNotes: "true" });
  const present = new Set((await etapi(`notes?${search}`)).results.map((note) => note.noteId));
  if (!present.has(CORPUS_ROOT)) {
    await etapi("create-note", {
      noteId: CORPUS_ROOT,
      parentNoteId: "root",
      title: "Corpus",
      type: "text",
      content: "",
    });
  }
  let added = 0;
  // One level at a time, since a note's parent must exist.
  for (let start = 0; start < count; start = (start + 1) * FAN_OUT) {
    const level = Array.from({ length: Math.min(count, (start + 1) * FAN_OUT) - start }, (_, at) => start + at);
    await pMap(level.filter((number) => !present.has(corpusId(number))), async (number) => {
      const { noteId, parentNoteId, title, content, status } = corpusNote(number, bytes);
      await etapi("create-note", { noteId, parentNoteId, title, type: "text", content });
      if (status) await etapi("attributes", { noteId, type: "label", name: "status", value: status });
      added++;
    }, { concurrency: 2 });
  }
  return added;
}
