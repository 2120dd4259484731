import type { Settings } from "../lib/settings.ts";

const IDLE_MS = 30 * 60_000;

/** On stdio every client window has a process of its own, so an unused index is freed. One HTTP server keeps its own. */
export function idleTimeFor(settings: Pick<Settings, "http">): number | undefined {
  return settings.http ? undefined : IDLE_MS;
}

/** Something costly, such as an index: made when it is first used, and freed when it has not been for a while. */
export class OnDemand<T extends { close(): void }> {
  readonly #open: () => Promise<T>;
  readonly #idleMs: number | undefined;
  #opened: Promise<T> | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(open: () => Promise<T>, idleMs: number | undefined) {
    this.#open = open;
    this.#idleMs = idleMs;
  }

  /** Makes it if need be, and starts the idle time afresh. After a failure the next use tries again. */
  use(): Promise<T> {
    clearTimeout(this.#timer);
    if (this.#idleMs !== undefined) {
      this.#timer = setTimeout(() => this.free(), this.#idleMs);
      Deno.unrefTimer(this.#timer);
    }
    if (this.#opened) return this.#opened;
    const opened = this.#opened = this.#open();
    opened.catch(() => {
      if (this.#opened === opened) this.#opened = undefined;
    });
    return opened;
  }

  /** What `use` has made, if it has not been freed since. */
  peek(): Promise<T> | undefined {
    return this.#opened;
  }

  /** Closes it; a later use makes a new one. */
  free(): void {
    clearTimeout(this.#timer);
    this.#opened?.then((value) => value.close(), () => {});
    this.#opened = undefined;
  }
}
