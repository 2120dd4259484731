import { z } from "zod";
import { quote, UserError } from "../lib/errors.ts";
import type { Rights, Settings } from "../lib/settings.ts";
import type { Tool } from "./define.ts";
import { TOOLS } from "./mod.ts";
import { withoutDeadEnds } from "./advice.ts";
import { type JsonSchema, schemaOf } from "./schema.ts";

export interface ListedTool {
  name: string;
  description: string;
  inputSchema: JsonSchema & { type: "object" };
  annotations: { readOnlyHint: boolean; destructiveHint?: boolean; openWorldHint: boolean };
}

/** The one place that decides which tools the settings allow. */
export class Registry {
  readonly #settings: Settings;
  readonly #offered: Map<string, Tool>;
  #list: ListedTool[] | undefined;

  constructor(settings: Settings) {
    this.#settings = settings;
    const unknown = Array.isArray(settings.tools) &&
      settings.tools.find((name) => !TOOLS.some((tool) => tool.name === name));
    if (unknown) {
      throw new UserError(`TOOLS names ${quote(unknown)}, which is not a tool. Use all, compact, or names of tools.`);
    }
    this.#offered = new Map(TOOLS.filter((tool) => !this.#refusal(tool)).map((tool) => [tool.name, tool]));
  }

  has(name: string): boolean {
    return this.#offered.has(name);
  }

  /** The tool, or a `UserError` that names the setting which would offer it. */
  get(name: string): Tool {
    const offered = this.#offered.get(name);
    if (offered) return offered;
    const known = TOOLS.find((tool) => tool.name === name && this.#rights(tool).length > 0);
    throw new UserError(
      known ? `${name} is switched off: ${this.#refusal(known)}.` : `There is no tool named ${quote(name)}.`,
    );
  }

  /** Whether a call of this tool can change anything. */
  writes(name: string): boolean {
    const tool = this.#offered.get(name);
    if (!tool || tool.access === "read") return false;
    if (tool.access === "export") return this.#settings.filesDir !== undefined;
    return this.#rights(tool).some((rights) => rights.update);
  }

  list(): ListedTool[] {
    return this.#list ??= [...this.#offered.values()].map((tool) => {
      const writes = this.writes(tool.name);
      return {
        name: tool.name,
        description: withoutDeadEnds(tool.description, (name) => this.has(name)),
        inputSchema: { ...schemaOf(z.object(tool.input)), type: "object" },
        annotations: {
          readOnlyHint: !writes,
          ...(writes && { destructiveHint: tool.access === "update" || tool.access === "delete" }),
          openWorldHint: tool.openWorld === true,
        },
      };
    });
  }

  /** The rights in each configured back end that the tool serves. */
  #rights({ backend }: Tool): Rights[] {
    const { trilium, silverbullet } = this.#settings;
    const served = backend === "any" ? [trilium, silverbullet] : [this.#settings[backend]];
    return served.flatMap((settings) => settings ? [settings.rights] : []);
  }

  #refusal(tool: Tool): string | undefined {
    const rights = this.#rights(tool);
    if (rights.length === 0) return "its back end is not configured";
    const unless = `without --read-only${tool.backend === "silverbullet" ? " or SB_READ_ONLY" : ""}`;
    if (tool.access === "delete" && !rights.some((granted) => granted.delete)) {
      return `the owner can allow it with UPDATING_DISABLED=false and DELETING_DISABLED=false, ${unless}`;
    }
    if ((tool.access === "create" || tool.access === "update") && !rights.some((granted) => granted.update)) {
      return `the owner can allow it with UPDATING_DISABLED=false, ${unless}`;
    }
    const { tools } = this.#settings;
    const chosen = tools === "all" || (tools === "compact" ? tool.compact : tools.includes(tool.name));
    return chosen ? undefined : "the TOOLS setting leaves it out";
  }
}
