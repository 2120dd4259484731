import { bindCall, type Bound, type Call } from "../journal/call.ts";
import type { ChangeHandler } from "../journal/change.ts";
import type { Fetch } from "../lib/http.ts";
import type { Settings } from "../lib/settings.ts";
import { Folder } from "./access/folder.ts";
import { Files } from "./api/files.ts";
import { Transport } from "./api/transport.ts";
import type { SilverBulletBackend, SilverBulletCall } from "./backend.ts";
import { changeHandler } from "./changes.ts";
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

type Services = Pick<SilverBulletBackend, "state" | "journal"> & { fetch: Fetch };

/** Sends no request. */
export function openSilverBullet(settings: Settings, { fetch, state, journal }: Services): OpenSilverBullet {
  const transport = new Transport(settings.silverbullet!, fetch);
  let knownId: string | undefined;
  async function spaceId(): Promise<string> {
    if (knownId) return knownId;
    const { id, formerId } = await transport.spaceIds();
    (await journal()).renameNotebook(formerId, id);
    return knownId = id;
  }
  const backend: SilverBulletBackend = {
    transport,
    files: new Files(transport),
    state,
    journal,
    spaceId,
    index: new PageIndex(settings, state),
  };
  return {
    forCall(plain) {
      const grant = plain.grant as SilverBulletCall["grant"];
      const folder = new Folder(backend.files, grant.silverbullet.prefix);
      const call: SilverBulletCall = { ...plain, grant, backend, folder };
      return { operations: bindCall(call, OPERATIONS), changes: changeHandler(call) };
    },
    close: () => backend.index.close(),
  };
}
