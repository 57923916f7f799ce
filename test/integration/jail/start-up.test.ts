import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { checkout } from "../../../infra/git/checkout.ts";
import { mirrorOf } from "../../../infra/git/mirror.ts";
import { Remote } from "../../../infra/git/remote.ts";
import { jobFiles } from "../../../infra/jail/jail.ts";
import { BUILTIN_AGENT, MAP_COMMAND } from "../../../infra/jail/programs.ts";
import { packageRoot } from "../../../infra/system/files.ts";
import { repositories } from "../../support/repository.ts";

const repos = repositories();
afterAll(() => repos.remove());

const LAUNCHER = join(packageRoot, "scripts/jail-launcher.cjs");
const programOf = (hash: string, body: string) => `// ${hash}\n(async function () { ${body} })`;
const cacheOf = (input: string) => spawnSync(process.execPath, [LAUNCHER, "--make-code-cache"], { input }).stdout;

function launch(code: string, cache: Buffer, ...flags: string[]) {
  const program = join(repos.folder(), "program.cjs");
  writeFileSync(program, readFileSync(LAUNCHER));
  writeFileSync(`${program}.code`, code);
  writeFileSync(`${program}.cache`, cache);
  return spawnSync(process.execPath, [...flags, program]).status;
}

test("a program runs from its bytecode only if that was made for its code and this Node", () => {
  const cache = cacheOf(programOf("a", "process.exit(3)"));
  const ofOtherNode = Buffer.from(cache.toString("latin1").replace(process.version, "v1.0.0"), "latin1");
  // The code differs from the cached one, so the status tells which ran.
  const code = programOf("a", "process.exit(4)");
  expect(launch(code, cache)).toBe(3);
  expect(launch(programOf("b", "process.exit(4)"), cache)).toBe(4);
  expect(launch(code, ofOtherNode)).toBe(4);
  expect(launch(code, cache, "--no-opt")).toBe(4);
});

test("a program that throws, or waits for what cannot come, fails", () => {
  const bodies = ["", "throw new Error()", "await new Promise(() => {})"];
  expect(bodies.map((body) => launch(programOf("a", body), Buffer.alloc(0)))).toEqual([0, 1, 13]);
});

test.each([
  [{ command: MAP_COMMAND.command }, true],
  [{ command: `${BUILTIN_AGENT.command} --check-model` }, true],
  [{ command: BUILTIN_AGENT.toolServer }, false],
  [{ command: `${MAP_COMMAND.command}; ls` }, false],
  [{ command: MAP_COMMAND.command, patchAgainst: "HEAD" }, false],
])("%j shares the entry program's process: %s", (spec, expected) => {
  expect(JSON.parse(jobFiles(spec as never)["job.json"]).sharesProcess).toBe(expected);
});

test("a cancelled checkout ends with the signal's reason, and writes no file", async () => {
  const origin = repos.withChange({ a: "a\n" }, { a: "b\n" });
  const [mirror, folder, head] = [mirrorOf(repos.folder(), "shop"), repos.folder(), origin.git("rev-parse", "HEAD")];
  await mirror.ensureCommits([head], async () => new Remote(origin.folder));
  const cancelled = AbortSignal.abort(new Error("cancelled"));
  await expect(checkout(mirror, folder, head, {}, undefined, cancelled)).rejects.toThrow("cancelled");
  expect(existsSync(join(folder, "a"))).toBe(false);
});
