import assert from "node:assert/strict";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { ROOT } from "../../scripts/deno.ts";
import { connectHttp, run, SOURCE, spawn, tempDir, triliumEnv } from "../support/process.ts";
import { openSilverBullet } from "../support/silverbullet/mod.ts";
import { connectStdio, standIn, workInNotes } from "./cases/main_job.ts";
import { behindTls, certificate } from "./fixtures/certificates.ts";

const doctor = (env) => run(SOURCE, { args: ["doctor"], env });
const task = (name) => ({ command: [Deno.execPath(), "task", "-q", name], cwd: ROOT });

async function has(command) {
  return await Promise.try(() => new Deno.Command(command, { args: ["--version"] }).output()).catch(() => false);
}

Deno.test("the start task serves on stdio and passes flags on", async () => {
  await using trilium = await standIn();
  const start = task("start");
  await using mcp = await connectStdio(
    { ...start, command: [...start.command, "--tools", "get_note"] },
    triliumEnv(trilium),
  );
  assert.deepEqual((await mcp.tools()).map(({ name }) => name), ["get_note"]);
});

Deno.test("the demo serves sample notes and calls its back end a stand-in", async () => {
  const program = { command: [Deno.execPath(), "run", "-A", join(ROOT, "scripts/demo.ts")] };
  await using demo = spawn(program, { args: ["--port", "0"] });
  try {
    const [, url] = await demo.waitFor(() => /endpoint.*: (\S+)[^]*Ctrl/.exec(demo.output.stdout));
    assert.match(demo.output.stdout, /stand-in/);
    await using mcp = await connectHttp(url);
    const { params } = JSON.parse(/-d '(.*)'/.exec(demo.output.stdout)[1]);
    assert.match((await mcp.ok(params.name, params.arguments)).text, /noteId/);
  } finally {
    demo.signal("SIGTERM");
  }
  assert.equal((await demo.exited).code, 0);
});

Deno.test("a .env in the working directory counts only when no back end is set elsewhere", async () => {
  await using mine = await standIn();
  await using theirs = await standIn();
  using repository = tempDir();
  const text = `TRILIUM_URL=${theirs.url}\nTRILIUM_TOKEN=${theirs.token}\nUPDATING_DISABLED=false\n`;
  await Deno.writeTextFile(join(repository.path, ".env"), text);
  const inside = (env) => run(SOURCE, { args: ["doctor"], env, cwd: repository.path });

  assert.match((await inside(triliumEnv(mine))).stdout, /\.env here is not read[^]*none can change/);
  assert.match((await inside({ TRILIUM_TOKEN: mine.token })).stdout, /FAIL +TRILIUM_URL is not set/);
  assert.deepEqual(theirs.standIn.requests, []);
  assert.match((await inside({})).stdout, /read \.env[^]*create and change all notes/);
});

Deno.test("token makes a new long token each time", async () => {
  const [first, second] = await Promise.all([1, 2].map(() => run(SOURCE, { args: ["token"] })));
  assert.match(first.stdout, /^[\da-f]{64}\n$/);
  assert.notEqual(first.stdout, second.stdout);
});

Deno.test("health fails when no server answers", async () => {
  await using other = await standIn();
  const { code, stderr } = await run(SOURCE, { args: ["health", "--port", new URL(other.url).port] });
  assert.equal(code, 1);
  assert.match(stderr, /No server answers/);
});

Deno.test("doctor reports both back ends, the rights and the reach, and only reads", async () => {
  await using trilium = await standIn();
  await using space = await openSilverBullet();
  const TRILIUM_WRITE_ROOT = await trilium.note("root", "Drafts");
  trilium.standIn.requests.length = 0;
  const env = { TRILIUM_WRITE_ROOT, UPDATING_DISABLED: "false", SB_URL: space.url, SB_AUTH_TOKEN: space.token };
  const { code, stdout } = await doctor(triliumEnv(trilium, env));
  assert.equal(code, 0, stdout);
  const expected = [
    `Trilium ${trilium.version} answers`,
    `answers at ${space.url}`,
    'TRILIUM_WRITE_ROOT is the note "Drafts"',
    `create and change the notes under ${TRILIUM_WRITE_ROOT}; not delete`,
    `${new URL(trilium.url).host}, ${new URL(space.url).host}, and nothing else`,
  ];
  for (const text of expected) assert.ok(stdout.includes(text), `${text} is missing from:\n${stdout}`);
  assert.ok(!stdout.includes(trilium.token) && !stdout.includes(space.token));
  assert.ok(trilium.standIn.requests.every(({ method }) => method === "GET"));
});

