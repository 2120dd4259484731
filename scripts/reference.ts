// Writes docs/tools.md from the registry: deno task docs
import { ownerGrant } from "../src/lib/grant.ts";
import { Registry } from "../src/tools/registry.ts";
import { TOOLS } from "../src/tools/mod.ts";
import { ALL_RIGHTS, settingsFor } from "../tests/support/client.ts";

export const REFERENCE_FILE = new URL("../docs/tools.md", import.meta.url);

const NEEDS = {
  read: "Always on",
  export: "Always on",
  calendar: "Always on; creates only with updates",
  create: "Needs updates",
  update: "Needs updates",
  delete: "Needs deletes",
};

const INTRODUCTION = `# Tools

Generated from the registry by \`deno task docs\`. [Calls and results](calls.md) has the rules that all tools share.

"Needs updates" is \`UPDATING_DISABLED=false\`, and "needs deletes" is \`DELETING_DISABLED=false\` as well. A tool that the
settings forbid is neither listed nor callable. \`TOOLS=compact\` offers the tools marked compact. Required arguments are bold.
`;

function typeOf({ type, enum: values, items, properties, required = [] }) {
  if (values) return values.map((value) => `\`${value}\``).join(", ");
  if (items) return `list of ${typeOf(items)}`;
  return properties ? `{${Object.keys(properties).map((name) => nameOf(name, required)).join(", ")}}` : type;
}

const nameOf = (name, required) => required.includes(name) ? `**${name}**` : name;

function section({ name, description, inputSchema: { properties = {}, required = [] } }) {
  const { access, compact } = TOOLS.find((tool) => tool.name === name);
  const rows = Object.entries(properties).map(([argument, schema]) => {
    const notes = [schema.description, schema.default !== undefined && `Default \`${schema.default}\``].filter(Boolean);
    return `| ${nameOf(argument, required)} | ${typeOf(schema)} | ${notes.join(". ")} |`;
  });
  const table = rows.length > 0 ? `\n| Argument | Type | Notes |\n| --- | --- | --- |\n${rows.join("\n")}\n` : "";
  return `\n### ${name}\n\n${description}\n\n_${NEEDS[access]}${compact ? "; compact" : ""}._\n${table}`;
}

export function toolReference() {
  const backend = { url: "http://127.0.0.1", token: "" };
  const grant = ownerGrant(settingsFor({ trilium: backend, silverbullet: backend, rights: ALL_RIGHTS }));
  const listed = new Registry(grant, { hasFilesDir: false }).list();
  const part = (title, wanted) =>
    `\n## ${title}\n` +
    listed.filter(({ name }) => TOOLS.find((tool) => tool.name === name).backend === wanted).map(section).join("");
  return INTRODUCTION + part("Trilium", "trilium") + part("SilverBullet", "silverbullet") + part("Both", "any");
}

if (import.meta.main) await Deno.writeTextFile(REFERENCE_FILE, toolReference());
