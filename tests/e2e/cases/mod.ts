import { fileCases } from "./files.ts";
import { httpCases } from "./http.ts";
import { journalCases } from "./journal.ts";
import { mainJobCases } from "./main_job.ts";
import { oauthCases } from "./oauth.ts";
import { startUpCases } from "./start_up.ts";
import { stdioCases } from "./stdio.ts";

/** Registers the cases that every form of the program must pass. */
export function testProgram(form, programOf, { ignore = false } = {}) {
  const test = (name, check, { signals } = {}) =>
    Deno.test(
      { name: `${form}: ${name}`, ignore: ignore || (signals && Deno.build.os === "windows") },
      async () => await check(await programOf()),
    );
  for (const cases of [mainJobCases, journalCases, fileCases, startUpCases, stdioCases, httpCases, oauthCases]) {
    cases(test);
  }
}
