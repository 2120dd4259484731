import type { Call } from "../../core/call.ts";
import type { Fetch } from "../../core/http.ts";
import type { Settings, SilverBulletSettings } from "../../core/settings.ts";
import { Connection } from "../../silverbullet/connection.ts";
import { checkStatus, type Status } from "../../silverbullet/status.ts";

export interface Space {
  status(): Promise<Status>;
}

/** Sends no request. */
export function openSpace(
  own: SilverBulletSettings,
  _settings: Settings,
  { fetch }: { fetch: Fetch },
): { confine(call: Call): Space; close(): void } {
  const connection = new Connection(own, fetch);
  return { confine: (call) => ({ status: () => checkStatus(connection, own.prefix, call.signal) }), close() {} };
}
