import type { Rights, Settings } from "./settings.ts";

export interface TriliumGrant extends Rights {
  /** The note whose subtree the caller may see. */
  root: string;
  /** The note whose subtree the caller may change. */
  writeRoot: string;
}

export interface SilverBulletGrant extends Rights {
  /** The folder that the caller may use: empty, or with a trailing slash and no leading one. */
  prefix: string;
}

/** Who is calling, and what they may do. Every access rule reads its limits from here, never from the settings. */
export interface Grant {
  /** Tells one caller from another. */
  readonly id: string;
  /** What the journal calls this caller. Without it, the name that the client gives itself is used. */
  readonly name?: string;
  /** Absent where the caller may not use that back end. */
  readonly trilium?: Readonly<TriliumGrant>;
  readonly silverbullet?: Readonly<SilverBulletGrant>;
  readonly allowScripts: boolean;
  readonly allowSharing: boolean;
  readonly tools: "all" | "compact" | readonly string[];
}

/** All that the settings allow. It is the grant of stdio and of MCP_AUTH_TOKEN. */
export function ownerGrant({ trilium, silverbullet, allowScripts, allowSharing, tools }: Settings): Grant {
  return Object.freeze({
    id: "owner",
    trilium: trilium && Object.freeze({ ...trilium.rights, root: trilium.root, writeRoot: trilium.writeRoot }),
    silverbullet: silverbullet && Object.freeze({ ...silverbullet.rights, prefix: silverbullet.prefix }),
    allowScripts,
    allowSharing,
    tools,
  });
}
