import { defineJob } from "../sandbox/job.ts";
import { CLIPS_AT_ONCE } from "./limits.ts";

const ONLINE = { network: "allowed-hosts", concurrency: CLIPS_AT_ONCE } as const;
const fetching = () => import("./fetch/mod.ts");

/** Jobs with network access only download. What they bring is parsed by jobs that have no permission at all. */
export const CLIPPER_JOBS = {
  fetchPage: defineJob({ name: "fetch-page", ...ONLINE, load: async () => (await fetching()).fetchPage }),
  fetchImages: defineJob({ name: "fetch-images", ...ONLINE, load: async () => (await fetching()).fetchImages }),
  fetchNamedImages: defineJob({
    name: "fetch-named-images",
    network: "named-hosts",
    concurrency: CLIPS_AT_ONCE,
    load: async () => (await fetching()).fetchImages,
  }),
  readPage: defineJob({
    name: "read-page",
    network: "none",
    // One page can take most of the heap.
    concurrency: 1,
    load: async () => (await import("./extract/page.ts")).readPage,
  }),
  checkImages: defineJob({
    name: "check-images",
    network: "none",
    concurrency: 2,
    load: async () => (await import("./extract/files.ts")).checkImages,
  }),
};
