import { chmodSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { findExecutables } from "../../../infra/system/files.ts";
import { startWithStack, temporaryFolder, until } from "./support.ts";

/** A machine whose PATH holds only the given shell scripts, so that no test reaches a real registry. */
function machine(scripts: Record<string, string>) {
  const folder = temporaryFolder();
  chmodSync(folder, 0o755);
  const [bin, cache, log] = ["bin", "cache", "log"].map((name) => join(folder, name));
  mkdirSync(bin);
  for (const name of ["mkdir", "cp", "sleep"]) symlinkSync(findExecutables(name)[0], join(bin, name));
  for (const [name, script] of Object.entries(scripts)) {
    const text = `#!/bin/sh\necho "${name} $* $OPENAI_API_KEY" >> ${log}\n${script}\n`;
    writeFileSync(join(bin, name), text, { mode: 0o755 });
  }
  const ensure = () =>
    startWithStack(
      "console.log(await stack.ensureBubblewrap(console.error).catch(({ name, message }) => name + ': ' + message))",
      { PATH: bin, ASSAY_CACHE: cache, OPENAI_API_KEY: "secret", GATE: join(folder, "gate") },
    );
  const calls = () => (existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : []);
  return { bin, cache, ensure, calls, openGate: () => writeFileSync(join(folder, "gate"), "") };
}

const CREATE = 'mkdir -p "$5/bin" && cp "$0" "$5/bin/bwrap"';
const CREATE_SLOWLY = `${CREATE}; until [ -e "$GATE" ]; do sleep 0.05; done`;

test("a program on the machine is used as it is", async () => {
  const { bin, ensure, calls } = machine({ bwrap: "", micromamba: CREATE });
  expect(await ensure().done).toEqual({ status: 0, stdout: `${bin}/bwrap\n`, stderr: "" });
  expect(calls()).toEqual([]);
});

test("two commands at once install once, from conda-forge alone, and the installer sees no key", async () => {
  const { cache, ensure, calls, openGate } = machine({ micromamba: CREATE_SLOWLY });
  const commands = [ensure(), ensure()];
  await until(() => commands.some(({ output }) => output.stderr.includes("waiting for another install")));
  openGate();
  for (const { done } of commands) expect((await done).stdout).toBe(`${cache}/bubblewrap/env/bin/bwrap\n`);
  expect(calls()).toEqual([expect.stringMatching(/ -c conda-forge --override-channels bubblewrap$/)]);
});

test("an interrupted install is waited for, then done again", async () => {
  const { cache, ensure, calls, openGate } = machine({ micromamba: CREATE_SLOWLY });
  const killed = ensure();
  await until(() => existsSync(`${cache}/bubblewrap/env/bin/bwrap`));
  killed.child.kill("SIGKILL");
  const next = ensure();
  await until(() => next.output.stderr.includes("waiting for another install"));
  openGate();
  expect((await next.done).stdout).toBe(`${cache}/bubblewrap/env/bin/bwrap\n`);
  expect(calls()).toHaveLength(2);
});

test("a failing installer gives way to the next", async () => {
  const { cache, ensure } = machine({ micromamba: "echo offline >&2; exit 1", conda: CREATE });
  const { stdout, stderr } = await ensure().done;
  expect(stderr).toMatch(/with micromamba.*\nThat did not work: offline\n.*with conda/);
  expect(stdout).toBe(`${cache}/bubblewrap/env/bin/bwrap\n`);
});

test("without conda, the system's package manager installs, as root or through sudo", async () => {
  const { bin, ensure, calls } = machine({ sudo: 'shift; exec "$@"', pacman: 'cp "$0" "$PATH/bwrap"' });
  expect((await ensure().done).stdout).toBe(`${bin}/bwrap\n`);
  expect(calls().at(-1)).toBe("pacman -S --needed --noconfirm bubblewrap");
});

test.each([
  [{ dnf: "exit 1" }, /Run: (sudo )?dnf install -y bubblewrap\n$/],
  [{ "apt-get": "exit 1" }, /Run: (sudo )?apt-get install -y --no-install-recommends bubblewrap\n$/],
  [{}, /Install it, or micromamba, and put it on PATH\.\n$/],
])("with no way to install, one line gives the fix: %j", async (scripts, fix) => {
  const { stdout } = await machine(scripts).ensure().done;
  expect(stdout).toMatch(/^UserError: bubblewrap is missing and could not be installed\. [^\n]+\n$/);
  expect(stdout).toMatch(fix);
});
