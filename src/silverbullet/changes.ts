import { Buffer, isUtf8 } from "node:buffer";
import { clientOf } from "../journal/call.ts";
import { type Change, type ChangeHandler, type ChangeKind, overlapMessage } from "../journal/change.ts";
import { BackendError, ConflictError, quote, UnconfirmedError } from "../lib/errors.ts";
import { toBytes, toText } from "../lib/text.ts";
import { loadRichtext } from "../richtext/lazy.ts";
import { assertNoNewScript, assertPageWritable } from "./access/rules.ts";
import { addedScript } from "./access/scripts.ts";
import { type Content, contentOf, type StoredFile } from "./api/files.ts";
import { type SilverBulletCall, withPages } from "./backend.ts";

/** A page went from one state to another. Where a side is undefined, there was no page. It is stored in the journal. */
export interface PageChange extends Change {
  kind: "page";
  /** The whole name in the space. */
  page: string;
  what: "created" | "changed" | "deleted";
  before?: Content["bytes"];
  after?: Content["bytes"];
  /** A move creates one page and deletes another. Each of the two changes names the other's page, and has its bytes. */
  twin?: string;
  twinBytes?: Content["bytes"];
}

/** A write that is about to be made. The name is relative to the caller's folder. */
export interface PageWrite {
  name: string;
  before: (Content & Partial<StoredFile>) | undefined;
  after: Content | undefined;
  /** In a move, the page under its other name. */
  twin?: { name: string; bytes: Content["bytes"] };
}

/** The page was not as it had been read, and was left alone. */
export class StaleError extends ConflictError {}

const etagOf = (bytes: Content["bytes"] | undefined): string | undefined => bytes && contentOf(bytes).etag;

/** A full disk, or a server that dies while it writes, leaves the beginning of the new text. */
function isCutFrom(current: Content | undefined, bytes: Uint8Array | undefined): boolean {
  return !!current && !!bytes && Buffer.compare(current.bytes, bytes.subarray(0, current.bytes.length)) === 0;
}

/** `current` without the step from `before` to `after`, or why that cannot be had. */
async function withoutEdit(
  call: SilverBulletCall,
  name: string,
  { before, after }: Pick<PageChange, "before" | "after">,
  current: Content | undefined,
): Promise<Content | undefined | string> {
  // This puts back bytes that the page had, so neither the script guard nor the right to delete applies.
  if (current?.etag === etagOf(after)) return before && contentOf(before);
  if (!current || !after || ![current.bytes, after, before ?? after].every((bytes) => isUtf8(bytes))) {
    return `The page ${quote(name)} has changed since.`;
  }
  const texts = { before: before ? toText(before) : "", after: toText(after), current: toText(current.bytes) };
  const reverted = (await loadRichtext()).revertEdit(texts, "text");
  if ("overlap" in reverted) return overlapMessage(`the page ${quote(name)}`, reverted.overlap);
  if (addedScript(texts.before, reverted.content)) assertNoNewScript(call, texts.current, reverted.content);
  return contentOf(toBytes(reverted.content));
}

/** The write that takes the change back and keeps every later edit, or why there is none. */
async function reversal(call: SilverBulletCall, change: PageChange): Promise<PageWrite | string> {
  const { folder, signal } = call;
  const { page, what, before, after, twin, twinBytes } = change;
  const name = folder.nameOf(page);
  const current = await folder.read(name, { signal });
  const other = twin === undefined ? undefined : await folder.read(folder.nameOf(twin), { signal });
  // A moved page takes its later edits back to its old name, and only then leaves the new one.
  if (other && what === "deleted") {
    const moved = await withoutEdit(call, folder.nameOf(twin!), { before, after: twinBytes }, other);
    if (typeof moved === "string") return moved;
    if (!current || current.etag === moved?.etag) return { name, before: current, after: moved };
  } else if (twin !== undefined && what === "created" && current && current.etag !== etagOf(after)) {
    const moved = await withoutEdit(call, name, { before: twinBytes, after }, current);
    if (typeof moved === "string") return moved;
    const isBack = other && other.etag === moved?.etag;
    return isBack ? { name, before: current, after: undefined } : `The page ${quote(name)} has changed since.`;
  }
  const reverted = await withoutEdit(call, name, change, current);
  return typeof reverted === "string" ? reverted : { name, before: current, after: reverted };
}

