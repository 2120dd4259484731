// deno task pack: writes the npm tarball and the MCP registry's server.json into dist/. It publishes nothing.
import { join } from "node:path";
import { print } from "../src/cli/output.ts";
import { ROOT } from "./deno.ts";
import { pack } from "./npm/package.ts";

const dist = join(ROOT, "dist");
await Deno.mkdir(dist, { recursive: true });
// The release workflow knows the repository; a package for one's own use needs none.
const { tarball, serverJson } = await pack(dist, Deno.env.get("GITHUB_REPOSITORY") ?? "OWNER/trilium-mcp");
print(tarball);
print(serverJson);
