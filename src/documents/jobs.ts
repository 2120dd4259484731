import { defineJob } from "../sandbox/job.ts";

/** Two at once, so that a read does not wait for the file that is being indexed. */
const READING = { network: "none", concurrency: 2 } as const;
/** A large picture takes hundreds of megabytes. */
const DRAWING = { network: "none", concurrency: 1 } as const;

/** One job for each family of files, so that a worker loads only the library that it needs. */
export const DOCUMENT_JOBS = {
  readPdf: defineJob({ name: "read-pdf", ...READING, load: async () => (await import("./pdf.ts")).readPdf }),
  readZipped: defineJob({
    name: "read-zipped",
    ...READING,
    load: async () => (await import("./zipped/mod.ts")).readZipped,
  }),
  readText: defineJob({
    name: "read-text",
    ...READING,
    load: async () => (await import("./text.ts")).readText,
  }),
  drawPage: defineJob({
    name: "draw-page",
    ...DRAWING,
    load: async () => (await import("./pictures/pdf_page.ts")).drawPage,
  }),
  fitPicture: defineJob({
    name: "fit-picture",
    ...DRAWING,
    load: async () => (await import("./pictures/picture.ts")).fitPicture,
  }),
};
