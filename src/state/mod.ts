import { log } from "../lib/log.ts";
import { StateFolder } from "./folder.ts";
import { Locks } from "./locks.ts";
import { Marks } from "./marks.ts";
import { Presence } from "./presence.ts";

/** What one process has of the state folder. The journal, the index and the logins open their own files in `folder`. */
export interface State {
  folder: StateFolder;
  presence: Presence;
  locks: Locks;
  marks: Marks;
  /** Why the folder could not be opened. The state is then in memory, which is enough for reading. */
  failure?: string;
  close(): void;
}

export async function openState(path: string | undefined): Promise<State> {
  try {
    return await openIn(new StateFolder(path));
  } catch (error) {
    const failure = `The state folder ${path} cannot be used (${(error as Error).message}).`;
    log(failure);
    return { ...await openIn(new StateFolder(undefined)), failure };
  }
}

async function openIn(folder: StateFolder): Promise<State> {
  const presence = new Presence(folder);
  const database = await folder.openDatabase("locks.db");
  return {
    folder,
    presence,
    locks: new Locks(database, presence),
    marks: new Marks(database),
    close(): void {
      database.close();
      presence.close();
    },
  };
}
