import type { Change, ChangeHandler, ChangeKind } from "../../journal/change.ts";
import { once } from "../../lib/once.ts";
import * as access from "../access/mod.ts";
import { notebookIdOf, type TriliumCall } from "../backend.ts";
import { ATTACHMENT_KINDS } from "./attachment_kinds.ts";
import { ATTRIBUTE_KINDS } from "./attribute_kinds.ts";
import { BRANCH_KINDS } from "./branch_kinds.ts";
import { CONTENT_KIND } from "./content_kind.ts";
import { NOTE_KINDS } from "./note_kinds.ts";
import type { KindName, TriliumChange } from "./types.ts";
import { completeRecent, completeRecords } from "./unfinished.ts";

export type Kinds<Names extends KindName> = { [K in Names]: ChangeKind<TriliumCall, TriliumChange<K>> };

/** The one table of Trilium's changes. Undo, rollback and cache invalidation all read it. */
export const KINDS: Kinds<KindName> = {
  ...CONTENT_KIND,
  ...NOTE_KINDS,
  ...BRANCH_KINDS,
  ...ATTRIBUTE_KINDS,
  ...ATTACHMENT_KINDS,
  permanent: {
    describe: (_call, { what }) => what,
    footprint: () => ({ touches: [], needs: [] }),
    findApplied: (_call, change) => Promise.resolve(change),
    conflict: () => Promise.resolve(undefined),
    revert: () => Promise.resolve(),
  },
};

export function kindOf(change: TriliumChange): ChangeKind<TriliumCall, TriliumChange> {
  return KINDS[change.kind];
}

export function changeHandler(call: TriliumCall): ChangeHandler {
  return {
    notebook: once(() => notebookIdOf(call.backend, { fresh: true })),
    mayUpdate: call.grant.trilium.update,
    mayDelete: call.grant.trilium.delete,
    shownSubject: (record) => access.shownSubject(call, record),
    assertMayUndo: (change) => access.assertMayUndo(call, change as TriliumChange),
    async complete(operation) {
      const journal = await call.backend.journal();
      const wasUnfinished = await completeRecords(call, journal, operation);
      // An earlier undo of this operation may have broken off too.
      await completeRecent(call, journal, operation.notebook);
      return wasUnfinished;
    },
    withKind: (change, use) => use(kindOf(change as TriliumChange) as ChangeKind<TriliumCall, Change>, call),
  };
}
