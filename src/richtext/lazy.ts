import { UserError } from "../lib/errors.ts";
import { once } from "../lib/once.ts";
import { defineJob } from "../sandbox/job.ts";

/** The one way to the converters and their parsers, which take a while to load and so wait for their first use. */
export const loadRichtext = once(() => import("./mod.ts"));

/** The functions that can run in a worker, since they take and return plain data. */
export type Conversions = Pick<
  typeof import("./mod.ts"),
  "viewOf" | "applyEdits" | "append" | "rewrite" | "findText" | "replaceText" | "shortDiff" | "markdownToHtml"
>;

type Outcome = { value: unknown } | { refusal: string; isLimit: boolean };

/** The worker's side of `convert` in offload.ts. */
export const CONVERSION_JOB = defineJob({
  name: "convert-note",
  network: "none",
  // One large note takes hundreds of megabytes.
  concurrency: 1,
  async load() {
    const richtext = await loadRichtext();
    return ({ name, args }: { name: keyof Conversions; args: unknown[] }): Outcome => {
      try {
        return { value: Reflect.apply(richtext[name], undefined, args) };
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        return { refusal: error.message, isLimit: error instanceof richtext.LimitError };
      }
    };
  },
});
