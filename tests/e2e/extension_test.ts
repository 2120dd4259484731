// The Claude Desktop extension's manifest, started as the app starts it.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { manifest } from "../../scripts/mcpb.ts";
import { modern, SOURCE, spawn, tempDir, toolCall } from "../support/process.ts";
import { openTrilium } from "../support/trilium/backend.ts";

/** Unpacks a stand-in for the binary with no execute bit, and reads the root note through the manifest's command. */
async function launch(home, chosen) {
  const { server, user_config: options } = manifest("darwin");
  const folder = join(home, "Claude Extensions", "ann's $tea");
  Deno.mkdirSync(folder, { recursive: true });
  const script = `#!/bin/sh\nexec ${SOURCE.command.map((word) => `'${word}'`).join(" ")} "$@"\n`;
  Deno.writeTextFileSync(join(folder, server.entry_point), script, { mode: 0o644 });

  const trilium = await openTrilium({ standIn: true });
  const values = { url: trilium.url, token: trilium.token, ...chosen };
  const filled = (text) =>
    text.replace("${__dirname}", () => folder)
      .replace(/\$\{user_config\.(\w+)\}/, (_, name) => values[name] ?? options[name].default);
  const { command, args, env } = server.mcp_config;
  const given = Object.fromEntries(Object.entries(env).map(([name, value]) => [name, filled(value)]));
  try {
    await using program = spawn({ command: [command, ...args].map(filled) }, {
      env: { ...given, XDG_STATE_HOME: join(home, "usual"), CLIP_ALLOWED_HOSTS: "127.0.0.1:1" },
    });
    await program.send(modern(toolCall(1, "read_note", { noteId: "root" })));
    assert.match((await program.answer(1)).result.content[0].text, /^title: root$/m);
  } finally {
    await trilium.close();
  }
}

const onLinux = { ignore: Deno.build.os !== "linux" };

Deno.test(
  "the macOS extension starts without the execute bit, with its state in the usual folder",
  onLinux,
  async () => {
    const unfilled = { state_dir: "${user_config.state_dir}", files_dir: "${user_config.files_dir}" };
    for (const chosen of [{}, unfilled]) {
      using home = tempDir();
      await launch(home.path, chosen);
      assert.ok(existsSync(join(home.path, "usual", "trilium-mcp")));
    }
  },
);

Deno.test("the extension takes a state folder and a files folder", onLinux, async () => {
  using home = tempDir();
  using files = tempDir();
  await launch(home.path, { state_dir: join(home.path, "state"), files_dir: files.path });
  assert.deepEqual(["state", "usual"].map((name) => existsSync(join(home.path, name))), [true, false]);
});
