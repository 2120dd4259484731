// The consent page. Its form posts back to its own address, so the client's request is validated again then.
import type { ConsentDescription } from "@cloudflare/workers-oauth-provider";
import { html } from "hono/html";
import { quote, UserError } from "../../lib/errors.ts";
import type { TitledNote } from "../../trilium/operations/subtrees.ts";
import { type Access, ACCESS_LEVELS, accessOf, type Consent, currentNotebookId, offerOf } from "../consent.ts";
import { BadAuthorization, type Provider } from "../oauth/provider.ts";
import { fieldOf, type WebContext } from "../session.ts";
import { csrfField, type Html, type Page, page, problem, problemPage } from "./layout.ts";
import { loginForm } from "./login.ts";
import type { Site } from "./site.ts";

export const ACCESS_WORDS: Record<Access, { name: string; meaning: string }> = {
  read: { name: "Read", meaning: "Search and read, but change nothing." },
  write: { name: "Read and write", meaning: "Also create, edit and move notes." },
  delete: { name: "Read, write and delete", meaning: "Also delete notes and attachments." },
};
const SETTING_FOR: Partial<Record<Access, string>> = { write: "UPDATING_DISABLED", delete: "DELETING_DISABLED" };

/** What the owner has filled in so far. */
interface Draft {
  access: Access;
  title: string;
  /** The notes that `title` could mean. */
  matches?: TitledNote[];
  error?: string;
}

export function consentPage(site: Site, provider: Provider): (c: WebContext) => Promise<Response> {
  return async (c) => {
    let asked, client;
    try {
      ({ asked, client } = await provider.readAuthorization(c.req.raw));
    } catch (error) {
      if (!(error instanceof BadAuthorization)) throw error;
      // Anyone can register an address, so a mere link to this page must not lead on to one, least of all the owner.
      const { redirectTo } = error;
      const back = redirectTo && c.var.csrf &&
        html`<p><a href="${redirectTo}">Tell the client at ${destinationOf(redirectTo)}</a></p>`;
      return await problemPage(c, 400, `${error.message} Start again from the client.`, back);
    }
    if (!c.var.csrf) return await loginForm(c);
    if (c.req.method !== "POST") return await render(c, site, client, { access: "read", title: "" });
    if (await fieldOf(c, "decision") !== "allow") return c.redirect(provider.deny(asked), 303);

    const wanted = await fieldOf(c, "access");
    // More than the server allows is not stored, or raising its settings later would widen this connection unasked.
    const access = ACCESS_LEVELS[Math.min(ACCESS_LEVELS.indexOf(wanted as Access), offeredLevels(site).length - 1)] ??
      "read";
    const title = (await fieldOf(c, "subtree")).trim();
    const { noteId, ...unclear } = await chooseSubtree(site, title, await fieldOf(c, "noteId"), access);
    if (unclear.error) return await render(c, site, client, { access, title, ...unclear });
    const { ownerGrant } = site.app;
    const notebookId = await currentNotebookId(site.app);
    if (ownerGrant.trilium && !notebookId) {
      const error = "Trilium does not answer, so nothing was allowed. Try again when it is back.";
      return await render(c, site, client, { access, title, error });
    }
    const consent: Consent = {
      id: crypto.randomUUID(),
      name: nameOf(client),
      verifiedBy: client.clientDomain,
      redirectHost: destinationOf(client.redirectUri),
      access,
      noteId,
      notebookId,
      offer: offerOf(ownerGrant, { hasFilesDir: site.settings.filesDir !== undefined }),
    };
    return c.redirect(await provider.allow(asked, consent), 303);
  };
}

function offeredLevels({ app }: Site): Access[] {
  return ACCESS_LEVELS.slice(0, ACCESS_LEVELS.indexOf(accessOf(app.ownerGrant)) + 1);
}

/** `picked` is the owner's choice among the matches shown before. With neither that nor a title, all notes are meant. */
async function chooseSubtree(
  { app }: Site,
  title: string,
  picked: string,
  access: Access,
): Promise<Pick<Draft, "matches" | "error"> & { noteId?: string }> {
  if (!title && !picked) return {};
  try {
    const trilium = await app.trilium();
    const matches = title ? await trilium?.notesTitled(title) ?? [] : [];
    const exact = matches.filter(({ isExact }) => isExact);
    const isPicked = !title || matches.some(({ noteId }) => noteId === picked);
    const noteId = isPicked ? picked : exact.length === 1 ? exact[0]!.noteId : undefined;
    const subtree = noteId ? await trilium?.subtreeAt(noteId) : undefined;
    if (!subtree && matches.length > 0) return { matches, error: "Choose the note that you mean." };
    if (!subtree) return { error: `No note that this server may show has ${quote(title)} in its title.` };
    if (access === "read" || subtree.writeRoot) return { noteId };
    return { error: `${quote(subtree.title)} lies outside the server's TRILIUM_WRITE_ROOT, so it can only be read.` };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { error: error.message };
  }
}

