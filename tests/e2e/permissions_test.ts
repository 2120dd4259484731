import assert from "node:assert/strict";
import { join } from "node:path";
import { BROAD_FLAGS } from "../../scripts/bundle.ts";
import { ROOT } from "../../scripts/deno.ts";
import { RUNTIME_FLAGS } from "../../src/cli/program.ts";
import { MAIN, run, tempDir, triliumEnv } from "../support/process.ts";
import { connectStdio, standIn, workInNotes, WRITABLE } from "./cases/main_job.ts";

const withFlags = (...flags) => ({ command: [Deno.execPath(), "run", ...RUNTIME_FLAGS, ...flags, MAIN] });

Deno.test("Deno denies the server worker everything but the back end and FILES_DIR", async () => {
  await using trilium = await standIn();
  await using other = await standIn();
  using files = tempDir();
  using elsewhere = tempDir();
  const outside = join(elsewhere.path, "diary.txt");
  await Deno.writeTextFile(outside, "mine");
  const targets = { backend: trilium.url, other: other.url, inside: join(files.path, "export.txt"), outside };
  const { code, stdout, stderr } = await run(
    { command: [Deno.execPath(), "run", ...BROAD_FLAGS, join(ROOT, "tests/e2e/fixtures/nosy_entry.ts")] },
    { env: triliumEnv(trilium, { FILES_DIR: files.path, TRILIUM_TEST_TARGETS: JSON.stringify(targets) }) },
  );
  assert.equal(code, 0, stderr);
  assert.deepEqual(JSON.parse(stdout), {
    backend: "allowed",
    fetch: "NotCapable",
    socket: "NotCapable",
    env: "NotCapable",
    writeInside: "allowed",
    readOutside: "NotCapable",
    writeOutside: "NotCapable",
    run: "NotCapable",
  });
  assert.deepEqual(other.standIn.requests, []);
});

Deno.test("works with one allowed address, its own source to read and no write permission", async () => {
  await using trilium = await standIn();
  const program = withFlags(
    `--allow-net=${new URL(trilium.url).host}`,
    `--allow-read=${join(ROOT, "src")}`,
    "--allow-env",
  );
  await using mcp = await connectStdio(program, triliumEnv(trilium, WRITABLE));
  await workInNotes(mcp, trilium);
});

Deno.test("names the permission that it lacks", async () => {
  const env = triliumEnv({ url: "http://127.0.0.1:1", token: "s3cret" });
  const cases = [
    [
      ["--allow-net=127.0.0.1:2", "--allow-read", "--allow-env"],
      /127\.0\.0\.1:1, the address of TRILIUM_URL.*--allow-net/,
    ],
    [["--allow-net", "--allow-env"], /src\/.*--allow-read/],
    // Starting anyway would ignore a TRILIUM_ROOT that is set.
    [["--allow-net", "--allow-read", "--allow-env=TRILIUM_URL,TRILIUM_TOKEN"], /--allow-env=TRILIUM_\*/],
  ];
  for (const [flags, pattern] of cases) {
    const { code, stderr } = await run(withFlags(...flags), { env });
    assert.equal(code, 1);
    assert.match(stderr, pattern);
    assert.equal(stderr.split("\n").length, 2);
  }
  const unset = await run(withFlags(`--allow-read=${join(ROOT, "src")}`, "--allow-env"));
  assert.match(unset.stderr, /TRILIUM_URL .* \.env here, add it to Deno's --allow-read/);
});
