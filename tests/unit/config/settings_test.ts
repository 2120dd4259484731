import assert from "node:assert/strict";
import { join } from "node:path";
import { tempDir } from "../../support/process.ts";
import { read, refused, SILVERBULLET, TOKEN, TRILIUM } from "./read.ts";

Deno.test("the defaults only read, on stdio", async () => {
  const rights = { update: false, delete: false };
  assert.deepEqual(await read({ ...TRILIUM, PORT: "not ours", TRILIUM_ROOT: "" }), {
    trilium: {
      headers: undefined,
      url: "http://nas:8080",
      token: TOKEN,
      timeoutMs: 30_000,
      rights,
      root: "root",
      writeRoot: "root",
    },
    silverbullet: undefined,
    allowScripts: false,
    allowSharing: false,
    tools: "all",
    filesDir: undefined,
    clipAllowedHosts: ["public"],
    searchIndex: true,
    state: {
      journalDays: 30,
      usualDir: undefined,
      inMemoryBecause: "there is no home folder, and MCP_STATE_DIR is not set",
    },
    caCerts: undefined,
    timeZone: Temporal.Now.timeZoneId(),
    http: undefined,
  });
});

Deno.test("values are taken as people write them", async () => {
  const cases = [
    ["TRILIUM_URL", (s) => s.trilium.url, "http://nas:8080", [
      "http://nas:8080/",
      " HTTP://NAS:8080/etapi/ ",
      '"http://nas:8080/etapi"',
      "http://nas:8080/?desktop#root/abcd",
    ]],
    ["TRILIUM_URL", (s) => s.trilium.url, "https://nas/notes", ["https://nas:443/notes/etapi", "https://nas/notes//"]],
    ["TRILIUM_TOKEN", (s) => s.trilium.token, TOKEN, [`${TOKEN}\r\n`, `Bearer ${TOKEN}`, `'${TOKEN}'`]],
    ["UPDATING_DISABLED", (s) => s.trilium.rights.update, true, ["false", "False", "0", "no", " OFF "]],
    ["UPDATING_DISABLED", (s) => s.trilium.rights.update, false, ["true", "1", ""]],
    ["TRILIUM_ROOT", (s) => s.trilium.writeRoot, "aB3dE6gH9jK2", [
      "aB3dE6gH9jK2",
      "#root/Xy12/aB3dE6gH9jK2",
      "http://nas:8080/#root/aB3dE6gH9jK2?ntxId=abc",
    ]],
    ["TOOLS", (s) => s.tools, "compact", ["Compact", "compact,"]],
    ["TOOLS", (s) => s.tools, ["get_note", "undo"], ["get_note, undo", "GET_NOTE undo"]],
    ["CLIP_ALLOWED_HOSTS", (s) => s.clipAllowedHosts, ["*.example.com", "public"], ["*.Example.com, Public"]],
    ["SEARCH_INDEX", (s) => s.searchIndex, false, ["off", "false"]],
    ["TZ", (s) => s.timeZone, "Europe/Berlin", [
      "europe/berlin",
      ":Europe/Berlin",
      "/usr/share/zoneinfo/Europe/Berlin",
    ]],
    ["SB_PREFIX", (s) => s.silverbullet.prefix, "Notes/work/", [
      "Notes/work",
      "/Notes/work/",
      "\u00a0/Notes/work\u00a0/",
      '" Notes/work\u00a0"',
    ]],
  ];
  for (const [name, pick, expected, spellings] of cases) {
    for (const text of spellings) {
      assert.deepEqual(pick(await read({ ...TRILIUM, ...SILVERBULLET, [name]: text })), expected, `${name}=${text}`);
    }
  }
});