/** One short line, without the characters that hide text or reverse its direction. */
function nameOf({ clientName, clientId }: ConsentDescription): string {
  // The library gives the id for a client without a name.
  const given = clientName === clientId ? "" : clientName.toWellFormed();
  const name = given.replace(/[\p{Cf}\p{DI}]/gu, "").replace(/[\s\p{Cc}]+/gu, " ").trim();
  return [...name].slice(0, 60).join("") || "Unnamed client";
}

/** For an app's own scheme the host proves nothing, so the scheme is shown with it. */
function destinationOf(redirectUri: string): string {
  const { protocol, host } = new URL(redirectUri);
  return /^https?:$/.test(protocol) ? host : `${protocol}//${host}`;
}

function render(c: WebContext, site: Site, client: ConsentDescription, draft: Draft): Page {
  const isLocal = client.redirectIsLoopback || !/^https:/i.test(client.redirectUri);
  const offered = offeredLevels(site);
  const choices = ACCESS_LEVELS.map((level) => {
    const { name, meaning } = ACCESS_WORDS[level];
    const isOffered = offered.includes(level);
    const state = !isOffered ? "disabled" : level === draft.access ? "checked" : "";
    const hint = isOffered ? meaning : `Switched off on this server (${SETTING_FOR[level]}).`;
    return choice(html`<input type="radio" name="access" value="${level}" ${state}>`, name, hint);
  });
  const { pathname, search } = new URL(c.req.url);
  const content = html`
    <form class="card" method="post" action="${pathname + search}">
      <h1>Let <bdi>${nameOf(client)}</bdi> use your notes?</h1>
      <dl class="facts">
        <dt>Name</dt>
        <dd>${client.clientDomain
          ? html`Published by <strong>${client.clientDomain}</strong>`
          : "Given by the client, and not verified"}</dd>
        <dt>Access goes to</dt>
        <dd><strong>${destinationOf(client.redirectUri)}</strong></dd>
      </dl>
      <p class="notice">
        ${isLocal && "That is an app on this device, and any app there can claim this name. "}Allow it only if you have
        just started this connection yourself.
      </p>
      ${csrfField(c)}
      <fieldset><legend>What may it do?</legend>${choices}</fieldset>
      ${site.app.ownerGrant.trilium ? subtreeFields(site, draft) : problem(draft.error)}
      <div class="actions">
        <button class="primary" name="decision" value="allow">Allow</button>
        <button name="decision" value="deny">Deny</button>
      </div>
    </form>
  `;
  return page(c, { title: "Allow access", status: draft.error ? 422 : 200 }, content);
}

function subtreeFields({ settings }: Site, { title, matches, error }: Draft): Html {
  const withheld = [
    settings.silverbullet && "SilverBullet",
    settings.filesDir && "the files folder",
    settings.allowScripts && "scripts",
    settings.allowSharing && "sharing",
  ].filter((name) => typeof name === "string");
  const risks = [settings.allowScripts && "add scripts that Trilium runs", settings.allowSharing && "publish notes"]
    .filter((risk) => typeof risk === "string");
  const options = matches?.map(({ noteId, title, path }) =>
    choice(html`<input type="radio" name="noteId" value="${noteId}">`, title, path ? `In ${path}` : "At the top")
  );
  return html`
    <label for="subtree">Only within one note <span class="muted">(optional)</span></label>
    <input id="subtree" name="subtree" value="${title}" placeholder="A note's title" maxlength="300" autocomplete="off"
      aria-describedby="scope" ${error && "autofocus"}>
    <p id="scope" class="hint">
      It then sees that note and those below it, and nothing else${withheld.length > 0 &&
        `; nor does it get ${
          new Intl.ListFormat("en-GB", { type: "disjunction" }).format(withheld)
        }`}. Leave this empty for
      all notes${settings.silverbullet && " and SilverBullet"}.
      ${settings.filesDir && "The files folder comes only with writing to all notes."}
      ${risks.length > 0 && `With writing to all notes, it can also ${risks.join(" and ")}.`}
    </p>
    ${options ? html`<p class="notice" role="alert">${error}</p>` : problem(error)} ${options &&
      html`<fieldset aria-label="Matching notes">${options}</fieldset>`}
  `;
}

function choice(input: Html, name: string, hint: string): Html {
  return html`<label class="choice">${input}<span><bdi>${name}</bdi><small>${hint}</small></span></label>`;
}
