import assert from "node:assert/strict";
import { join } from "node:path";
import { VERSION } from "../../../src/lib/version.ts";
import { run, tempDir, triliumEnv } from "../../support/process.ts";
import { behindTls, certificate } from "../fixtures/certificates.ts";
import { connectStdio, standIn } from "./main_job.ts";

export function startUpCases(test) {
  test("prints its version and help without any setting", async (program) => {
    const version = await run(program, { args: ["--version"] });
    assert.deepEqual(version, { code: 0, stdout: `trilium-mcp ${VERSION}\n`, stderr: "" });
    assert.match((await run(program, { args: ["--help"] })).stdout, /TRILIUM_TOKEN +-t, --token/);
  });

  test("ends with one line that names a missing or wrong setting", async (program) => {
    const backend = { url: "http://127.0.0.1:1", token: "s3cret" };
    const wrong = { TRILIUM_URL: {}, TOOLS: triliumEnv(backend, { TOOLS: "get_note,get_nose" }) };
    for (const [name, env] of Object.entries(wrong)) {
      const { code, stdout, stderr } = await run(program, { env });
      assert.deepEqual({ code, stdout }, { code: 1, stdout: "" });
      assert.match(stderr, new RegExp(`^trilium-mcp: ${name} [^\n]*\n$`));
    }
  });

  test("trusts a private authority through CA_FILE, and not without", async (program) => {
    await using trilium = await standIn();
    const authority = certificate({ name: "Home", isAuthority: true });
    await using nas = behindTls(trilium, certificate({ issuer: authority }));
    using folder = tempDir();
    const CA_FILE = join(folder.path, "ca.pem");
    await Deno.writeTextFile(CA_FILE, authority.cert);

    await using wary = await connectStdio(program, triliumEnv(nas));
    await wary.fails("get_application_information", {}, /certificate.*CA_FILE/);
    assert.deepEqual(trilium.standIn.requests, []);
    await using trusting = await connectStdio(program, triliumEnv(nas, { CA_FILE }));
    assert.match((await trusting.ok("get_application_information")).text, new RegExp(trilium.version));
    const { code, stdout } = await run(program, { args: ["doctor"], env: triliumEnv(nas, { CA_FILE }) });
    assert.equal(code, 0, stdout);
    assert.match(stdout, /certificate is trusted/);
  });

  test("sends no token through a proxy that the environment names", async (program) => {
    await using trilium = await standIn();
    await using proxy = await standIn();
    const proxies = { HTTP_PROXY: proxy.url, http_proxy: proxy.url, ALL_PROXY: proxy.url, NO_PROXY: "", no_proxy: "" };
    await using mcp = await connectStdio(program, triliumEnv(trilium, proxies));
    await mcp.ok("get_note", { noteId: "root" });
    assert.deepEqual(proxy.standIn.requests, []);
  });
}
