import { Buffer } from "node:buffer";
import type { Change, ChangeKind } from "../journal/change.ts";
import { BackendError, ConflictError, quote } from "../lib/errors.ts";
import { assertPageWritable } from "./access/rules.ts";
import { type Content, contentOf, type StoredFile } from "./api/files.ts";
import { type SilverBulletCall, withPages } from "./backend.ts";

/** A page went from one state to another. Where a side is undefined, there was no page. */
export interface PageChange extends Change {
  kind: "page";
  /** The whole name in the space. */
  page: string;
  before?: Content["bytes"];
  afterEtag?: string;
}

/** A write that is about to be made. Names are relative to the caller's folder. */
export interface PageWrite {
  name: string;
  before: (Content & Partial<StoredFile>) | undefined;
  after: Content | undefined;
  /** Writes with one subject are undone together. The page's name by default. */
  subject?: string;
}

/** The page was not as it had been read, and was left alone. */
export class StaleError extends ConflictError {}

const changedSince = (name: string): string => `The page ${quote(name)} has changed since.`;

/** The one table of SilverBullet's changes. */
export const KINDS: { page: ChangeKind<SilverBulletCall, PageChange> } = {
  page: {
    describe: ({ page, before, afterEtag }) =>
      `${!afterEtag ? "deleted" : before ? "changed" : "created"} ${quote(page)}`,
    async conflict({ folder, signal }, { page, afterEtag }) {
      const name = folder.nameOf(page);
      return (await folder.read(name, { signal }))?.etag === afterEtag ? undefined : changedSince(name);
    },
    // This puts back bytes that the page had, so neither the script guard nor the right to delete applies.
    revert(call, { page, before, afterEtag }) {
      const name = call.folder.nameOf(page);
      return withPages(call, [name], async () => {
        const current = await call.folder.read(name, {});
        if (current?.etag !== afterEtag) throw new ConflictError(changedSince(name));
        await writePage(call, { name, before: current, after: before && contentOf(before) });
      });
    },
    invalidate({ backend }, { page }) {
      backend.index.pageChanged(page);
    },
  },
};

/** The one way to change a page: only from the state that was read, and with a record. The caller holds the page. */
export async function writePage(call: SilverBulletCall, write: PageWrite): Promise<void> {
  const { name, before, after } = write;
  const { backend: { files }, folder, operation, signal } = call;
  const path = folder.pathOf(name);
  assertPageWritable(call, name, before);
  const stale = (): Error => new StaleError(`The page ${quote(name)} changed since it was read. Read it again.`);
  if (!before?.conditional && (await files.readOnce(path, signal))?.etag !== before?.etag) throw stale();

  signal.throwIfAborted();
  operation.hasBegun = true;
  const applied = await files.change(path, after?.bytes, before?.etag).catch(async (error) => {
    const isRefusal = error instanceof BackendError && (error.status ?? 500) < 500;
    if (!isRefusal && await tookEffect(call, write)) return true;
    operation.isInDoubt ||= !isRefusal;
    throw error;
  });
  if (!applied) throw stale();
  record(call, write);
}

/** Looks at the page after a request whose outcome is unknown. That is never sent again: an append would double. */
async function tookEffect(call: SilverBulletCall, write: PageWrite): Promise<boolean> {
  const { name, before, after } = write;
  const current = await call.folder.read(name, {}).catch(() => null);
  if (current === null) return false;
  if (current?.etag === after?.etag) return true;
  // A full disk leaves the beginning of the new text, and then only we have the old one.
  const isCut = current && after && Buffer.compare(current.bytes, after.bytes.subarray(0, current.bytes.length)) === 0;
  if (isCut && current.etag !== before?.etag) record(call, { ...write, after: current });
  return false;
}

function record(call: SilverBulletCall, { name, before, after, subject = name }: PageWrite): void {
  const page = call.folder.prefix + name;
  const change: PageChange = { kind: "page", page, before: before?.bytes, afterEtag: after?.etag };
  call.operation.add({ backend: "silverbullet", subject, change });
  KINDS.page.invalidate!(call, change);
}
