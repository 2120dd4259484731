import { bindCall, type Bound, type Call } from "../journal/call.ts";
import { type ChangeHandler, handlerFor } from "../journal/change.ts";
import type { Fetch } from "../lib/http.ts";
import type { Settings } from "../lib/settings.ts";
import type { State } from "../state/mod.ts";
import { Folder } from "./access/folder.ts";
import { Files } from "./api/files.ts";
import { Transport } from "./api/transport.ts";
import type { SilverBulletBackend, SilverBulletCall } from "./backend.ts";
import { KINDS } from "./changes.ts";
import { movePage } from "./operations/move.ts";
import { PageIndex } from "./operations/page_index.ts";
import { listPages, readPage, status } from "./operations/read.ts";
import { search } from "./operations/search.ts";
import { appendToPage, deletePage, replaceInPage, replacePage } from "./operations/write.ts";

/** All that a tool can do in SilverBullet. Each of these applies the access rules itself. */
const OPERATIONS = {
  status,
  listPages,
  readPage,
  search,
  replacePage,
  appendToPage,
  replaceInPage,
  movePage,
  deletePage,
};

/** What a tool receives: the operations, bound to its call. */
export type Space = Bound<typeof OPERATIONS>;

export interface OpenSilverBullet {
  forCall(call: Call): { operations: Space; changes: ChangeHandler };
  close(): void;
}

type Services = { fetch: Fetch; state: State };

/** Sends no request. */
export function openSilverBullet(settings: Settings, { fetch, state }: Services): OpenSilverBullet {
  const transport = new Transport(settings.silverbullet!, fetch);
  const backend: SilverBulletBackend = {
    transport,
    files: new Files(transport),
    state,
    index: new PageIndex(settings, state),
  };
  return {
    forCall(plain) {
      const grant = plain.grant as SilverBulletCall["grant"];
      const folder = new Folder(backend.files, grant.silverbullet.prefix);
      const call: SilverBulletCall = { ...plain, grant, backend, folder };
      return { operations: bindCall(call, OPERATIONS), changes: handlerFor(call, KINDS) };
    },
    close: () => backend.index.close(),
  };
}
