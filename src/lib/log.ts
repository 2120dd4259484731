const encoder = new TextEncoder();

/** Writes one line to stderr. Never pass it a token or the text of a note. */
export function log(message: string): void {
  Deno.stderr.writeSync(encoder.encode(`trilium-mcp: ${message}\n`));
}

/** Where an error was thrown, innermost first. Its message is left out, since it could quote a note. */
export function framesOf({ message, stack = "" }: Error): string[] {
  return stack.slice(stack.indexOf(message) + message.length).trim().split(/\n\s*/);
}
