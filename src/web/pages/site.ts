import type { Settings } from "../../lib/settings.ts";
import type { App } from "../../tools/app.ts";
import type { Grants } from "../consent.ts";
import type { Provider } from "../oauth/provider.ts";
import type { Sessions } from "../session.ts";

/** All that the owner's pages work with. */
export interface Site {
  app: App;
  settings: Settings;
  sessions: Sessions;
  /** Absent where OAuth is off. */
  provider?: Provider;
  grants: Grants;
  onRevoke(grantId: string): void;
}
