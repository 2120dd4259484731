// nDCG@10 through search_notes, on public test sets in ../shared/ranking. Each set gets a stand-in Trilium of its own.
import { existsSync } from "node:fs";
import { escapeHtml } from "../src/lib/text.ts";
import { openTrilium } from "../tests/support/trilium/backend.ts";
import { createNote } from "../tests/support/trilium/creation.ts";
import { print, table } from "./measure.ts";
import { buildIndex } from "./notebook.ts";
import { start } from "./programs.ts";

const SETS = new URL("../../shared/ranking/", import.meta.url);
const read = (path) => Deno.readTextFileSync(new URL(path, SETS));
const linesOf = (path) => read(path).trim().split("\n");

function scifact() {
  const judgments = Map.groupBy(linesOf("scifact/judgments.tsv").map((line) => line.split("\t")), ([id]) => id);
  const parsed = (path) => linesOf(path).map((line) => JSON.parse(line));
  return {
    documents: parsed("scifact/corpus.jsonl").map(({ _id, title, text }) => ({ id: _id, title, text })),
    queries: parsed("scifact/queries.jsonl").filter(({ _id }) => judgments.has(_id))
      .map(({ _id, text }) => ({ text, relevant: judgments.get(_id).map(([, id]) => id) })),
  };
}

/** A question's paragraph is its one right hit. The articles' titles are English, so they are left out. */
function xquad(language) {
  const paragraphs = JSON.parse(read(`xquad/xquad.${language}.json`)).data.flatMap((article) => article.paragraphs);
  return {
    documents: paragraphs.map(({ context }, id) => ({ id, title: "¶", text: context })),
    queries: paragraphs.flatMap(({ qas }, id) => qas.map(({ question }) => ({ text: question, relevant: [id] }))),
  };
}

const TARGETS = [
  ["SciFact", scifact, 0.68],
  ["XQuAD German", () => xquad("de"), 0.93],
  ["XQuAD Russian", () => xquad("ru"), 0.94],
  ["XQuAD Chinese", () => xquad("zh"), 0.95],
];

const gainOf = (hits) => hits.slice(0, 10).reduce((sum, isRelevant, at) => sum + isRelevant / Math.log2(at + 2), 0);

async function measure({ documents, queries }, program) {
  const trilium = await openTrilium({ standIn: true });
  await using stack = new AsyncDisposableStack();
  stack.defer(() => trilium.close());
  const ids = new Map(documents.map(({ id, title, text }) => {
    const content = `<p>${escapeHtml(text)}</p>`;
    return [createNote(trilium.standIn.store, { parentNoteId: "root", title, content }).noteId, id];
  }));
  const server = stack.use(await start(program, program.envFor(trilium)));
  await buildIndex(server);
  let [sum, refused] = [0, 0];
  for (const { text, relevant } of queries) {
    const answer = await server.call("search_notes", { search: text }).catch(() => void refused++);
    const hits = answer ? JSON.parse(answer).results.map(({ noteId }) => relevant.includes(ids.get(noteId))) : [];
    sum += gainOf(hits) / gainOf(relevant.map(() => true));
    trilium.standIn.requests.length = 0;
  }
  return { score: sum / queries.length, refused };
}

export async function ranking({ source }) {
  if (!existsSync(SETS)) return print("\nRanking is left out: there is no ../shared/ranking.");
  const row = table("Ranking", "Set", "Queries", "Refused", "nDCG@10", "Target");
  for (const [name, load, target] of TARGETS) {
    const set = load();
    const { score, refused } = await measure(set, source);
    row(
      name,
      `${set.queries.length}`,
      `${refused}`,
      score.toFixed(3) + (score < target ? " (missed)" : ""),
      `${target}`,
    );
  }
}