Deno.test("a wrong value is refused by name", async () => {
  const base = { ...TRILIUM, ...SILVERBULLET, MCP_TRANSPORT: "http", MCP_AUTH_TOKEN: TOKEN };
  const cases = {
    TRILIUM_URL: ["", "nas:8080", "ftp://nas", "http://me:s3cret@nas", TOKEN, "${user_config.url}"],
    TRILIUM_TOKEN: ["", "“s3cret”", "s3cret\nmore"],
    SB_AUTH_TOKEN: [""],
    UPDATING_DISABLED: ["flase"],
    DELETING_DISABLED: ["false"],
    SB_READ_ONLY: ["y"],
    TRILIUM_ROOT: ["My notes", "../root", "http://nas:8080/"],
    SB_PREFIX: ["../up"],
    TOOLS: [","],
    FILES_DIR: ["/no/such/folder", import.meta.filename],
    CA_FILE: ["/no/such.pem", import.meta.filename],
    CLIP_ALLOWED_HOSTS: ["https://example.com/"],
    TZ: ["Mars/Olympus"],
    TIMEOUT_MS: ["0", "30s", "1e3", "99999999999"],
    MCP_TRANSPORT: ["sse"],
    MCP_AUTH_TOKEN: [""],
    MCP_HTTP_TOKEN: ["another-s3cret"],
    HOST: ["nas:6969", "http://nas"],
    PORT: ["65536", "http"],
    MCP_ALLOWED_HOSTS: ["*"],
    MCP_ALLOWED_ORIGINS: ["*", "example.com"],
  };
  for (const [name, texts] of Object.entries(cases)) {
    for (const text of texts) await refused(read({ ...base, [name]: text }), new RegExp(name));
  }
});

Deno.test("flags win over the environment", async () => {
  const env = { ...TRILIUM, ...SILVERBULLET, UPDATING_DISABLED: "true", SB_TIMEOUT_MS: "5", TIMEOUT_MS: "6" };
  assert.equal((await read(env)).silverbullet.timeoutMs, 5);
  const { trilium, silverbullet } = await read(
    env,
    "--url=http://a/b=c",
    "-t",
    "-x=",
    "--enable-updates",
    "--timeout",
    "7",
  );
  assert.deepEqual([trilium.url, trilium.token, trilium.rights.update], ["http://a/b=c", "-x=", true]);
  assert.deepEqual([silverbullet.url, silverbullet.timeoutMs], ["http://nas:3000", 7]);
});

Deno.test("--backend silverbullet gives --url and --token to SilverBullet, wherever it stands", async () => {
  const settings = await read({}, "-u", "http://sb", "--backend", "SilverBullet", "-t", TOKEN, "-p", "notes");
  assert.equal(settings.trilium, undefined);
  assert.deepEqual([settings.silverbullet.url, settings.silverbullet.prefix], ["http://sb", "notes/"]);
  await refused(read({}, "-u", "http://sb", "-t", TOKEN, "-p", "notes"), /--backend silverbullet/);
});

Deno.test("--url or --token completes SilverBullet's settings where it can mean nothing else", async () => {
  const { SB_URL, SB_AUTH_TOKEN } = SILVERBULLET;
  const expected = await read(SILVERBULLET);
  assert.deepEqual(await read({ SB_URL }, "-t", SB_AUTH_TOKEN), expected);
  assert.deepEqual(await read({ SB_AUTH_TOKEN }, "--url", SB_URL), expected);

  // A token must not go to an address that it may not be for.
  await refused(read(SILVERBULLET, "--url", "http://other"), /TRILIUM_TOKEN is not set.*--backend silverbullet/);
  await refused(read(SILVERBULLET, "-t", TOKEN), /TRILIUM_URL is not set.*--backend silverbullet/);
  await refused(read({ SB_URL }, "--trilium-token", TOKEN), /TRILIUM_URL is not set/);
  await refused(read({ SB_URL }, "--backend", "trilium", "-t", TOKEN), /TRILIUM_URL is not set/);
  await refused(read(SILVERBULLET, "-u", SB_URL, "-t", TOKEN), /same address.*--backend silverbullet/);
  await refused(read(TRILIUM, "--backend", "SilverBullet"), /needs SB_URL/);
});

Deno.test("flags may follow the -- that npm's users type", async () => {
  assert.equal((await read(TRILIUM, "--", "--enable-updates")).trilium.rights.update, true);
});

