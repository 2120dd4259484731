/** Calls `make` on first use and keeps its result. Even a repeated `import()` costs more than reading a small note. */
export function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => made ??= make();
}
