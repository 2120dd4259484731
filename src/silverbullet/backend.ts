import type { Call } from "../journal/call.ts";
import type { Journal } from "../journal/journal.ts";
import type { Grant, SilverBulletGrant } from "../lib/grant.ts";
import type { State } from "../state/mod.ts";
import type { Folder } from "./access/folder.ts";
import type { Files } from "./api/files.ts";
import type { Transport } from "./api/transport.ts";
import type { PageIndex } from "./operations/page_index.ts";
import { foldName } from "./syntax/page_name.ts";

/** One SilverBullet space, shared by all callers. It holds no rights: those are in each call's grant. */
export interface SilverBulletBackend {
  transport: Transport;
  files: Files;
  state: State;
  /** Opens the journal on first use. */
  journal(): Promise<Journal>;
  spaceId(): Promise<string>;
  index: PageIndex;
}

/** A call with what it needs to reach the space. Tools never see one, since `backend` applies no access rule. */
export interface SilverBulletCall extends Call {
  grant: Grant & { silverbullet: SilverBulletGrant };
  backend: SilverBulletBackend;
  /** The part of the space that the grant covers. */
  folder: Folder;
}

/** Runs `task` while no other call holds these pages. The server's disk may ignore case, so the locks do. */
export function withPages<T>(call: SilverBulletCall, names: string[], task: () => Promise<T>): Promise<T> {
  const keys = names.map((name) => `silverbullet ${foldName(call.folder.prefix + name)}`).sort();
  return keys.reduce((inner, key) => () => call.backend.state.locks.hold(call, key, inner), task)();
}
