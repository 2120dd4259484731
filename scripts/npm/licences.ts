import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { SOURCE_ENTRIES } from "../bundle.ts";
import { ROOT } from "../deno.ts";

interface Graph {
  modules: { npmPackage?: string }[];
  npmPackages: Record<string, { dependencies: string[]; localPath: string }>;
}

async function graphOf(entry: string): Promise<Graph> {
  const info = new Deno.Command(Deno.execPath(), { args: ["info", "--json", entry], cwd: ROOT, stderr: "inherit" });
  return JSON.parse(new TextDecoder().decode((await info.output()).stdout));
}

/** The licence files of every package that the program imports, directly or not, as one text. */
export async function thirdPartyLicences(): Promise<string> {
  const graphs = await Promise.all(SOURCE_ENTRIES.map(graphOf));
  const modules = graphs.flatMap((graph) => graph.modules);
  const npmPackages: Graph["npmPackages"] = Object.assign({}, ...graphs.map((graph) => graph.npmPackages));
  const ids = new Set(modules.flatMap(({ npmPackage }) => npmPackage ?? []));
  for (const id of ids) for (const dependency of npmPackages[id]!.dependencies) ids.add(dependency);

  return [...ids].sort().map((id) => {
    const folder = npmPackages[id]!.localPath;
    const { name, version, license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const texts = readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((file) => file.isFile() && /^(licen[cs]e|copying|notice|third.party)(?!.*\.[cm]?[jt]s$)/i.test(file.name))
      .map((file) => readFileSync(join(file.parentPath, file.name), "utf8").trim()).sort();
    if (!license && texts.length === 0) throw new Error(`${id} states no licence.`);
    const credit = author ? `, by ${author.name ?? author}` : "";
    return [`${"=".repeat(80)}\n${name} ${version} (${license ?? "see below"})${credit}`, ...texts].join("\n\n");
  }).join("\n\n") + "\n";
}