/** The one table of SilverBullet's changes. */
export const KINDS: { page: ChangeKind<SilverBulletCall, PageChange> } = {
  page: {
    describe: (_call, { what }) => what,
    texts: (_call, { before, after }) => Promise.resolve([before ? toText(before) : "", after ? toText(after) : ""]),
    footprint: ({ page, twin }) => ({ touches: [page], needs: twin === undefined ? [page] : [page, twin] }),
    async findApplied({ folder, signal }, change) {
      const current = await folder.read(folder.nameOf(change.page), { signal });
      if (current?.etag === etagOf(change.before)) return undefined;
      return isCutFrom(current, change.after) ? { ...change, after: current!.bytes } : change;
    },
    async conflict(call, change) {
      const write = await reversal(call, change);
      return typeof write === "string" ? write : undefined;
    },
    revert: (call, change) =>
      withPages(call, [call.folder.nameOf(change.page)], async () => {
        const write = await reversal(call, change);
        if (typeof write === "string") throw new ConflictError(write);
        if (write.before?.etag !== write.after?.etag) await writePage(call, write);
      }),
    invalidate({ backend }, { page }) {
      backend.index.pageChanged(page);
    },
  },
};

export function changeHandler(call: SilverBulletCall): ChangeHandler {
  const { backend, folder, grant } = call;
  return {
    notebook: backend.spaceId,
    mayUpdate: grant.silverbullet.update,
    mayDelete: grant.silverbullet.delete,
    shownSubject: ({ subject }) => Promise.resolve(folder.holds(subject) ? { id: folder.nameOf(subject) } : undefined),
    withKind: (_change, use) => use(KINDS.page as ChangeKind<SilverBulletCall, Change>, call),
  };
}

/** The one way to change a page: only from the state that was read, and with a record. The caller holds the page. */
export async function writePage(call: SilverBulletCall, write: PageWrite): Promise<void> {
  const { name, before, after, twin } = write;
  const { backend, folder, operation, signal } = call;
  const path = folder.pathOf(name);
  assertPageWritable(call, name, before);
  const [journal, notebook] = await Promise.all([backend.journal(), backend.spaceId()]);
  signal.throwIfAborted();
  operation.begin(journal, { backend: "silverbullet", notebook, client: clientOf(call) });
  const what = !after ? "deleted" : before ? "changed" : "created";
  const change: PageChange = {
    kind: "page",
    page: folder.prefix + name,
    what,
    before: before?.bytes,
    after: after?.bytes,
    ...twin && { twin: folder.prefix + twin.name, twinBytes: twin.bytes },
  };
  operation.add(change.page, change, "sent");

  const stale = (): Error => new StaleError(`The page ${quote(name)} changed since it was read. Read it again.`);
  const lastCheck = async (): Promise<void> => {
    if (!before?.conditional && (await backend.files.readOnce(path, signal))?.etag !== before?.etag) throw stale();
    operation.hasBegun = true;
  };
  try {
    const applied = await backend.files.change(path, after?.bytes, before?.etag, lastCheck)
      .catch((error) => confirmOrThrow(call, write, error));
    if (!applied) throw stale();
    operation.confirm(change);
  } catch (error) {
    if (!(error instanceof UnconfirmedError)) operation.withdraw(change);
    throw error;
  } finally {
    KINDS.page.invalidate!(call, change);
  }
}

/** Looks at the page after a request whose outcome is unknown. That is never sent again: an append would double. */
async function confirmOrThrow(
  call: SilverBulletCall,
  { name, before, after }: PageWrite,
  error: unknown,
): Promise<true> {
  const isRefusal = !(error instanceof BackendError) || !error.mayHaveArrived ||
    (error.status !== undefined && error.status >= 300 && error.status < 500);
  if (isRefusal) throw error;
  const current = await call.folder.read(name, {}).catch(() => null);
  if (current === null || current?.etag !== after?.etag) {
    const isAsBefore = current !== null && current?.etag === before?.etag;
    // A 500 is the server's own last word, so nothing can arrive late.
    throw isAsBefore && error.status === 500 ? error : new UnconfirmedError(error, { lookedAbsent: isAsBefore });
  }
  call.notices.add("SilverBullet's answer was lost on the way. The page shows that the change was made, once.");
  return true;
}
