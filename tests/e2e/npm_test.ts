// The npm tarball as a user gets it: through npx, outside the checkout, with no Deno on the PATH.
// The release workflow names its own tarball in TEST_TARBALL.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { BINARY_FLAGS } from "../../scripts/bundle.ts";
import { pack } from "../../scripts/npm/package.ts";
import { VERSION } from "../../src/lib/version.ts";
import { pdf } from "../support/documents.ts";
import { run, spawn, spawnHttp, tempDir, toolCall, triliumEnv } from "../support/process.ts";
import { articlePage, html, serveSite } from "../support/web.ts";
import { connectStdio, standIn, workInNotes, WRITABLE } from "./cases/main_job.ts";

const isWindows = Deno.build.os === "windows";
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

/** Works in notes, reads a PDF and clips a page, which between them start every kind of worker. */
async function useEverything(mcp, trilium, site) {
  const parentNoteId = await trilium.sandbox();
  await workInNotes(mcp, trilium);
  const noteId = await trilium.note(parentNoteId, "Invoice.pdf", "", { type: "file", mime: "application/pdf" });
  await trilium.etapi("PUT", `notes/${noteId}/content`, pdf([["Quince paste"]]));
  assert.match((await mcp.ok("read_note", { noteId })).body, /Quince paste/);
  const { json: clip } = await mcp.ok("clip_url", { url: site.url("/"), parentNoteId });
  assert.match(await trilium.content(clip.noteId), /<h2>Water<\/h2>/);
}

Deno.test("the npm package", async (t) => {
  using home = tempDir();
  await using trilium = await standIn();
  await using site = serveSite({ "/": html(articlePage("<h2>Water</h2>")) });
  const settings = triliumEnv(trilium, { ...WRITABLE, CLIP_ALLOWED_HOSTS: site.host });
  const given = Deno.env.get("TEST_TARBALL");
  const tarball = given ? resolve(given) : (await pack(home.path, "someone/trilium-mcp")).tarball;

  const cache = join(home.path, "npm-cache");
  const hasDeno = (folder) => existsSync(join(folder, isWindows ? "deno.exe" : "deno"));
  const hasNode = (folder) => existsSync(join(folder, isWindows ? "node.exe" : "node"));
  const PATH = Deno.env.get("PATH").split(delimiter).filter((folder) => hasNode(folder) || !hasDeno(folder));
  const env = { PATH: PATH.join(delimiter), DENO_DIR: join(home.path, "deno-cache"), XDG_DATA_HOME: home.path };
  const npx = [isWindows ? "npx.cmd" : "npx", "-y", "--ignore-scripts", "--cache", cache, "--package", tarball];
  const setup = await run({ command: [...npx, "trilium-mcp"], env }, {
    args: ["setup", "cursor", "--files-dir", await Deno.makeTempDir({ dir: home.path })],
    env: settings,
  });
  assert.equal(setup.code, 0, setup.stderr);
  const installed = join(cache, "_npx", readdirSync(join(cache, "_npx"))[0], "node_modules", "@trilium-mcp", "server");
  const program = { command: ["node", join(installed, "bin.mjs")], env, cwd: home.path };

  await t.step("does the main job, reads a PDF and clips a page", async () => {
    await using mcp = await connectStdio(program, settings);
    await useEverything(mcp, trilium, site);
  });

  await t.step("has a binary's permissions, the libraries' licences, and the name of its registry entry", () => {
    const manifest = readJson(join(installed, "package.json"));
    assert.deepEqual(manifest.triliumMcp.denoFlags, BINARY_FLAGS);
    const licences = readFileSync(join(installed, "THIRD_PARTY_LICENSES.txt"), "utf8");
    // One that the program imports, and one that only a library does.
    for (const name of ["zod", "domutils"]) {
      assert.match(licences, new RegExp(`^${name} \\d.*\\n\\n[^=]*Copyright`, "m"));
    }
    const entry = readJson(join(tarball, "..", "server.json"));
    assert.deepEqual([entry.name, entry.packages[0].identifier, entry.version], [
      manifest.mcpName,
      manifest.name,
      VERSION,
    ]);
    assert.ok(entry.description.length <= 100);
  });

  await t.step("passes on its arguments, input and exit code", async () => {
    const refused = await run(program, { args: ["--no-such flag"], env: settings });
    assert.deepEqual([refused.code, refused.stdout], [1, ""]);
    assert.match(refused.stderr, /no-such flag/);
    await using server = spawn(program, { env: settings });
    await server.send(toolCall(1, "get_note", { noteId: "root" }));
    await server.closeInput();
    assert.deepEqual([(await server.exited).code, server.output.stderr], [0, ""]);
    assert.ok(!(await server.answer(1)).result.isError);
  });

  await t.step({
    name: "stops in good order on a signal",
    ignore: isWindows,
    async fn() {
      for (const signal of ["SIGTERM", "SIGINT"]) {
        await using server = await spawnHttp(program, { env: settings });
        server.signal(signal);
        assert.equal((await server.exited).code, 0);
        await assert.rejects(fetch(server.url));
      }
    },
  });

  await t.step("what setup printed runs after npm's cache is gone, and reaches only what it needs", async () => {
    await Deno.remove(cache, { recursive: true });
    const { command, args, env: printed } = JSON.parse(setup.stdout).mcpServers.trilium;
    assert.ok(args.includes(`--allow-net=${new URL(trilium.url).host},${site.host}`), args.join(" "));
    // A client can start it in a project of any kind.
    await Deno.writeTextFile(join(home.path, "deno.json"), "not JSON");
    const lasting = { command: [command, ...args], env, cwd: home.path };
    await using mcp = await connectStdio(lasting, { ...printed, TRILIUM_TOKEN: trilium.token });
    await useEverything(mcp, trilium, site);
  });
});
