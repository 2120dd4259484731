import { Buffer } from "node:buffer";
import { MB, REQUEST_BYTES } from "../../lib/limits.ts";
import { once } from "../../lib/once.ts";
import { NOT_JSON, tooLarge } from "../rpc.ts";
import { refusal } from "./guards.ts";

/** A body is read this far without waiting, so a client that only declares a large one holds nobody up. */
const FREE_BYTES = MB / 4;
/** The large bodies that are worked on at once. Parsed, decoded and sent on, each takes several times its size. */
const BUDGET_BYTES = REQUEST_BYTES;
const MAX_WAIT_MS = 45_000;
const MAX_WAITING = 100;

/** `release` is there for a large body. Call it when the request has been answered. */
export type Body = { json: unknown; release?(): void };

/** Reads JSON request bodies. Large ones take turns, which keeps the memory bounded however many arrive. */
export class BodyReader {
  #usedBytes = 0;
  readonly #waiting: { bytes: number; admit(): void }[] = [];

  /** Resolves to a `Response` where the request is refused. */
  async read(request: Request): Promise<Body | Response> {
    const declared = Number(request.headers.get("content-length") ?? REQUEST_BYTES);
    if (declared > REQUEST_BYTES) return Response.json(tooLarge(null), { status: 413 });
    const chunks: Uint8Array<ArrayBuffer>[] = [];
    let [received, isKept] = [0, false];
    let release: Body["release"];
    try {
      for await (const chunk of request.body ?? []) {
        received += chunk.length;
        if (received > REQUEST_BYTES) return Response.json(tooLarge(null), { status: 413 });
        chunks.push(chunk);
        if (received > FREE_BYTES && !(release ??= await this.#reserve(declared))) {
          const message = "The server is busy with other large requests, and nothing was changed. Try again shortly.";
          return refusal(503, message, { "retry-after": "10" });
        }
      }
      const json = JSON.parse(new TextDecoder().decode(Buffer.concat(chunks.splice(0))));
      isKept = true;
      return { json, release };
    } catch {
      return Response.json(NOT_JSON, { status: 400 });
    } finally {
      if (!isKept) release?.();
    }
  }

  /** First come, first served. Resolves to undefined if the wait is too long. */
  async #reserve(bytes: number): Promise<Body["release"]> {
    if (this.#waiting.length >= MAX_WAITING) return undefined;
    const { promise, resolve } = Promise.withResolvers<boolean>();
    const waiter = { bytes, admit: () => resolve(true) };
    const timer = setTimeout(() => {
      this.#waiting.splice(this.#waiting.indexOf(waiter), 1);
      resolve(false);
    }, MAX_WAIT_MS);
    this.#waiting.push(waiter);
    this.#admitWaiting();
    const isAdmitted = await promise;
    clearTimeout(timer);
    this.#admitWaiting();
    if (!isAdmitted) return undefined;
    return once(() => {
      this.#usedBytes -= bytes;
      this.#admitWaiting();
      return true;
    });
  }

  #admitWaiting(): void {
    while (this.#waiting[0] && this.#usedBytes + this.#waiting[0].bytes <= BUDGET_BYTES) {
      const { bytes, admit } = this.#waiting.shift()!;
      this.#usedBytes += bytes;
      admit();
    }
  }
}
