/**
 * The notes that are searched, and which documents each owns. A note is known by its position in `notes`, so that scoring
 * 20,000 of them takes arrays and no maps.
 */
export class Collection<Note> {
  readonly notes: readonly Note[];
  /** By document id: its first owner's position plus one, or 0. */
  readonly #firstOwners: Int32Array;
  readonly #otherOwners = new Map<number, number[]>();

  constructor(notes: readonly Note[], documentsOf: (note: Note) => number[]) {
    this.notes = notes;
    const documents = notes.map(documentsOf);
    this.#firstOwners = new Int32Array(documents.reduce((highest, ids) => Math.max(highest, ...ids), 0) + 1);
    documents.forEach((ids, position) => {
      for (const id of ids) {
        if (this.#firstOwners[id]) this.#otherOwners.getOrInsert(id, []).push(position);
        else this.#firstOwners[id] = position + 1;
      }
    });
  }

  /** Adds `amount` to each owner's place in `sums`. */
  addToOwners(documentId: number, amount: number, sums: Float32Array): void {
    const first = this.#firstOwners[documentId];
    if (!first) return;
    sums[first - 1]! += amount;
    if (this.#otherOwners.size > 0) {
      for (const each of this.#otherOwners.get(documentId) ?? []) {
        sums[each]! += amount;
      }
    }
  }
}
