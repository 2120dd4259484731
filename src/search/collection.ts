/**
 * The notes that are searched, and which documents each owns. A note is known by its position in `notes`, so that scoring
 * 20,000 of them takes arrays and no maps.
 */
export class Collection<Note> {
  readonly notes: readonly Note[];
  /** By document id: its first owner's position plus one, or 0. */
  #firstOwners = new Int32Array();
  readonly #otherOwners = new Map<number, number[]>();

  constructor(notes: readonly Note[], documentsOf: (note: Note) => number[]) {
    this.notes = notes;
    notes.forEach((note, position) => {
      for (const id of documentsOf(note)) {
        if (id >= this.#firstOwners.length) this.#growTo(2 * id + 1);
        if (this.#firstOwners[id]) this.#otherOwners.getOrInsert(id, []).push(position);
        else this.#firstOwners[id] = position + 1;
      }
    });
  }

  #growTo(length: number): void {
    this.#firstOwners = new Int32Array(this.#firstOwners.buffer.transfer(length * Int32Array.BYTES_PER_ELEMENT));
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
