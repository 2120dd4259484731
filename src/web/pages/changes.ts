import { Hono } from "hono";
import type { WebEnv } from "../session.ts";
import type { Site } from "./site.ts";

export function changesPages(_site: Site): Hono<WebEnv> {
  return new Hono<WebEnv>().get("/", (c) => c.redirect("/clients", 303));
}