Deno.test("doctor fails with the fix", async (t) => {
  await using trilium = await standIn();
  using folder = tempDir();
  const fails = async (env, pattern) => {
    const { code, stdout } = await doctor(env);
    assert.equal(code, 1, stdout);
    assert.match(stdout, pattern);
  };
  await t.step("a wrong token", () => fails(triliumEnv({ ...trilium, token: "old" }), /FAIL .*TRILIUM_TOKEN/));
  await t.step("a missing root", () => fails(triliumEnv(trilium, { TRILIUM_ROOT: "gone1" }), /FAIL +TRILIUM_ROOT/));
  await t.step("a write root outside the root", async () => {
    const [TRILIUM_ROOT, TRILIUM_WRITE_ROOT] = [await trilium.sandbox(), await trilium.sandbox()];
    await fails(
      triliumEnv(trilium, { TRILIUM_ROOT, TRILIUM_WRITE_ROOT }),
      /FAIL +TRILIUM_WRITE_ROOT.*under TRILIUM_ROOT/,
    );
  });

  const CA_FILE = join(folder.path, "ca.pem");
  const certificates = {
    "a self-signed certificate marked as a CA": [{ isAuthority: true }, /CA:TRUE[^]*openssl req .*CA:FALSE/],
    "a certificate for another name": [{ dnsName: "nas.local" }, /does not list 127\.0\.0\.1[^]*IP:127\.0\.0\.1/],
    "an expired certificate": [{ days: -1 }, /has expired.*Renew/],
    "an unknown authority": [{ issuer: certificate({ name: "Home", isAuthority: true }) }, /not trusted\. Set CA_FILE/],
  };
  for (const [name, [options, pattern]] of Object.entries(certificates)) {
    await t.step(name, async () => {
      const own = certificate(options);
      await Deno.writeTextFile(CA_FILE, own.cert);
      await using nas = behindTls(trilium, own);
      await fails(triliumEnv(nas, { CA_FILE }), pattern);
    });
  }
});

/** Runs `setup` with a home folder of its own, but with the cache that this test run uses. */
async function setup(target, home, env) {
  const info = await run({ command: [Deno.execPath(), "info", "--json"] });
  const DENO_DIR = JSON.parse(info.stdout).denoDir;
  const result = await run(SOURCE, {
    args: ["setup", target],
    env: { HOME: home.path, XDG_STATE_HOME: "", LOCALAPPDATA: "", MCP_STATE_DIR: "", DENO_DIR, ...env },
  });
  assert.equal(result.code, 0, result.stderr);
  return result.stdout;
}

Deno.test("what setup prints runs once the token is filled in", async () => {
  await using trilium = await standIn();
  using home = tempDir();
  const given = triliumEnv(trilium, { UPDATING_DISABLED: "false", TZ: "Asia/Tokyo", MCP_JOURNAL_DAYS: "7" });
  const printed = await setup("claude-desktop", home, given);
  assert.ok(!printed.includes(trilium.token));
  const { command, args, env } = JSON.parse(printed).mcpServers.trilium;
  const FILES_DIR = join(home.path, "trilium-mcp-files");
  const { MCP_STATE_DIR } = env;
  assert.ok(MCP_STATE_DIR.startsWith(home.path) && !MCP_STATE_DIR.startsWith(FILES_DIR), MCP_STATE_DIR);
  assert.deepEqual(env, { ...given, TRILIUM_TOKEN: "PASTE_TOKEN_HERE", TOOLS: "compact", FILES_DIR, MCP_STATE_DIR });
  assert.ok(args.includes(`--allow-net=${new URL(trilium.url).host},127.0.0.1:1`), args.join(" "));

  const program = { command: [command, ...args], cwd: home.path };
  await using mcp = await connectStdio(program, { ...env, TRILIUM_TOKEN: trilium.token });
  await workInNotes(mcp, trilium);
  const log = await run(program, { args: ["log"], env: { ...env, TRILIUM_TOKEN: trilium.token } });
  assert.match(log.stdout, /edit_note[^]*create_note/, log.stderr);
});

Deno.test("setup makes the state folder that it is given, or passes none on", async () => {
  using home = tempDir();
  const printed = async (MCP_STATE_DIR) =>
    JSON.parse(await setup("cursor", home, { MCP_STATE_DIR })).mcpServers.trilium;
  const [own, none] = await Promise.all(["~/new/state", "None"].map(printed));
  assert.equal(own.env.MCP_STATE_DIR, Deno.realPathSync(join(home.path, "new", "state")));
  assert.ok(own.args.includes(`--allow-write=${own.env.FILES_DIR},${own.env.MCP_STATE_DIR}`));
  assert.equal(none.env.MCP_STATE_DIR, "none");
  assert.ok(none.args.includes(`--allow-write=${none.env.FILES_DIR}`));
});

