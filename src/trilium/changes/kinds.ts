import type { ChangeKind } from "../../journal/change.ts";
import type { TriliumCall } from "../backend.ts";
import { ATTACHMENT_KINDS } from "./attachment_kinds.ts";
import { ATTRIBUTE_KINDS } from "./attribute_kinds.ts";
import { BRANCH_KINDS } from "./branch_kinds.ts";
import { NOTE_KINDS } from "./note_kinds.ts";
import type { KindName, TriliumChange } from "./types.ts";

export type Kinds<Names extends KindName> = { [K in Names]: ChangeKind<TriliumCall, TriliumChange<K>> };

/** The one table of Trilium's changes. Undo, rollback and cache invalidation all read it. */
export const KINDS: Kinds<KindName> = {
  ...NOTE_KINDS,
  ...BRANCH_KINDS,
  ...ATTRIBUTE_KINDS,
  ...ATTACHMENT_KINDS,
  permanent: {
    describe: ({ what }) => what,
    conflict: () => Promise.resolve(undefined),
    revert: () => Promise.resolve(),
  },
};

export function kindOf(change: TriliumChange): ChangeKind<TriliumCall, TriliumChange> {
  return KINDS[change.kind];
}
