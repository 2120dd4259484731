// One round of the model test: random writes through a failing network, then undo everything and compare.
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { ALL_RIGHTS } from "../support/client.ts";
import { notebook, scratchFolder } from "../support/notebook.ts";
import { seeded } from "../support/random.ts";
import { openSilverBullet } from "../support/silverbullet/mod.ts";
import { articlePage, html, serveSite } from "../support/web.ts";
import { FILES, generators, TURNS } from "./generators.ts";
import { FAULTS, movingClock, startProxy } from "./network.ts";
import { serverProcess } from "./servers.ts";
import { differences, pickers, plant, stateOf } from "./world.ts";

/** The share of calls that meet each mishap. */
const RATES = { fault: 0.12, clockJump: 0.04 };
const JUMPS_MS = [4_000, 31_000, 600_000, 86_400_000];
/** Longer than the pause that a server makes before it deletes a note with a new image. */
const IMAGE_PAUSE_MS = 7_000;

/** The back ends, their proxies, and two servers that share a state folder. */
export async function openModel() {
  await using stack = new AsyncDisposableStack();
  const t = stack.use(await notebook());
  const sb = stack.use(openSilverBullet());
  const site = stack.use(serveSite());
  site.routes["/tea"] = html(articlePage("Tea"));
  const [stateDir, filesDir] = [stack.use(await scratchFolder()).path, stack.use(await scratchFolder()).path];
  for (const [name, content] of Object.entries(FILES)) {
    await Deno.mkdir(dirname(join(filesDir, name)), { recursive: true });
    await Deno.writeFile(join(filesDir, name), Buffer.from(content));
  }
  const model = { t, sb, siteUrl: `http://${site.host}/tea`, clock: movingClock(), counts: {} };
  const through = async ({ url, token }) => ({
    url: stack.use(await startProxy(url, model.clock, (method, path) => model.faultFor?.(method, path))).url,
    token,
  });
  const settings = {
    trilium: await through(t.trilium),
    silverbullet: { ...await through(sb), prefix: sb.prefix },
    rights: ALL_RIGHTS,
    stateDir,
    filesDir,
    clipAllowedHosts: [site.host],
  };
  model.servers = [0, 1].map(() => stack.use(serverProcess(settings, model.clock)));
  const owned = stack.move();
  return Object.assign(model, { [Symbol.asyncDispose]: () => owned.disposeAsync() });
}

function count({ counts }, name) {
  counts[name] = (counts[name] ?? 0) + 1;
}

/** Chooses what goes wrong in a call, and at which of its requests. A kill that finds no such request stays due. */
function mishapFor({ random, killsDue }, server) {
  if (killsDue > 0) {
    const isSent = random.chance(0.7);
    const strike = async (forward) => void (isSent && await forward(), await server.kill());
    return {
      name: `killed ${isSent ? "after" : "before"}`,
      isKill: true,
      strike,
      onWrite: true,
      skip: random.int(0, 3),
    };
  }
  if (!random.chance(RATES.fault)) return undefined;
  const name = random.pick(Object.keys(FAULTS));
  const onWrite = random.chance(0.65);
  return {
    name,
    strike: FAULTS[name],
    onWrite,
    skip: onWrite ? random.pick([0, 0, 0, 1, 1, 2, 4]) : random.int(0, 12),
  };
}

/** Makes one call, perhaps with a mishap, and logs it. */
async function attempt(round, server, tool, args) {
  const { model, random, log } = round;
  if (random.chance(RATES.clockJump)) model.clock.advance(random.pick(JUMPS_MS));
  const mishap = mishapFor(round, server);
  let struck, hasUploaded;
  model.faultFor = (method, path) => {
    hasUploaded ||= method === "POST" && path.endsWith("/attachments");
    if (!mishap || mishap.onWrite === (method === "GET") || mishap.skip-- !== 0) return undefined;
    struck = `${mishap.name} at ${method} ${path}`;
    count(model, mishap.isKill ? "kills" : "faults");
    if (mishap.isKill) round.killsDue--;
    return mishap.strike;
  };
  const result = await server.call(tool, args);
  model.faultFor = undefined;
  if (hasUploaded) model.clock.advance(IMAGE_PAUSE_MS);
  const said = result.text.replaceAll("\n", " ").slice(0, 400);
  log.push(
    `${model.servers.indexOf(server)} ${tool} ${JSON.stringify(args)}${struck ? ` [${struck}]` : ""} -> ${said}`,
  );
  assert.doesNotMatch(result.text, /a fault in this server/);
  // An undo that finds nothing to take back is no operation, so nothing later brings its target back to life.
  if (tool === "undo" && (struck || (!result.isError && !result.fields.operationId))) {
    round.mayBeUndone.add(args.operationId);
  }
  return { ...result, struck };
}