Deno.test("a wrong command line is refused without showing a value", async () => {
  const cases = [
    [[`--tokn=${TOKEN}`], /no flag --tokn\./],
    [["--token"], /--token needs a value/],
    [["--root", ""], /--root needs a value/],
    [["--client-id", "--read-only"], /--client-id needs a value/],
    [["--enable-updates=false"], /takes no value/],
    [["--token", TOKEN, "--token", "other"], /twice/],
    [["--token", TOKEN, "--trilium-token", "other"], /same thing/],
    [["--token-file", TOKEN], /--token-file.*does not exist/],
    [["--backend", "joplin"], /--backend/],
    [["--http", "--no-auth", "--http-token", TOKEN], /--no-auth.*--http-token/],
  ];
  for (const [args, pattern] of cases) await refused(read(TRILIUM, ...args), pattern);
});

Deno.test("--read-only switches writing off in both back ends, SB_READ_ONLY in one", async () => {
  const env = { ...TRILIUM, ...SILVERBULLET, UPDATING_DISABLED: "false", DELETING_DISABLED: "false" };
  const rightsOf = ({ trilium, silverbullet }) =>
    [trilium, silverbullet].flatMap(({ rights }) => Object.values(rights));
  assert.deepEqual(rightsOf(await read(env)), [true, true, true, true]);
  assert.deepEqual(rightsOf(await read({ ...env, SB_READ_ONLY: "1" })), [true, true, false, false]);
  assert.deepEqual(rightsOf(await read(env, "--enable-updates", "--read-only")), [false, false, false, false]);
});

Deno.test("HTTP takes the names of both older servers", async () => {
  const { http } = await read({ ...TRILIUM, HOST: "0.0.0.0", PORT: "1", MCP_AUTH_TOKEN: "a" }, "--http");
  assert.deepEqual([http.host, http.port, http.token], ["0.0.0.0", 1, "a"]);
  const env = { MCP_TRANSPORT: "http", MCP_HOST: "[::1]", HOST: "shell", MCP_PORT: "3001", MCP_HTTP_TOKEN: "b" };
  const lists = { MCP_ALLOWED_HOSTS: "NAS.local:6969", MCP_ALLOWED_ORIGINS: "https://Chat.example.com/" };
  assert.deepEqual((await read({ ...SILVERBULLET, ...env, ...lists })).http, {
    ownerPassword: undefined,
    publicUrl: undefined,
    mayFetchClientDocuments: false,
    host: "::1",
    port: 3001,
    token: "b",
    clientId: undefined,
    allowedHosts: ["nas.local"],
    allowedOrigins: ["https://chat.example.com"],
  });
});

Deno.test("tokens come from files, and ~ is the home folder", async () => {
  using home = tempDir();
  await Deno.writeTextFile(join(home.path, "token"), `\ufeff${TOKEN}\r\n`);
  await Deno.writeTextFile(join(home.path, "empty"), "\n");
  const env = { HOME: home.path, TRILIUM_URL: "http://nas", TRILIUM_TOKEN_FILE: "~/token", FILES_DIR: "~" };
  const { trilium, http, filesDir } = await read({ ...env, MCP_HTTP_TOKEN_FILE: join(home.path, "token") }, "--http");
  assert.deepEqual([trilium.token, http.token, filesDir], [TOKEN, TOKEN, home.path]);
  await refused(read({ ...env, TRILIUM_TOKEN: TOKEN }), /Both TRILIUM_TOKEN and TRILIUM_TOKEN_FILE/);
  await refused(read({ ...env, TRILIUM_TOKEN_FILE: "~/empty" }), /TRILIUM_TOKEN_FILE is empty/);
});

Deno.test("a damaged certificate is refused by name", async () => {
  using folder = tempDir();
  const CA_FILE = join(folder.path, "ca.pem");
  await Deno.writeTextFile(CA_FILE, "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n");
  await refused(read({ ...TRILIUM, CA_FILE }), /CA_FILE holds a damaged certificate/);
});
