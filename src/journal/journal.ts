import { LRUCache } from "lru-cache";
import type { Grant } from "../lib/grant.ts";
import { UNDO_BYTES, UNDO_OPERATIONS } from "../lib/limits.ts";
import type { ChangeRecord } from "./change.ts";

function bytesOf(records: ChangeRecord[]): number {
  const values = records.flatMap(({ change }) => Object.values(change));
  return values.reduce((sum, value) => sum + (value instanceof Uint8Array ? value.length : 0), 1);
}

/** The latest operations of this process that can be undone. */
export class Journal {
  readonly #operations = new LRUCache<string, { grantId: string; records: ChangeRecord[] }>({
    max: UNDO_OPERATIONS,
    maxSize: UNDO_BYTES,
    sizeCalculation: ({ records }) => bytesOf(records),
  });

  /** Returns the operation's id, or undefined when it alone is larger than the journal. */
  add(grant: Grant, records: ChangeRecord[]): string | undefined {
    // Random, so that an id from before a restart cannot name another operation. Digits cost the fewest tokens.
    const id = `op${String(crypto.getRandomValues(new Uint32Array(1))[0]! % 1e9).padStart(9, "0")}`;
    return this.#operations.set(id, { grantId: grant.id, records }).has(id) ? id : undefined;
  }

  /** The changes of one of this grant's operations that have not been undone, oldest first. */
  remaining(grant: Grant, id: string): ChangeRecord[] {
    const operation = this.#operations.peek(id);
    return operation?.grantId === grant.id ? operation.records : [];
  }

  markUndone(id: string, record: ChangeRecord): void {
    const operation = this.#operations.peek(id);
    if (operation) operation.records = operation.records.filter((kept) => kept !== record);
    if (operation?.records.length === 0) this.#operations.delete(id);
  }
}
