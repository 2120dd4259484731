import assert from "node:assert/strict";
import { idleTimeFor, OnDemand } from "../../../src/search/on_demand.ts";

Deno.test("it is made once, freed when idle, and made again by the next use", async () => {
  const closed = Promise.withResolvers();
  let made = 0;
  const held = new OnDemand(() => Promise.resolve({ number: ++made, close: closed.resolve }), 5);
  assert.equal(made, 0);
  assert.deepEqual((await Promise.all([held.use(), held.use()])).map(({ number }) => number), [1, 1]);
  const keepAlive = setTimeout(() => {}, 10_000);
  await closed.promise;
  clearTimeout(keepAlive);
  assert.equal((await held.use()).number, 2);
  held.free();
});

Deno.test("a failure to make it is not remembered", async () => {
  let tries = 0;
  const held = new OnDemand(() => ++tries === 1 ? Promise.reject(new Error("down")) : Promise.resolve({ close() {} }));
  await assert.rejects(held.use(), /down/);
  await held.use();
  assert.equal(tries, 2);
});

Deno.test("only stdio has an idle time", () => {
  assert.deepEqual([idleTimeFor({}), idleTimeFor({ http: {} })], [30 * 60_000, undefined]);
});
