import { setTimeout as delay } from "node:timers/promises";
import { BackendError, UnconfirmedError } from "../../lib/errors.ts";

// A write is sent once. When its answer is lost, Trilium is looked at in place of sending it again.

/** A request that timed out may still be on its way, so one look is not enough. */
const LOOK_DELAYS_MS = [0, 200, 800];

/** Trilium runs a request in a transaction, so an error of its own, like a proxy's refusal, means that nothing changed. */
function isUnknownOutcome(error: unknown): error is BackendError {
  if (!(error instanceof BackendError) || !error.mayHaveArrived || error.code !== undefined) return false;
  return error.status === undefined || error.status < 300 || error.status >= 500;
}

/** Returns what the lost answer would have said if Trilium shows the change, null if it cannot tell, and else undefined or false. */
export type Look<T> = () => Promise<T | undefined | false | null>;

/** Settles as `request` does where its answer arrives. Otherwise `look` decides, or an `UnconfirmedError` is thrown. */
export async function confirmed<T>(request: Promise<T>, onFound: () => void, look?: Look<T | true>): Promise<T> {
  try {
    return await request;
  } catch (error) {
    if (!isUnknownOutcome(error)) throw error;
    let wasSeen = false;
    for (const pause of look ? LOOK_DELAYS_MS : []) {
      await delay(pause);
      const found = await look!().catch(() => null);
      wasSeen = found !== null;
      if (!found) continue;
      onFound();
      return found as T;
    }
    throw new UnconfirmedError(error, { lookedAbsent: wasSeen });
  }
}
