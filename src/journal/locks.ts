import type { Call, Operation } from "./call.ts";

/** Lets one call at a time hold a key, in the order in which they asked. A call may take a key that it holds again. */
export class Locks {
  readonly #holders = new Map<string, Operation>();
  readonly #lastInLine = new Map<string, Promise<unknown>>();

  hold<T>({ operation }: Call, key: string, task: () => Promise<T>): Promise<T> {
    if (this.#holders.get(key) === operation) return task();
    const result = (this.#lastInLine.get(key) ?? Promise.resolve()).then(() => {
      this.#holders.set(key, operation);
      return task();
    });
    const released = result.catch(() => {}).then(() => {
      this.#holders.delete(key);
      if (this.#lastInLine.get(key) === released) this.#lastInLine.delete(key);
    });
    this.#lastInLine.set(key, released);
    return released.then(() => result);
  }
}
