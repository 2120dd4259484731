import { once } from "../lib/once.ts";

/** The one way to the converters and their parsers, which take a while to load and so wait for their first use. */
export const loadRichtext = once(() => import("./mod.ts"));
