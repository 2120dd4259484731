// The launcher. Its workers start from files of their own, since Deno reads all that a thread's file could ever import.
import { launch } from "./launcher/launch.ts";

const main = new URL(import.meta.url);
const ending = main.pathname.endsWith(".js") ? "js" : "ts";

await launch({ main, server: new URL(`server_main.${ending}`, main), jobs: new URL(`job_main.${ending}`, main) });
