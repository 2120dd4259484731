// The release workflow names each binary in TEST_BINARY, on its own system.
import { resolve } from "node:path";
import { testProgram } from "./cases/mod.ts";

const binary = Deno.env.get("TEST_BINARY");
testProgram("binary", () => ({ command: [resolve(binary)] }), { ignore: !binary });
