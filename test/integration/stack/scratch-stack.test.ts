import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { startScratchStack } from "../../../infra/stack/scratch-stack.ts";
import { findRecordedProcess, identify, isAlive, signalGroup } from "../../../infra/system/processes.ts";
import { queryOnce } from "../../support/database.ts";
import { descendantsOf, pidIn, quiet, startWithStack, temporaryFolder, until } from "./support.ts";

const outer = temporaryFolder();
const home = join(outer, `it's a "home" $HOME`, ...Array(6).fill("long".repeat(50)));
const slot = join(home, "slots/1");

async function startCommand(env = {}) {
  const command = startWithStack(
    `const started = await stack.startScratchStack(process.env.ASSAY_HOME, () => {});
     console.log(JSON.stringify(started));
     process.stdin.resume().on("end", started.stop);`,
    { ...process.env, ...env, ASSAY_HOME: home },
  );
  await until(() => command.output.stdout || command.output.stderr);
  expect(command.output.stderr).toBe("");
  return { ...command, ...JSON.parse(command.output.stdout), processes: descendantsOf(command.child.pid) };
}

async function withStack(use) {
  const lines: string[] = [];
  const stack = await startScratchStack(home, (line) => lines.push(line));
  try {
    await use(stack, lines);
  } finally {
    await stack.stop();
  }
}

test("two commands share a home with an awkward path inside a private folder, and leave no process", async () => {
  const commands = await Promise.all([startCommand(), startCommand()]);
  const ports = await Promise.all(commands.map(({ databaseUrl }) => queryOnce(databaseUrl, "show port")));
  for (const { child } of commands) child.stdin.end();
  for (const { done, processes, scratchFolder } of commands) {
    expect((await done).status).toBe(0);
    expect(processes.length).toBeGreaterThan(4);
    expect(processes.filter(isAlive)).toEqual([]);
    expect(existsSync(scratchFolder)).toBe(false);
  }
  expect(ports[0]).not.toEqual(ports[1]);
  expect(statSync(outer).mode & 0o777).toBe(0o700);
});

test("the database is not open to other local users", () =>
  withStack(async ({ databaseUrl }) => {
    const guess = new URL(databaseUrl);
    guess.password = "guess";
    await expect(queryOnce(guess.href, "select 1")).rejects.toThrow("password authentication failed");
    expect(await queryOnce(databaseUrl, "select distinct auth_method from pg_hba_file_rules")).toEqual([
      { auth_method: "scram-sha-256" },
    ]);
    for (const path of ["", "postgres/data", "postgres/password", "scratch"]) {
      expect(statSync(join(slot, path)).mode & 0o077).toBe(0);
    }
    expect([0, 65534]).not.toContain(statSync(join(slot, "postgres/data")).uid);
  }));

test("the user's keys and service settings do not reach the services, which die with a killed command", async () => {
  const env = { ANTHROPIC_API_KEY: "users-own", PGDATA: "/users-own", TEMPORAL_ADDRESS: "users-own" };
  const { child, processes, scratchFolder } = await startCommand(env);
  const environment = readFileSync(`/proc/${pidIn(join(slot, "temporal/pid"))}/environ`, "utf8");
  writeFileSync(join(scratchFolder, "left"), "");
  child.kill("SIGKILL");
  expect(environment).not.toContain("users-own");
  await until(() => !processes.some(isAlive));
  await withStack(async (stack) => {
    expect(stack.scratchFolder).toBe(scratchFolder);
    expect(readdirSync(scratchFolder)).toEqual([]);
    expect(await queryOnce(stack.databaseUrl, "select 1 as one")).toEqual([{ one: 1 }]);
  });
});

test("the next start ends services that outlived their watchdogs", async () => {
  const { child, done, processes } = await startCommand();
  const services = ["postgres", "temporal"].map((name) => findRecordedProcess(join(slot, name, "pid")));
  // Otherwise Temporal notices by itself that its bridge has lost us.
  signalGroup(Number.parseInt(services[1], 10), "SIGSTOP");
  const pids = processes.map((identity) => Number.parseInt(identity, 10));
  const watchdogs = pids.filter((pid) => readFileSync(`/proc/${pid}/cmdline`, "utf8").includes("read _"));
  for (const pid of [...watchdogs, child.pid]) process.kill(pid, "SIGKILL");
  await done;
  expect(services.map(isAlive)).toEqual([true, true]);
  await withStack(() => expect(processes.filter(isAlive)).toEqual([]));
});

test("a process that merely has a recorded pid is left alone", async () => {
  const bystander = spawn("sleep", ["600"], { detached: true });
  const identity = identify(bystander.pid);
  writeFileSync(join(slot, "temporal/pid"), identity.replace(/ \d+ /, " 1 "));
  writeFileSync(join(slot, "postgres/data/postmaster.pid"), `${bystander.pid}\n`);
  try {
    await withStack((_, lines) => expect(lines).toEqual([]));
    expect(isAlive(identity)).toBe(true);
  } finally {
    bystander.kill();
    await once(bystander, "exit");
  }
});

test("data of another major version is made again, past an interrupted initdb", async () => {
  writeFileSync(join(slot, "postgres/data/PG_VERSION"), "11\n");
  mkdirSync(join(slot, "postgres/unfinished/base"), { recursive: true });
  await withStack(async ({ databaseUrl }, lines) => {
    expect(lines).toEqual(["Creating the database…"]);
    expect(await queryOnce(databaseUrl, "select 1 as one")).toEqual([{ one: 1 }]);
  });
});

test("a cancelled start leaves no process", async () => {
  const { done } = startWithStack(
    `const cancel = new AbortController();
     await stack.startScratchStack(process.env.ASSAY_HOME, () => cancel.abort(), cancel.signal)
       .catch((error) => console.log(error.name));`,
    { ...process.env, ASSAY_HOME: temporaryFolder() },
  );
  // Node exits by itself only once all of its children have.
  expect(await done).toEqual({ status: 0, stdout: "AbortError\n", stderr: "" });
});

test("a home that cannot be made names the setting", async () => {
  writeFileSync(join(outer, "file"), "");
  await expect(startScratchStack(join(outer, "file"), quiet)).rejects.toThrow(/Cannot keep data in .* Set ASSAY_HOME/);
});
