import { connectClipper } from "../clipper/client.ts";
import { newCall } from "../journal/call.ts";
import { Journal } from "../journal/journal.ts";
import { ifFound, UserError } from "../lib/errors.ts";
import { ownerGrant } from "../lib/grant.ts";
import { fetchTrusting } from "../lib/http.ts";
import type { Settings, SilverBulletSettings, TriliumSettings } from "../lib/settings.ts";
import { counted } from "../lib/text.ts";
import { connectSandbox } from "../sandbox/client.ts";
import { serveParent } from "../sandbox/worker.ts";
import { checkStatus } from "../silverbullet/api/server.ts";
import { Transport } from "../silverbullet/api/transport.ts";
import { openState } from "../state/mod.ts";
import { Registry } from "../tools/registry.ts";
import { EXCLUDE_LABEL } from "../trilium/access/exclusion.ts";
import { etapiReader, hasHistory } from "../trilium/api/etapi.ts";
import { endpointOf } from "../trilium/api/transport.ts";
import { openTrilium } from "../trilium/mod.ts";
import { explainCertificate } from "./certificate_advice.ts";
import { checkState } from "./state_check.ts";

export interface Finding {
  level: "ok" | "note" | "FAIL";
  text: string;
}

/** The doctor's checks that use a token. They run in a worker with the server worker's permissions, and only read. */
export function runProbe(): void {
  serveParent(async (settings: Settings) => {
    const { trilium, silverbullet, caCerts } = settings;
    const findings = await Promise.all([
      trilium ? collect(checkTrilium(trilium, settings), trilium.url) : [],
      silverbullet ? collect(checkSilverBullet(silverbullet, caCerts), silverbullet.url) : [],
      collect(checkTools(settings)),
      collect(checkState(settings.state)),
    ]);
    return findings.flat();
  });
}

async function collect(check: AsyncIterable<Finding> | Iterable<Finding>, url?: string): Promise<Finding[]> {
  const findings: Finding[] = [];
  try {
    for await (const finding of check) findings.push(finding);
  } catch (error) {
    const message = error instanceof UserError ? error.message : `A check failed unexpectedly: ${error}`;
    findings.push({ level: "FAIL", text: (url && explainCertificate(message, url)) || message });
  }
  return findings;
}

function* checkTools(settings: Settings): Generator<Finding> {
  const tools = new Registry(ownerGrant(settings), { hasFilesDir: settings.filesDir !== undefined }).list();
  const writers = tools.filter(({ annotations }) => !annotations.readOnlyHint).length;
  if (tools.length === 0) throw new UserError("No tool is offered. TOOLS names only tools that are switched off.");
  yield { level: "ok", text: `${counted(tools.length, "tool")} offered; ${writers || "none"} can change something.` };
}

function* checkTransport(name: string, url: string): Generator<Finding> {
  const { protocol, hostname } = new URL(url);
  if (protocol === "https:") yield { level: "ok", text: `${name}'s certificate is trusted and names ${hostname}.` };
  else if (!/^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname)) {
    yield { level: "note", text: `The token and your notes travel to ${hostname} unencrypted. Prefer https://.` };
  }
}

async function* checkTrilium(trilium: TriliumSettings, settings: Settings): AsyncGenerator<Finding> {
  const { url, root, writeRoot } = trilium;
  const fetch = fetchTrusting(settings.caCerts);
  const etapi = etapiReader(endpointOf(trilium, fetch));
  const info = await etapi.appInfo();
  yield { level: "ok", text: `Trilium ${info.appVersion} answers at ${url} and accepts the token.` };
  yield* checkTransport("Trilium", url);
  if (!hasHistory(info)) {
    yield { level: "note", text: "The tools for history, reading revisions and undeleting need Trilium 0.102." };
  }

  // Through the access rules, so that a root which it would hide is found out too. Reading needs no sandbox and no state.
  const sandbox = connectSandbox(new MessageChannel().port1);
  const state = await openState(undefined);
  const backend = openTrilium(settings, {
    fetch,
    sandbox,
    clipper: connectClipper(sandbox, []),
    state,
    journal: () => Journal.open(state, 1),
  });
  const confined = backend.forCall(newCall(ownerGrant(settings))).operations;
  for (const [noteId, setting] of new Map([[writeRoot, "TRILIUM_WRITE_ROOT"], [root, "TRILIUM_ROOT"]])) {
    if (noteId === "root") continue;
    const stored = await ifFound(etapi.note(noteId));
    if (!stored) {
      yield {
        level: "FAIL",
        text: `${setting} is ${noteId}, and no note has that id. Copy it from Trilium's Note Info.`,
      };
    } else if (stored.isProtected || !await ifFound(confined.getNote(noteId))) {
      const fix = `Choose a note under TRILIUM_ROOT that is neither protected nor labelled #${EXCLUDE_LABEL}.`;
      yield { level: "FAIL", text: `${setting} is ${noteId}, which the assistant cannot see. ${fix}` };
    } else yield { level: "ok", text: `${setting} is the note ${JSON.stringify(stored.title)}.` };
  }
}

async function* checkSilverBullet(settings: SilverBulletSettings, caCerts?: string): AsyncGenerator<Finding> {
  const { url, prefix, rights } = settings;
  const { version, open, readOnly, pages } = await checkStatus(
    new Transport(settings, fetchTrusting(caCerts)),
    prefix,
  );
  const access = open ? "needs no token" : "accepts the token";
  yield { level: "ok", text: `SilverBullet ${version ?? "(version unknown)"} answers at ${url} and ${access}.` };
  yield* checkTransport("SilverBullet", url);
  if (readOnly && rights.update) {
    yield { level: "note", text: "SilverBullet itself is read-only, so writes will fail. Set SB_READ_ONLY=1 here." };
  }
  if (prefix && pages === 0) {
    yield { level: "note", text: `No page is in the folder ${prefix}. Check SB_PREFIX; letter case counts.` };
  }
}
