// A launcher to run under a narrow --allow-net: clips each address among its arguments and prints what happened.
import { openClipper } from "./web_clipper.ts";

const [allowedHosts, ...urls] = Deno.args;
using clipper = openClipper(allowedHosts.split(","));
const outcomes = urls.map((url) => clipper.clip(url).then((clip) => clip.title, (error) => error.message));
await Deno.stdout.write(new TextEncoder().encode(JSON.stringify(await Promise.all(outcomes))));
