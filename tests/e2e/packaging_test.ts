import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { join } from "node:path";
import { BROAD_FLAGS, bundle, compile, SOURCE_ENTRIES } from "../../scripts/bundle.ts";
import { ROOT } from "../../scripts/deno.ts";
import { ENV_PERMISSION, OPTIONS, ROWS, variablesOf } from "../../src/config/table.ts";
import { VERSION } from "../../src/lib/version.ts";
import { run, tempDir } from "../support/process.ts";

const readProject = (path) => Deno.readTextFileSync(join(ROOT, path));
const config = JSON.parse(readProject("deno.json"));

Deno.test("deno.json has the program's version, and its start task the binary's flags", () => {
  assert.equal(config.version, VERSION);
  const flags = [...config.tasks.start.match(/--[^\s']+/g), ...config.unstable.map((name) => `--unstable-${name}`)];
  assert.deepEqual(flags.sort(), BROAD_FLAGS.toSorted());
});

// As a configuration file it would also resolve a package's sub-paths by itself; as an import map it does not.
Deno.test("deno.json resolves every import as a plain import map, which a run from a URL needs", async () => {
  using folder = tempDir();
  const map = join(folder.path, "map.json");
  await Deno.writeTextFile(map, JSON.stringify({ imports: config.imports }));
  const info = { command: [Deno.execPath(), "info", "--json", "--no-config", "--no-lock", `--import-map=${map}`] };
  const imports = [];
  for (const entry of SOURCE_ENTRIES) {
    const { stdout } = await run(info, { args: [join(ROOT, entry)] });
    imports.push(...JSON.parse(stdout).modules.flatMap(({ dependencies = [] }) => dependencies));
  }
  assert.ok(imports.some(({ specifier }) => specifier === "zod"));
  assert.deepEqual(imports.filter(({ code }) => code?.error), []);
});

Deno.test("the source passes the checks that come before publishing to JSR", async () => {
  const publish = { command: [Deno.execPath(), "publish", "--dry-run", "--allow-dirty", "--no-check"], cwd: ROOT };
  const { code, stderr } = await run(publish);
  assert.equal(code, 0, stderr);
});

Deno.test("the configuration page names every setting and flag", () => {
  const page = readProject("docs/configuration.md");
  const usualFlag = ({ flags, switches = {} }) => `--${Object.keys(switches)[0] ?? flags[0]}`;
  const names = [
    ...ROWS.flatMap(variablesOf).filter((name) => !name.endsWith("TOKEN_FILE")),
    ...ROWS.map(usualFlag),
    ...OPTIONS.map(({ flag }) => `--${flag}`),
  ];
  assert.deepEqual(names.filter((name) => !new RegExp(`\`${name}[\` ]`).test(page)), []);
});

// Deno itself stands in for the runtime that would be downloaded, so the result can be read but is not our program.
Deno.test({ name: "compiling embeds every chunk and the permissions", ignore: Deno.build.os !== "linux" }, async () => {
  using folder = tempDir();
  const entry = await bundle(join(folder.path, "bundle"));
  const output = join(folder.path, "binary");
  await compile(entry, Deno.build.target, output, { DENORT_BIN: Deno.execPath() });

  const binary = Buffer.from((await Deno.readFile(output)).buffer);
  const start = binary.lastIndexOf('{"argv":');
  const metadata = JSON.parse(binary.toString("utf8", start, start + Number(binary.readBigUInt64LE(start - 8))));
  // Deno always lists its usual code hosts under allow_import; the denial overrides them.
  const granted = Object.entries(metadata.permissions).filter(([name, value]) => value && name !== "allow_import");
  assert.deepEqual(Object.fromEntries(granted), {
    deny_import: [],
    allow_net: [],
    allow_read: [],
    allow_write: [],
    allow_env: ENV_PERMISSION.split(","),
  });
  assert.deepEqual(metadata.unstable_config.features.toSorted(), config.unstable.toSorted());
  for await (const { name } of Deno.readDir(join(folder.path, "bundle"))) {
    assert.ok(binary.includes(`"${name}"`, start), `${name} is not embedded`);
  }
});
