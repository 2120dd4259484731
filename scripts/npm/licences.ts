import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../deno.ts";

interface Graph {
  modules: { npmPackage?: string }[];
  npmPackages: Record<string, { dependencies: string[]; localPath: string }>;
}

/** The licence files of every package that the program imports, directly or not, as one text. */
export async function thirdPartyLicences(): Promise<string> {
  const info = new Deno.Command(Deno.execPath(), {
    args: ["info", "--json", "src/main.ts"],
    cwd: ROOT,
    stderr: "inherit",
  });
  const { modules, npmPackages }: Graph = JSON.parse(new TextDecoder().decode((await info.output()).stdout));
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
