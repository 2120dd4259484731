import { ifFound } from "../../../lib/errors.ts";
import { idleTimeFor, OnDemand } from "../../../search/on_demand.ts";
import { isSystemId } from "../../api/ids.ts";
import type { Note } from "../../api/types.ts";
import type { Connection, Session } from "../../session.ts";
import type { Feed } from "./feed.ts";
import { readNoteText } from "./note_text.ts";

const feeds = new WeakMap<Connection, OnDemand<Feed>>();

/** The connection's index, made if need be. Nothing where the owner has switched it off. */
export function openFeed({ connection }: Session): Promise<Feed> | undefined {
  if (!connection.settings.searchIndex || isSystemId(connection.root)) return undefined;
  if (!feeds.has(connection)) {
    const open = async (): Promise<Feed> => await (await import("./feed.ts")).Feed.open(connection);
    const feed = new OnDemand(open, idleTimeFor(connection.settings));
    feeds.set(connection, feed);
    connection.onClose.add(() => feed.free());
  }
  return feeds.get(connection)!.use();
}

/** The index, if a search has already started one. */
export function existingFeed({ connection }: Session): Promise<Feed> | undefined {
  return feeds.get(connection)?.peek();
}

/** The words of a visible note's content: from the index if it has this version, and otherwise from Trilium. */
export async function textOf(session: Session, note: Note): Promise<string | undefined> {
  const kept = (await existingFeed(session))?.mirror.textOf(note);
  const read = kept ?? await ifFound(readNoteText(session.etapi, note));
  return typeof read === "object" ? read.text : undefined;
}
