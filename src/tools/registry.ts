import { z } from "zod";
import { quote, UserError } from "../lib/errors.ts";
import { adviceFor, type Grant } from "../lib/grant.ts";
import type { Rights } from "../lib/settings.ts";
import { type BackendTool, TOOLS } from "./mod.ts";
import { type JsonSchema, schemaOf } from "./schema.ts";

export interface ListedTool {
  name: string;
  description: string;
  inputSchema: JsonSchema & { type: "object" };
  annotations: { readOnlyHint: boolean; destructiveHint?: boolean; openWorldHint: boolean };
}

const BY_NAME = new Map(TOOLS.map((tool) => [tool.name, tool]));

/** The one place that decides which tools a grant allows. */
export class Registry {
  /** Those that are offered. */
  readonly tools: readonly BackendTool[];
  readonly #grant: Grant;
  readonly #hasFilesDir: boolean;
  #list: ListedTool[] | undefined;

  constructor(grant: Grant, { hasFilesDir }: { hasFilesDir: boolean }) {
    this.#grant = grant;
    this.#hasFilesDir = hasFilesDir && !grant.withoutFiles;
    const unknown = typeof grant.tools !== "string" && grant.tools.find((name) => !BY_NAME.has(name));
    if (unknown) {
      throw new UserError(`TOOLS names ${quote(unknown)}, which is not a tool. Use all, compact, or names of tools.`);
    }
    this.tools = TOOLS.filter((tool) => !this.#refusal(tool));
  }

  has(name: string): boolean {
    return this.tools.includes(BY_NAME.get(name)!);
  }

  /** The tool, or a `UserError` that names the setting which would offer it. */
  get(name: string): BackendTool {
    const tool = BY_NAME.get(name);
    if (!tool || this.#rights(tool).length === 0) throw new UserError(`There is no tool named ${quote(name)}.`);
    if (!this.has(name)) throw new UserError(`${name} is switched off: ${this.#refusal(tool)}.`);
    return tool;
  }

  /** Whether a call of this tool can change anything. */
  writes(name: string): boolean {
    const tool = BY_NAME.get(name)!;
    if (!this.has(name) || tool.access === "read") return false;
    if (tool.access === "export") return this.#hasFilesDir;
    return this.#rights(tool).some((rights) => rights.update);
  }

  list(): ListedTool[] {
    return this.#list ??= this.tools.map((tool) => {
      const writes = this.writes(tool.name);
      return {
        name: tool.name,
        description: this.withoutDeadEnds(tool.description),
        inputSchema: { ...schemaOf(z.object(tool.input)), type: "object" },
        annotations: {
          readOnlyHint: !writes,
          ...(writes && { destructiveHint: tool.access === "update" || tool.access === "delete" }),
          openWorldHint: tool.openWorld === true,
        },
      };
    });
  }

  /**
   * Drops the sentences of the first line that send the reader to a tool which is not offered. Whatever quotes a note
   * stays, and so does the first sentence, which says what happened, unless `keepFirst` is false.
   */
  withoutDeadEnds(text: string, { keepFirst = true }: { keepFirst?: boolean } = {}): string {
    const isKept = (sentence: string, index: number): boolean =>
      (index === 0 && keepFirst) || sentence.includes('"') ||
      (sentence.match(/\b[a-z]+(?:_[a-z]+)+\b/g) ?? []).every((word) => !BY_NAME.has(word) || this.has(word));
    return text.replace(
      /^.*/,
      (line) => line.split(/(?<=\.) /).filter(isKept).map((each) => adviceFor(this.#grant, each)).join(" "),
    );
  }

  /** The rights in each back end that the tool serves and the grant covers. */
  #rights({ backend }: BackendTool): Rights[] {
    const served = backend === "any" ? [this.#grant.trilium, this.#grant.silverbullet] : [this.#grant[backend]];
    return served.filter((rights) => rights !== undefined);
  }

  #refusal(tool: BackendTool): string | undefined {
    const rights = this.#rights(tool);
    if (rights.length === 0) return "its back end is not configured";
    const unless = `without --read-only${tool.backend === "silverbullet" ? " or SB_READ_ONLY" : ""}`;
    if (tool.access === "delete" && !rights.some((granted) => granted.delete)) {
      return `the owner can allow it with UPDATING_DISABLED=false and DELETING_DISABLED=false, ${unless}`;
    }
    if ((tool.access === "create" || tool.access === "update") && !rights.some((granted) => granted.update)) {
      return `the owner can allow it with UPDATING_DISABLED=false, ${unless}`;
    }
    const { tools, withoutTools } = this.#grant;
    if (withoutTools?.includes(tool.name)) return "it reaches past the notes that this connection was allowed";
    const chosen = tools === "all" || (tools === "compact" ? tool.compact : tools.includes(tool.name));
    return chosen ? undefined : "the TOOLS setting leaves it out";
  }
}
