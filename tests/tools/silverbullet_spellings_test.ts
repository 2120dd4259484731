// Pages as other programs and people leave them.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { ALL_RIGHTS, connect } from "../support/client.ts";
import { onEveryServer } from "../support/silverbullet/mod.ts";

const open = (sb) => connect({ silverbullet: sb, rights: ALL_RIGHTS });

for (const [storedForm, askedForm] of [["NFD", "NFC"], ["NFC", "NFD"]]) {
  const [stored, asked] = [storedForm, askedForm].map((form) => (text) => text.normalize(form));

  onEveryServer(`a name stored as ${storedForm} and asked for as ${askedForm} is the same page`, async (sb) => {
    await sb.seed({
      [stored("Été/Café")]: stored("# Thé\none"),
      Links: asked(`[[${sb.prefix}Été/Café]] [a](Été/Café)`),
    });
    await using mcp = await open(sb);
    const page = asked("Été/Café");
    assert.match((await mcp.ok("sb_read_page", { page: `[[${page}#x]]` })).body, /one/);
    await mcp.ok("sb_write_page", { page, content: stored("# Thé\ntwo") });
    await mcp.ok("sb_append_to_page", { page: asked("Été/Café#Thé"), content: "three" });
    await mcp.fails("sb_write_page", { page, content: "x", mode: "create" }, /already exists/);
    await mcp.fails("sb_move_page", { page: "Links", to: page }, /already exists/);
    await mcp.ok("sb_write_page", { page: asked("Été/New"), content: "x" });
    assert.deepEqual(await sb.paths(), ["Links.md", stored("Été/Café.md"), stored("Été/New.md")].sort());

    await mcp.ok("sb_move_page", { page, to: "Tea" });
    await mcp.ok("sb_delete_page", { page: asked("Été/New") });
    assert.deepEqual(await sb.paths(), ["Links.md", "Tea.md"]);
    assert.equal(await sb.get("Tea.md"), stored("# Thé\ntwo\n\nthree"));
    assert.equal(await sb.get("Links.md"), `[[${sb.prefix}Tea]] [a](Tea)`);
  });
}

onEveryServer("where both spellings exist, each is its own page and keeps its links", async (sb) => {
  const [composed, decomposed] = ["Café".normalize("NFC"), "Café".normalize("NFD")];
  await sb.seed({ [composed]: "one", [decomposed]: "two", Links: `[a](${composed}) [b](${decomposed})` });
  await using mcp = await open(sb);
  await mcp.ok("sb_move_page", { page: decomposed, to: "Tea" });
  assert.deepEqual([await sb.get("Tea.md"), await sb.get("Links.md")], ["two", `[a](${composed}) [b](Tea)`]);
});

onEveryServer("appended rows continue a table, and nothing else does", async (sb) => {
  await using mcp = await open(sb);
  const table = "| Tea | Cups |\n|---|--:|\n| Sencha | 2 |";
  const quoted = table.replace(/^/gm, "> ");
  for (
    const [before, content, after] of [
      [`# T\n\n${table}\n\n`, "| Assam | 3 |", `# T\n\n${table}\n| Assam | 3 |`],
      [table, "\n| a | 1 |\n| b | 2 |\n\nDone", `${table}\n| a | 1 |\n| b | 2 |\n\nDone`],
      ["| A |\r\n| - |\r\n", "| 1 |\n| 2 |", "| A |\r\n| - |\r\n| 1 |\r\n| 2 |"],
      ["A | B\n--- | ---\n1 | 2\n", "3 | 4", "A | B\n--- | ---\n1 | 2\n3 | 4"],
      [quoted, "| a | 1 |", `${quoted}\n> | a | 1 |`],
      ...[table, "Either a | b holds", "[[Tea|teas]]"].map((text) => [table, text, `${table}\n\n${text}`]),
      ...[`${table}\n\nText`, `\`\`\`\n${table}\n\`\`\``, "| no | table |"].map((
        text,
      ) => [text, "| a |", `${text}\n\n| a |`]),
    ]
  ) {
    await sb.seed({ P: before });
    await mcp.ok("sb_append_to_page", { page: "P", content });
    assert.equal(await sb.get("P.md"), after);
  }
});

onEveryServer("a page that is not UTF-8 reads as its text, with the cause, and can be written back", async (sb) => {
  await using mcp = await open(sb);
  const text = "# Café\n\nLe thé de la crémière était déjà très apprécié à Noël.\n";
  for (const bytes of [Buffer.from(text, "latin1"), Buffer.from(`\ufeff${text}`, "utf16le")]) {
    await sb.put("Old.md", new Uint8Array(bytes));
    const { body, fields } = await mcp.ok("sb_read_page", { page: "Old" });
    assert.equal(body, text);
    assert.match(fields.notice, /not UTF-8/);
    assert.match((await mcp.ok("sb_search", { query: "crémière" })).body, /^Old .*crémière/s);
    const written = await mcp.ok("sb_write_page", { page: "Old", content: body, ifMatch: fields.etag });
    assert.equal(await sb.get("Old.md"), text);
    await mcp.ok("undo", { operationId: written.fields.operationId });
    assert.deepEqual(await sb.bytes("Old.md"), new Uint8Array(bytes));
  }
});

onEveryServer("a move names the pages whose scripts or queries hold the old name", async (sb) => {
  const name = `${sb.prefix}Tea`;
  const scripted = {
    Expression: `\${"see [[${name}]]"}`,
    Lua: `\`\`\`space-lua\nreturn space.readPage('${name}')\n\`\`\``,
    OldQuery: `\`\`\`query\ntask where page = "${name}" render [[${name}]]\n\`\`\``,
    Query: `\${query[[from index.tag "task" where page == "${name}"]]}`,
  };
  const others = {
    Code: `\`[[${name}]]\`\n\n\`\`\`js\nread("${name}")\n\`\`\``,
    Other: `\${f("${name}pot")} "${name}"`,
  };
  await sb.seed({ Tea: "text", ...scripted, ...others });
  await using mcp = await open(sb);
  const { body, fields } = await mcp.ok("sb_move_page", { page: "Tea", to: "Drinks" });
  assert.deepEqual(
    [...body.matchAll(/NOT updated in (\w+): a script/g)].map(([, page]) => page),
    Object.keys(scripted),
  );
  assert.equal(fields.pagesNotUpdated, "4");
  for (const [page, text] of Object.entries({ ...scripted, ...others })) assert.equal(await sb.get(`${page}.md`), text);
});
