/** What the owner lets the assistant do in one back end. */
export interface Rights {
  update: boolean;
  delete: boolean;
}

export interface BackendSettings {
  /** Origin and proxy sub-path, without a trailing slash or `/etapi`. */
  url: string;
  token: string;
  /** Sent with every request, for an access proxy in front of the back end. Names are in lower case. */
  headers?: Record<string, string>;
  timeoutMs: number;
  rights: Rights;
}

export interface TriliumSettings extends BackendSettings {
  root: string;
  /** Equal to `root` unless set. */
  writeRoot: string;
  /** Tests that are not about the wait for a quiet note set this to 0. */
  quietMs?: number;
}

export interface SilverBulletSettings extends BackendSettings {
  /** Empty, or a folder with a trailing slash and no leading one. */
  prefix: string;
}

export interface HttpSettings {
  host: string;
  port: number;
  /** Absent with `--no-auth`, and optional with OAuth. */
  token?: string;
  /** Switches on the owner's pages. */
  ownerPassword?: string;
  /** The origin that clients use. With `ownerPassword`, it switches on OAuth. */
  publicUrl?: string;
  /** Deno lets the process reach the hosts of `KNOWN_CLIENT_IDS`. Otherwise those clients register like any other. */
  mayFetchClientDocuments?: boolean;
  clientId?: string;
  allowedHosts: string[];
  allowedOrigins: string[];
}

export function hasOAuth({ ownerPassword, publicUrl }: Partial<HttpSettings>): boolean {
  return ownerPassword !== undefined && publicUrl !== undefined;
}

export interface StateSettings {
  /** An existing folder, as an absolute path without symbolic links. Absent where the state is kept in memory. */
  dir?: string;
  inMemoryBecause?: string;
  /** The default folder, which other processes may be using even where this one is not. */
  usualDir?: string;
  journalDays: number;
}

/** The validated settings. Plain data, since they are posted to the server worker. */
export interface Settings {
  trilium?: TriliumSettings;
  silverbullet?: SilverBulletSettings;
  allowScripts: boolean;
  allowSharing: boolean;
  tools: "all" | "compact" | string[];
  /** An existing folder, as an absolute path without symbolic links. */
  filesDir?: string;
  /** Lower-case `host`, `host:port`, `*.domain` or `public`. */
  clipAllowedHosts: string[];
  searchIndex: boolean;
  state: StateSettings;
  /** The PEM text of CA_FILE. */
  caCerts?: string;
  /** An IANA name. */
  timeZone: string;
  /** Absent on stdio. */
  http?: HttpSettings;
}
