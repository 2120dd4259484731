import pMap from "p-map";
// A search must list the space's files to be current, so what counts is the time beyond that list.
import assert from "node:assert/strict";
import { htmlToText } from "../src/search/html_text.ts";
import { HEADING_MARK } from "../src/search/blocks.ts";
import { openSilverBullet } from "../tests/support/silverbullet/mod.ts";
import { corpusNote, corpusWord } from "./corpus.ts";
import { atMost, figure, interleaved, print, table, timed } from "./measure.ts";
import { start } from "./programs.ts";

const PAGES = 5_000;
const QUERIES = [["A rare word", corpusWord(5_000)], ["Two words", "budget review"], ["A word of nearly all", "the"]];

export async function silverbullet({ source }) {
  if (!Deno.env.get("SB_TEST_URL")) return print("\nSilverBullet is left out: SB_TEST_URL is not set.");
  await using space = openSilverBullet();
  await pMap(Array.from({ length: PAGES }, (_, number) => corpusNote(number)), ({ noteId, content }) => {
    const markdown = htmlToText(content).replaceAll(HEADING_MARK, "## ").replaceAll("\n", "\n\n");
    return space.put(`${noteId.slice(0, -2)}/${noteId}.md`, markdown);
  }, { concurrency: 4 });
  const env = { SB_URL: space.url, SB_AUTH_TOKEN: space.token, SB_PREFIX: space.prefix };
  await using server = await start(source, env);
  const ask = (query, asked = server) =>
    timed(async () => assert.match(await asked.call("sb_search", { query }), /^total: [1-9]/));
  const list = () => timed(async () => await (await space.send("GET")).bytes());

  const row = table(
    `Searching ${figure(PAGES)} SilverBullet pages, ms`,
    "",
    "`sb_search`",
    "File list",
    "Beyond (100)",
  );
  row("The first, which reads every page", await ask("budget"), "", "");
  await using second = await start(source, env);
  row("A new process's first", await ask("budget", second), "", "");
  for (const [name, query] of QUERIES) {
    const [search, listing] = await interleaved(21, [() => ask(query), list]);
    row(name, search, listing, atMost(100, search - listing));
  }
}
