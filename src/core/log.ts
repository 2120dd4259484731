const encoder = new TextEncoder();

/** Writes one line to stderr. Never pass it a token or the text of a note. */
export function log(message: string): void {
  Deno.stderr.writeSync(encoder.encode(`trilium-mcp: ${message}\n`));
}
