import type { ChangeRecord } from "./change.ts";

/** What one call has changed. The back ends fill it in, and the call wrapper hands it to the journal. */
export class Operation {
  /** Oldest first. */
  readonly records: ChangeRecord[] = [];
  /** A write has been sent, so the call can no longer be cancelled. */
  hasBegun = false;
  /** A write was sent, and no answer says whether it was carried out. */
  isInDoubt = false;

  add(record: ChangeRecord): void {
    this.records.push(record);
  }

  /** Forgets the records from `start` on, because they were rolled back or an earlier record covers them. */
  discardFrom(start: number): void {
    this.records.length = start;
  }
}
