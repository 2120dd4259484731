// Anything can be undone: docs/architecture.md says how to run this for longer, or on a real Trilium.
import assert from "node:assert/strict";
import { TOOLS } from "../../src/tools/mod.ts";
import { LACKS_HISTORY } from "../support/notebook.ts";
import { generators, LEFT_OUT } from "./generators.ts";
import { openModel, runRound } from "./model.ts";

const setting = (name, otherwise) => Number(Deno.env.get(name) ?? otherwise);
const FIRST_SEED = setting("MODEL_SEED", 1);
const OPERATIONS = setting("MODEL_OPERATIONS", 80);
const ROUND = 100;
/** Starting a process costs as much as 20 operations, so a long run has fewer kills in each round. */
const KILLS_PER_ROUND = OPERATIONS > ROUND ? 0.7 : 2;

Deno.test("every tool that writes has a generator, or a reason to be left out", () => {
  const writers = Object.values(TOOLS).flat().filter(({ access }) => access !== "read" && access !== "export");
  assert.deepEqual(
    [...Object.keys(generators({ pick: {} })), ...Object.keys(LEFT_OUT)].sort(),
    writers.map(({ name }) => name).sort(),
  );
});

Deno.test("random writes through faults and kills can all be undone", { ignore: LACKS_HISTORY }, async (test) => {
  await using model = await openModel();
  for (let done = 0, seed = FIRST_SEED; done < OPERATIONS; done += ROUND, seed++) {
    const operations = Math.min(ROUND, OPERATIONS - done);
    const log = [];
    const passed = await test.step(`seed ${seed}`, () =>
      runRound(model, { seed, operations, kills: KILLS_PER_ROUND, log }).catch((error) => {
        log.push(error.message);
        throw error;
      }));
    let report = `So far: ${JSON.stringify(model.counts)}`;
    if (!passed) {
      const file = await Deno.makeTempFile({ prefix: `model-seed-${seed}-`, suffix: ".log" });
      await Deno.writeTextFile(file, log.join("\n"));
      report += `\nThe calls of seed ${seed} are in ${file}`;
    }
    process.stdout.write(`${report}\n`);
  }
});
