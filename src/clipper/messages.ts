/** What passes between the core, the launcher and the clip workers. Types only. */

/** `fetch` has the net permission of CLIP_ALLOWED_HOSTS, `named` that of its named hosts, and `extract` none. */
export type Role = "fetch" | "named" | "extract";

export interface FetchedImage {
  bytes: Uint8Array<ArrayBuffer>;
  mime: string;
  name: string;
}

export type FetchedPage =
  & { /** After redirects. */ url: string; mime: string; name: string }
  & ({ kind: "html" | "text"; text: string } | { kind: "image" | "file"; bytes: Uint8Array<ArrayBuffer> });

/** A place in an article whose markup depends on whether the image arrives. */
export interface ImageSlot {
  src: string;
  stored: string;
  missing: string;
}

export interface Article {
  title: string;
  siteName?: string;
  /** YYYY-MM-DD. */
  publishedDate?: string;
  /** Sanitised markup, in order. */
  parts: (string | ImageSlot)[];
  warnings: string[];
}

export interface FetchedImages {
  images: Map<string, FetchedImage>;
  /** Why each of the others is missing. */
  failures: Map<string, string>;
}

export interface Jobs {
  page: { input: { url: string }; output: FetchedPage };
  images: { input: { urls: string[]; referrer?: string }; output: FetchedImages };
  article: { input: { html: string; url: string }; output: Article };
}

export type Job = { [Name in keyof Jobs]: { name: Name; input: Jobs[Name]["input"]; timeoutMs: number } }[keyof Jobs];

/** `transfer` lists the buffers inside `output`, so that they move between threads without a copy. */
export type Outcome = { output: unknown; transfer: ArrayBuffer[] } | { error: string };

/** Core to launcher. A worker starts with its first job, and has one job at a time. */
export type Order = { worker: number; role: Role; job: Job } | { worker: number; stop: true };

/** Launcher to core. */
export interface Report {
  worker: number;
  outcome: Outcome;
}

/** Launcher to worker. The list comes from the launcher, so the core cannot widen it. */
export interface Assignment {
  job: Job;
  allowedHosts: string[];
}
