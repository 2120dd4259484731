import type { Settings } from "../lib/settings.ts";

const IDLE_MS = 30 * 60_000;

/** How long an unused index is kept. On stdio each client window has its own process, so memory matters more. */
export function idleTimeFor(settings: Pick<Settings, "http">): number | undefined {
  return settings.http ? undefined : IDLE_MS;
}

/** Holds a costly resource such as an index: opens it on first use, and closes it after an idle time. */
export class OnDemand<T extends { close(): void }> {
  readonly #open: () => Promise<T>;
  readonly #idleMs: number | undefined;
  #opened: Promise<T> | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(open: () => Promise<T>, idleMs: number | undefined) {
    this.#open = open;
    this.#idleMs = idleMs;
  }

  /** Opens the resource if needed, and restarts the idle timer. If opening fails, the next use tries again. */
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

  /** The resource if it is open. Does not restart the idle timer. */
  peek(): Promise<T> | undefined {
    return this.#opened;
  }

  /** Closes the resource. A later `use` opens a new one. */
  free(): void {
    clearTimeout(this.#timer);
    this.#opened?.then((value) => value.close(), () => {});
    this.#opened = undefined;
  }
}
