// Converting a large note takes seconds. Where other clients would have to wait that long, it runs in a worker.
import { AsyncLocalStorage } from "node:async_hooks";
import { UserError } from "../lib/errors.ts";
import type { Sandbox } from "../sandbox/client.ts";
import { CONVERSION_JOB, type Conversions, loadRichtext } from "./lazy.ts";
import { LimitError } from "./limits.ts";
import type { Source } from "./source.ts";

/** Characters in all the arguments. Below it, converting takes about as long as starting a worker. */
const LARGE = 300_000;
const TIMEOUT_MS = 180_000;

const sandboxes = new AsyncLocalStorage<Sandbox>();

/** Runs `work`, and whatever it starts, with large conversions sent to `sandbox`. */
export function offloadingTo<T>(sandbox: Sandbox, work: () => T): T {
  return sandboxes.run(sandbox, work);
}

/** Calls the function of mod.ts that has this name. */
export async function convert<Name extends keyof Conversions>(
  name: Name,
  ...args: Parameters<Conversions[Name]>
): Promise<ReturnType<Conversions[Name]>> {
  const sandbox = sandboxes.getStore();
  if (!sandbox || sizeOf(args) < LARGE) return Reflect.apply((await loadRichtext())[name], undefined, args);
  // Not cancellable: the diff of an edit is made after its write.
  const limits = { signal: new AbortController().signal, budget: { ms: TIMEOUT_MS } };
  const outcome = await sandbox.run(CONVERSION_JOB, { name, args }, limits).catch((error) => {
    throw new UserError(`The note could not be converted: ${error.message}.`);
  });
  if ("value" in outcome) return outcome.value as ReturnType<Conversions[Name]>;
  throw outcome.isLimit ? new LimitError(outcome.refusal) : new UserError(outcome.refusal);
}

function sizeOf(args: unknown[]): number {
  const textOf = (arg: unknown): string => typeof arg === "string" ? arg : (arg as Source | undefined)?.content ?? "";
  return args.reduce<number>((sum, arg) => sum + textOf(arg).length, 0);
}
