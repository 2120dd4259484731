// A job is a function that runs in a worker with no token, no environment and no files, under a time limit.
// The server worker asks for it (client.ts), the launcher starts the worker (host.ts), and runner.ts calls the function.
// To add one, put it in a table such as clipper/jobs.ts, and pass that table to `runJobs` in job_main.ts.

/** What a job may connect to: nothing, CLIP_ALLOWED_HOSTS, that list without `public`, or `KNOWN_CLIENT_HOSTS`. */
export type Network = "none" | "allowed-hosts" | "named-hosts" | "known-clients";

export interface Job<Input, Output> {
  /** Unique among all jobs. */
  name: string;
  /** A job that parses untrusted bytes must have "none". */
  network: Network;
  /** How many of this job may run at once. The others wait. */
  concurrency: number;
  /** Imports the function. Only the job's worker calls this, so no other thread loads the job's libraries. */
  load(): Promise<(input: Input, context: JobContext) => Output | Promise<Output>>;
}

export interface JobContext {
  /** Aborts when the job is cancelled or its time is up. */
  signal: AbortSignal;
  allowedHosts: string[];
  /**
   * Runs synchronous code, and interrupts it when the time is up. An offline job runs like this up to its first
   * `await`. Long synchronous work after that must be wrapped, because stopping a worker does not end a running loop.
   */
  withTimeLimit<T>(work: () => T): T;
}

/** From the server worker to the launcher. */
export interface JobRequest {
  name: string;
  network: Network;
  input: unknown;
  timeoutMs: number;
  /** The addresses that the job starts from. */
  urls: string[];
}

/** From the launcher to the job's worker. The launcher adds the list, so the server worker cannot widen it. */
export interface JobAssignment extends JobRequest {
  allowedHosts: string[];
}

/** Like every error of a job, a clause that the caller puts into a sentence. */
export const TIMED_OUT = "it took longer than TIMEOUT_MS allows";

/** Infers a job's input and output types from its function. */
export function defineJob<Input, Output>(job: Job<Input, Output>): Job<Input, Output> {
  return job;
}
