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
  /** The notebook that the consent was given for. Absent if Trilium was not set up. */
  notebookId?: string;
  /** Absent in a consent of format 1, which follows the settings of the moment. */
  offer?: Offer;
}

/** What the server's settings offered when the owner consented. Raising them later must not widen the connection. */
export interface Offer {
  trilium?: Required<Roots>;
  silverbullet?: { prefix: string };
  scripts: boolean;
  sharing: boolean;
  files: boolean;
}

/** The tops of what may be seen and changed in Trilium. */
interface Roots {
  root: string;
  /** Absent where nothing may be changed. */
  writeRoot?: string;
}

export function offerOf(owner: Grant, { hasFilesDir }: { hasFilesDir: boolean }): Offer {
  const { trilium, silverbullet } = owner;
  return {
    trilium: trilium && { root: trilium.root, writeRoot: trilium.writeRoot },
    silverbullet: silverbullet && { prefix: silverbullet.prefix },
    scripts: owner.allowScripts,
    sharing: owner.allowSharing,
    files: hasFilesDir,
  };
}

/** The connection exists, but what it was given does not. */
export class LapsedError extends UserError {}

const SUBTREE_GONE = "The note that this connection was confined to is no longer available.";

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
    const owner = this.#app.ownerGrant;
    const offer = consent.offer ?? offerOf(owner, { hasFilesDir: true });
    const roots = owner.trilium && offer.trilium && await this.#rootsOf(consent, owner.trilium, offer.trilium);
    if (!roots && consent.noteId) throw new LapsedError(SUBTREE_GONE);
    const grant = narrow(owner, consent, offer, roots);
    if (!grant.trilium && !grant.silverbullet) {
      throw new LapsedError("This server no longer has the notes that this connection was allowed.");
    }
    const key = JSON.stringify(grant);
    if (!this.#known.has(key)) this.#known.set(key, Object.freeze(grant));
    return this.#known.get(key)!;
  }

  /** What lies within the consent, within the settings of now, and within those of then. */
  async #rootsOf(consent: Consent, now: Required<Roots>, then: Required<Roots>): Promise<Roots> {
    const notebookId = consent.notebookId && await currentNotebookId(this.#app);
    if (notebookId && notebookId !== consent.notebookId) {
      throw new LapsedError("This connection was allowed for another notebook than the one now behind this server.");
    }
    const trilium = (await this.#app.trilium())!;
    const top = consent.noteId ?? await trilium.innerSubtree(now.root, then.root);
    const roots = !consent.noteId && top === now.root ? now : top && await trilium.subtreeAt(top);
    if (!roots) throw new LapsedError(SUBTREE_GONE);
    const { root, writeRoot } = roots;
    if (!writeRoot || then.writeRoot === now.writeRoot) return { root, writeRoot };
    return { root, writeRoot: await trilium.innerSubtree(writeRoot, then.writeRoot) };
  }
}

/** Of two folders, the one that lies within the other, if any. */
function innerFolder(one: string, other: string): string | undefined {
  return one.startsWith(other) ? one : other.startsWith(one) ? other : undefined;
}

function narrow(owner: Grant, { id, name, access, noteId }: Consent, offer: Offer, roots: Roots | undefined): Grant {
  const limit = <T extends Rights>(rights: T, mayWrite = access !== "read"): T => ({
    ...rights,
    update: rights.update && mayWrite,
    delete: rights.delete && mayWrite && access === "delete",
  });
  const mayWrite = access !== "read" && (!roots || roots.writeRoot !== undefined);
  // FILES_DIR holds exports of other notes, and a script or a shared page reaches past any subtree.
  const isConfined = noteId !== undefined || (roots !== undefined && roots.root !== owner.trilium!.root);
  const withoutFiles = isConfined || !mayWrite || !offer.files;
  const [allowScripts, allowSharing] = [offer.scripts && !noteId, offer.sharing && !noteId];
  const space = noteId ? undefined : owner.silverbullet;
  const prefix = space && offer.silverbullet && innerFolder(space.prefix, offer.silverbullet.prefix);
  return {
    id,
    name,
    trilium: roots &&
      { ...limit(owner.trilium!, mayWrite), root: roots.root, writeRoot: roots.writeRoot ?? roots.root },
    silverbullet: prefix === undefined ? undefined : { ...limit(space!), prefix },
    allowScripts: owner.allowScripts && allowScripts,
    allowSharing: owner.allowSharing && allowSharing,
    tools: owner.tools,
    // A backup holds every note, and replaces an earlier one of its name.
    withoutTools: noteId ? ["create_backup"] : [],
    withoutFiles,
    futileAdvice: [
      ...mayWrite ? [] : ["UPDATING_DISABLED"],
      ...mayWrite && access === "delete" ? [] : ["DELETING_DISABLED"],
      ...allowScripts ? [] : ["ALLOW_SCRIPTS"],
      ...allowSharing ? [] : ["ALLOW_SHARING"],
      ...withoutFiles ? ["set FILES_DIR"] : [],
    ],
  };
}
