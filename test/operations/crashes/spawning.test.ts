import { execFileSync } from "node:child_process";
import { expect, test } from "@jest/globals";
import { build } from "esbuild";
import { packageRoot } from "../../../infra/system/files.ts";
import { runSystemCommand } from "../../../infra/system/processes.ts";

/** How a call fails in a process that has no file descriptor left. Throws if that process crashes. */
async function failureWithoutDescriptors(imports: string, call: string) {
  const contents = `
    import { openSync } from "node:fs";
    import { UserError } from "./domain/errors.ts";
    ${imports}
    const { stdout } = process;
    try {
      for (;;) openSync("/dev/null");
    } catch {}
    ${call}.catch((error) => stdout.write(JSON.stringify({ message: error.message, isFinal: error instanceof UserError })));
  `;
  const stdin = { contents, resolveDir: packageRoot };
  const define = { "import.meta.url": JSON.stringify(import.meta.url) };
  const { outputFiles } = await build({ stdin, define, bundle: true, platform: "node", write: false });
  const options = { input: outputFiles[0].text, env: { PATH: process.env.PATH }, stdio: "pipe" };
  return JSON.parse(execFileSync("/bin/sh", ["-c", 'ulimit -n 64; exec "$0"', process.execPath], options));
}

test.each([
  ["git", 'import { git } from "./infra/git/git.ts";', 'git(["version"])'],
  [
    "tar",
    'import { PassThrough } from "node:stream"; import { sendClone } from "./infra/jail/docker/send-clone.ts";',
    'sendClone(".", new PassThrough())',
  ],
])("with no file descriptor for %s, the step fails and may be tried again", async (program, imports, call) => {
  expect(await failureWithoutDescriptors(imports, call)).toEqual({
    message: expect.stringContaining(`spawn ${program} EMFILE`),
    isFinal: false,
  });
});

test("a system tool that the kernel will not start is a result, since a timer runs it", async () => {
  expect(await runSystemCommand("true", ["x".repeat(4_000_000)])).toEqual({
    ok: false,
    stdout: "",
    stderr: "spawn E2BIG",
  });
});
