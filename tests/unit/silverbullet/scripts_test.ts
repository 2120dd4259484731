import assert from "node:assert/strict";
import MarkdownIt from "markdown-it";
import { addedScript, scriptsOf } from "../../../src/silverbullet/access/scripts.ts";
import { seeded } from "../../support/random.ts";

const LUA = "```space-lua\nrun()\n```";

Deno.test("what the client could run is a script", () => {
  for (
    const text of [
      "\ufeff``` space-lua\r\nrun()",
      "> - ~~~~page-lua\n>   run()",
      "a\r```space-lua\rrun()",
      "${ {1} }",
      "`a ${1}",
      "| `a | ${1}` |",
      "[[a `]] ${1} `",
      "# `${1}`",
      "[^a]: `\n\n    `${1}`",
      "<div>\n```\n\n${1}\n```",
      "- a\n  ```\n${1}\n  ```",
      "#meta/template/slash\n\n```\n${1}\n```",
      '---\nsuggestedName: "\\x24\\\n  {1}"\n---\n',
      "<!--#lua run() -->\n<!--/lua-->",
      "<SCRIPT>run()</SCRIPT>",
      "<svg\nonload = run()>",
      '<iframe srcdoc="x"></iframe>',
      '<a href="java\tscript:run()">a</a>',
      '<a href="&#106;avascript:run()">a</a>',
      "[a]( JavaScript:run())",
      "![[A@L2C1|x]]",
      "![x](A@12)",
    ]
  ) assert.ok(addedScript("", text), text);
});

Deno.test("ordinary notes, and code that is only shown, are not", () => {
  for (
    const text of [
      "It costs $5 {or so}. The space-lua block is explained in [[Lua@12]].",
      "Use `${HOME}` or (`<script>`), see [[Shell]].\n- [ ] Set `${PATH}`",
      "---\ntags: js\n---\n<!-- a -->\n\n```js\nconst a = `${b}`;\n```\r\n\r\n~~~html\n<a onclick=a()>\n~~~",
      "1. Run:\n   ```sh\n   echo ${A}\n\n   ```\n> ```\n> quoted\n> ```\n\n```\n${B}\n```",
      `\`\`\`\`markdown\n${LUA}\n\`\`\`\``,
      '<details open><a href="https://example.com/?a=1&b=2">b</a></details> a <b',
      "![](logo@2x.png) ![[logo@2x.png]] [me](https://example.com/@123) <me@example.com>",
    ]
  ) assert.equal(addedScript("", text), undefined, text);
});

Deno.test("waking a script up counts as adding it; moving or removing it does not", () => {
  assert.ok(addedScript(`<!--\n${LUA}\n-->`, LUA));
  assert.ok(addedScript("\\${1}", "${1}"));
  assert.ok(addedScript("    ${1}", "${1}"));
  assert.ok(addedScript("[a `${1}`", "[a ${1}"));
  assert.ok(addedScript("```space-lua\na()\n    ```\nb()\n```", "```space-lua\na()\n    ```\nc()\n```"));
  assert.equal(addedScript(`a \${1}\n\n${LUA}`, `${LUA}\n\nb \${1} c`), undefined);
  assert.equal(addedScript(`a \${1}\n\n${LUA}`, "a"), undefined);
});

const markdown = new MarkdownIt({ html: true });
const STARTS = ["", "", "", "", " ", "  ", "   ", "    ", "\t", "> ", "- ", "1. ", "2. ", "# "];
const BITS = [
  "```",
  "```",
  "````",
  "~~~",
  "```space-lua",
  "${x}",
  "${x}",
  "`${x}`",
  "`",
  " `",
  "",
  "",
  "text",
  "<div>",
];
const RARE = ["<!--", "-->", "<pre>", "</pre>", "\\", "[", "](a", ")", "|", "-|-", "---", "\r"];

/** The script blocks and expressions that a full Markdown parser finds. */
function live(text) {
  return markdown.parse(text, {}).flatMap((token) => token.children ?? [token]).flatMap(({ type, info, content }) => {
    if (type === "fence") return info.trim() === "space-lua" ? [`block ${content.trim()}`] : [];
    return type === "text" && content.includes("${x}") ? ["expression"] : [];
  });
}

Deno.test("whatever a full parser would run is found", () => {
  const random = seeded(4);
  const line = () =>
    random.pick(STARTS) +
    random.many(1, random.pick([1, 1, 3]), () => random.pick(random.chance(0.15) ? RARE : BITS)).join("");
  const seen = { live: 0, shown: 0 };
  for (let round = 0; round < 10_000; round++) {
    const text = random.many(1, 7, line).join("\n");
    const found = scriptsOf(text).length > 0;
    if (live(text).length > 0) assert.ok(found && ++seen.live, JSON.stringify(text));
    else if (!found && text.includes("${x}")) seen.shown++;
  }
  assert.ok(seen.live > 1000 && seen.shown > 200, JSON.stringify(seen));
});

Deno.test("an edit that is let through leaves every script block as it was", () => {
  const random = seeded(5);
  let allowed = 0;
  for (let round = 0; round < 5000; round++) {
    const before = `Intro \${x}\n\n${
      random.pick([LUA, LUA.replace(/^/gm, "> "), `- a\n${LUA.replace(/^/gm, "  ")}`])
    }\n\nEnd`;
    const at = random.int(0, before.length);
    const after = before.slice(0, at) + random.pick([...BITS, ...RARE, "\n", "\n\n"]) +
      before.slice(at + random.int(0, 3));
    if (addedScript(before, after)) continue;
    allowed++;
    const blocks = live(after).filter((script) => script.startsWith("block"));
    assert.ok(blocks.every((block) => block === "block run()" || block === "block "), JSON.stringify(after));
  }
  assert.ok(allowed > 500);
});
