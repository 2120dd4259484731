// What the owner allowed one connection, and the grant that follows from it under the server's current settings.
import { LRUCache } from "lru-cache";
import { BackendError, UserError } from "../lib/errors.ts";
import type { Grant } from "../lib/grant.ts";
import type { Rights } from "../lib/settings.ts";
import type { App } from "../tools/app.ts";

/** Each includes those before it. */
export const ACCESS_LEVELS = ["read", "write", "delete"] as const;
export type Access = typeof ACCESS_LEVELS[number];

/** Stored in logins.db, so a change to this shape needs a migration. */
export interface Consent {
  /** Names the connection, and is the id of its grant. */
  id: string;
  /** The client's name. */
  name: string;
  /** The host that vouches for the name, where the client has a metadata document. */
  verifiedBy?: string;
  redirectHost: string;
  access: Access;
  /** The top of the one subtree that the connection may use. */
  noteId?: string;
  /** The notebook that the consent was given for. Absent if Trilium is not set up, or did not answer then. */
  notebookId?: string;
}

/** The connection exists, but what it was given does not. */
export class LapsedError extends UserError {}

/** The most that a grant allows in any of its back ends. */
export function accessOf({ trilium, silverbullet }: Grant): Access {
  if (trilium?.delete || silverbullet?.delete) return "delete";
  return trilium?.update || silverbullet?.update ? "write" : "read";
}

/** Undefined if there is no Trilium, or it does not answer. */
export async function currentNotebookId(app: App): Promise<string | undefined> {
  try {
    return await (await app.trilium())?.notebookId();
  } catch (error) {
    if (!(error instanceof BackendError)) throw error;
  }
}

export class Grants {
  readonly #app: App;
  /** By their JSON. The app keeps a toolset for each `Grant` object, so equal grants must be the same one. */
  readonly #known = new LRUCache<string, Grant>({ max: 200 });

  constructor(app: App) {
    this.#app = app;
  }

  /** Looks at the subtree anew each time. Throws a `LapsedError`, or a `BackendError` if Trilium cannot be asked. */
  async of(consent: Consent): Promise<Grant> {
    const notebookId = consent.notebookId && await currentNotebookId(this.#app);
    if (notebookId && notebookId !== consent.notebookId) {
      throw new LapsedError("This connection was allowed for another notebook than the one now behind this server.");
    }
    const subtree = consent.noteId ? await (await this.#app.trilium())?.subtreeAt(consent.noteId) : undefined;
    if (consent.noteId && !subtree) {
      throw new LapsedError("The note that this connection was confined to is no longer available.");
    }
    const grant = narrow(this.#app.ownerGrant, consent, subtree?.writeRoot);
    const key = JSON.stringify(grant);
    if (!this.#known.has(key)) this.#known.set(key, Object.freeze(grant));
    return this.#known.get(key)!;
  }
}

/** `writeRoot` is the part of the consent's subtree that the server's settings let be changed. */
function narrow(owner: Grant, { id, name, access, noteId }: Consent, writeRoot: string | undefined): Grant {
  const mayWrite = access !== "read" && (!noteId || writeRoot !== undefined);
  const mayDelete = mayWrite && access === "delete";
  const limit = <T extends Rights>(rights: T): T => ({
    ...rights,
    update: rights.update && mayWrite,
    delete: rights.delete && mayDelete,
  });
  // FILES_DIR holds exports of other notes, and a script or a shared page reaches past any subtree.
  const withoutFiles = noteId !== undefined || !mayWrite;
  return {
    id,
    name,
    trilium: owner.trilium &&
      { ...limit(owner.trilium), ...noteId && { root: noteId, writeRoot: writeRoot ?? noteId } },
    silverbullet: noteId ? undefined : owner.silverbullet && limit(owner.silverbullet),
    allowScripts: owner.allowScripts && !noteId,
    allowSharing: owner.allowSharing && !noteId,
    tools: owner.tools,
    withoutFiles,
    futileAdvice: [
      ...mayWrite ? [] : ["UPDATING_DISABLED"],
      ...mayDelete ? [] : ["DELETING_DISABLED"],
      ...noteId ? ["ALLOW_SCRIPTS", "ALLOW_SHARING"] : [],
      ...withoutFiles ? ["set FILES_DIR"] : [],
    ],
  };
}
