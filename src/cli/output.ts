import { toBytes } from "../lib/text.ts";

/** Writes to stdout, which only commands may do: while serving, it carries the protocol. */
export function print(text: string): void {
  try {
    for (let bytes = toBytes(`${text}\n`); bytes.length > 0;) bytes = bytes.subarray(Deno.stdout.writeSync(bytes));
  } catch (error) {
    // A reader such as `head` may leave early.
    if (!(error instanceof Deno.errors.BrokenPipe)) throw error;
  }
}

/** Replaces what would steer a terminal or reorder a line, for text that comes from notes or clients. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");
}
