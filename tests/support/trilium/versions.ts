// The versions of Trilium that the stand-in can be. 0.101.1 and 0.103.0 are compared with running servers. What
// differs in later versions follows the source of 0.107, and is marked `since("0.107.0")`.

export const CURRENT_VERSION = "0.108.0";
export const MODELLED_VERSIONS = ["0.101.1", "0.103.0", CURRENT_VERSION];

/** What a stand-in is unless its test says otherwise. */
export const DEFAULT_VERSION = Deno.env.get("TRILIUM_TEST_VERSION") ?? CURRENT_VERSION;

export function isAtLeast(version: string, wanted: string): boolean {
  return version.localeCompare(wanted, "en", { numeric: true }) >= 0;
}