async function write(round, { operations, kills }, planted) {
  const { model, random } = round;
  const past = { operationIds: [], deletedIds: [] };
  let server;
  const table = generators({
    random,
    pick: pickers(model.t, model.sb, planted, random),
    box: planted.box,
    past,
    siteUrl: model.siteUrl,
    call: (tool, args) => server.call(tool, args),
  });
  let turns = [];
  for (let done = 0; done < operations;) {
    if (turns.length === 0) turns = Object.keys(table).flatMap((tool) => Array(TURNS[tool] ?? 1).fill(tool));
    const [tool] = turns.splice(random.int(0, turns.length - 1), 1);
    server = random.pick(model.servers);
    const args = await table[tool]();
    if (!args) continue;
    if (random.chance(kills / operations)) round.killsDue++;
    const { isError, text, fields } = await attempt(round, server, tool, args);
    const operationId = isError ? /operationId (op\d+)/.exec(text)?.[1] : fields.operationId;
    if (operationId) past.operationIds.push(operationId);
    if (tool === "delete_note" && !isError) past.deletedIds.push(args.noteId);
    count(model, "calls");
    if (!operationId && text !== "Killed.") continue;
    count(model, "operations");
    done++;
  }
}

/** The operations that the journal lists since then, newest first. */
async function listedSince(server, since) {
  const ids = [];
  for (let offset = 0; offset >= 0;) {
    const { isError, text, fields } = await server.call("list_changes", { since: since.toISOString(), offset });
    assert.ok(!isError, text);
    for (const [line, id] of text.matchAll(/^(op\d+) \|.*/gm)) if (!line.endsWith("| cannot be undone")) ids.push(id);
    offset = Number(fields.nextOffset);
  }
  return ids;
}

async function undoAll(round, since, { kills }) {
  const { model, random } = round;
  const ids = await listedSince(random.pick(model.servers), since);
  for (const operationId of ids) {
    if (random.chance(kills / 2 / ids.length)) round.killsDue++;
    let result;
    do {
      result = await attempt(round, random.pick(model.servers), "undo", { operationId });
    } while (result.isError && result.struck);
    const wasUndone = round.mayBeUndone.has(operationId) && /undone already/.test(result.text);
    assert.ok(!result.isError || wasUndone, `${operationId}: ${result.text}`);
    count(model, "undos");
  }
}

/** `operations` counts only the calls that changed something, or may have. Every call is added to `log`. */
export async function runRound(model, { seed, log, ...size }) {
  const round = { model, random: seeded(seed), log, killsDue: 0, mayBeUndone: new Set() };
  const planted = await plant(model.t, model.sb);
  const start = await stateOf(model.t, model.sb, planted);
  log.push(`start ${JSON.stringify(start)}`);
  model.clock.advance(60_000);
  const since = new Date(Date.now() + model.clock.aheadMs - 30_000);
  await write(round, size, planted);
  await round.random.pick(model.servers).stop();
  count(model, "restarts");
  log.push("undoing everything");
  await undoAll(round, since, size);
  assert.deepEqual(model.t.trilium.standIn?.crashes.splice(0) ?? [], []);
  const found = differences(start, await stateOf(model.t, model.sb, planted));
  assert.ok(found.length === 0, `Not as at the start:\n${found.join("\n")}`);
  await model.t.trilium.etapi("DELETE", `notes/${planted.box}`);
}
