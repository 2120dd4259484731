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
  /** Tools that reach past any subtree, for a connection that the owner has confined to one. */
  readonly withoutTools?: readonly string[];
  /** FILES_DIR is closed to this caller. */
  readonly withoutFiles?: boolean;
  /** Words that mark advice to change a setting, where the owner's consent would still forbid the same. */
  readonly futileAdvice?: readonly string[];
}

const CONSENT_ADVICE = "the owner has not allowed that for this connection, and can connect it again with more rights.";

/** In a sentence that advises a setting which would not help this caller, puts the advice that would. */
export function adviceFor({ futileAdvice = [] }: Grant, sentence: string): string {
  const isFutile = (text: string): boolean => futileAdvice.some((words) => text.includes(words));
  if (!isFutile(sentence)) return sentence;
  const problem = /^.*[:;] /.exec(sentence)?.[0];
  return problem && !isFutile(problem) ? problem + CONSENT_ADVICE : `T${CONSENT_ADVICE.slice(1)}`;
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
