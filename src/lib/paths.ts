import { isAbsolute, relative, sep } from "node:path";

/** Whether the absolute `path` is `folder` or lies below it, as written. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}
