import type { z } from "zod";
import type { Clipper } from "../clipper/client.ts";
import type { Picture } from "../documents/mod.ts";
import type { Call } from "../journal/call.ts";
import type { History } from "../journal/history.ts";
import type { FilesDir } from "../lib/files_dir.ts";
import type { Space } from "../silverbullet/mod.ts";
import type { Trilium } from "../trilium/mod.ts";

/**
 * What a tool can do at worst. It decides whether the tool is offered, and its annotations.
 * - `create` only adds; `update` replaces something; `delete` removes something of the user's.
 * - `calendar` looks up while updating is off and creates otherwise.
 * - `export` reads, and writes a file where FILES_DIR is set.
 */
export type Access = "read" | "export" | "calendar" | "create" | "update" | "delete";

/** All that a tool can reach. `trilium` and `space` apply the access rules of the call's grant. */
export interface ToolContext extends Call {
  trilium: Trilium;
  space: Space;
  files: FilesDir;
  clipper: Clipper;
  history: History;
  timeZone: string;
}

export interface Binary {
  bytes: Uint8Array;
  mime: string;
  /** Names the resource block. */
  uri: string;
}

/** A value that is `undefined` is left out. */
export type Fields = Record<string, string | number | boolean | undefined>;

/** Compact JSON, or `key: value` lines and then, below a line `---`, plain text. */
export type Reply = ({ json: object } | { fields: Fields; text?: string }) & { binary?: Binary; picture?: Picture };

export interface Tool<Shape extends z.ZodRawShape = z.ZodRawShape> {
  name: string;
  access: Access;
  /** Part of TOOLS=compact. */
  compact?: true;
  /** Reaches beyond the user's own notes. */
  openWorld?: true;
  description: string;
  /** A sentence or two for the server's instructions. It names no other tool, since that may not be offered. */
  hint?: string;
  input: Shape;
  /** Throws a `UserError` to fail. The call wrapper adds `operationId` and notices to the reply. */
  run(args: z.output<z.ZodObject<Shape>>, context: ToolContext): Promise<Reply>;
}

export function defineTool<Shape extends z.ZodRawShape>(tool: Tool<Shape>): Tool {
  return tool as Tool;
}