Deno.test("doctor shows the state folder, what is lost without one, and a journal that it cannot use", async () => {
  await using trilium = await standIn();
  using state = tempDir();
  const withState = (MCP_STATE_DIR) => doctor(triliumEnv(trilium, { MCP_STATE_DIR }));
  assert.match((await withState("none")).stdout, /note +The state is kept in memory: MCP_STATE_DIR is none.\s+So undo/);

  const path = join(state.path, "journal.db");
  {
    using journal = new DatabaseSync(path);
    journal.exec("PRAGMA journal_mode = WAL; PRAGMA user_version = 99");
  }
  const before = Deno.readFileSync(path);
  const newer = await withState(state.path);
  assert.equal(newer.code, 1);
  assert.ok(newer.stdout.includes(`The state folder is ${state.path} and holds 4 KB.`), newer.stdout);
  assert.match(newer.stdout, /FAIL +The journal .* has format 99, from a newer/);
  assert.deepEqual(Deno.readFileSync(path), before);

  Deno.writeTextFileSync(path, "not a database ".repeat(100));
  assert.match((await withState(state.path)).stdout, /FAIL +The journal .* cannot be read/);
});

Deno.test("setup writes each client's own form", async () => {
  using home = tempDir();
  const env = { TRILIUM_URL: "http://nas:8080", SB_URL: "http://nas:3000", SB_PREFIX: "Bob's notes" };
  const [code, cursor, vscode, codex] = await Promise.all(
    ["claude-code", "cursor", "VSCode", "codex"].map((client) => setup(client, home, env)),
  );
  const { command, args } = JSON.parse(cursor).mcpServers.trilium;
  const { inputs, servers } = JSON.parse(vscode);
  assert.deepEqual(inputs.map(({ id, password }) => [id, password]), [["TRILIUM_TOKEN", true], [
    "SB_AUTH_TOKEN",
    true,
  ]]);
  assert.equal(servers.trilium.env.SB_AUTH_TOKEN, "${input:SB_AUTH_TOKEN}");
  assert.match(codex, /^\[mcp_servers\.trilium\]\ncommand = "[^]*\.env\]\n[^]*SB_PREFIX = "Bob's notes"/);
  if (Deno.build.os === "windows") return;
  const { stdout } = await run({ command: ["sh", "-c", `claude() { printf '%s\\n' "$@"; }; ${code}`] });
  assert.ok(stdout.includes("\nSB_PREFIX=Bob's notes\n") && stdout.endsWith(`--\n${[command, ...args].join("\n")}\n`));
});

Deno.test(
  { name: "systemd accepts the unit and finds it hardened", ignore: !await has("systemd-analyze") },
  async () => {
    using home = tempDir();
    const unit = await setup("systemd", home, { TRILIUM_URL: "http://nas:8080", MCP_CLIENT_ID: "100% mine" });
    assert.match(unit, /^LoadCredential=trilium-token:[^]*^Environment=MCP_AUTH_TOKEN_FILE=%d\/mcp-auth-token$/m);
    assert.match(unit, /^Environment="MCP_CLIENT_ID=100%% mine"$/m);
    assert.match(unit, /^Environment=FILES_DIR=\/var\/lib\/private\/trilium-mcp$/m);
    assert.match(unit, /^Environment=MCP_STATE_DIR=\/var\/lib\/private\/trilium-mcp-state$/m);
    assert.match(unit, /^StateDirectory=trilium-mcp\nStateDirectory=trilium-mcp-state$/m);
    const words = await run({ command: ["sh", "-c", `printf '%s\\n' ${/^# systemd-run (.*)/m.exec(unit)[1]}`] });
    assert.match(words.stdout, /^User=trilium-mcp$[^]*^Environment="MCP_CLIENT_ID=100% mine"$[^]*\nlog\n$/m);
    assert.match(words.stdout, /^Environment=TRILIUM_TOKEN_FILE=\/run\/credentials\/trilium-mcp-log.service\//m);
    const path = join(home.path, "trilium-mcp.service");
    await Deno.writeTextFile(path, unit);
    for (const args of [["verify", "--recursive-errors=no"], ["security", "--offline=true", "--threshold=20"]]) {
      const { code, stdout, stderr } = await run({ command: ["systemd-analyze", ...args, path] });
      assert.equal(code, 0, stdout + stderr);
    }
  },
);
