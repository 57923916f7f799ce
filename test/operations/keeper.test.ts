import { execFile, spawnSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync, readlinkSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { afterAll, expect, test } from "@jest/globals";
import { packageRoot } from "../../infra/system/files.ts";
import { isAlive } from "../../infra/system/processes.ts";
import { answering, anthropic, BUG, complaints, KEY, repos, review, sample, start } from "../e2e/review-support.ts";
import { plainEnvironment, procFile } from "../support/command.ts";
import { queryOnce } from "../support/database.ts";
import { findKeeper, KEEP_WARM, keeperProcesses, stopKeeper, waitForExit } from "../support/keeper.ts";
import { answer } from "../support/provider.ts";
import { OTHER_USER, testAsRoot } from "./other-user.ts";

// Each test takes over the keeper that the one before it left, which saves a start.
const home = repos.folder();
const warm = { ...KEEP_WARM, ASSAY_HOME: home };
const QUICK = ["--no-analyzers", "--no-verify"];
const STARTING = "Starting PostgreSQL and Temporal";
afterAll(() => stopKeeper(home));

const passes = (env = {}) => review([...QUICK, "--command", answering()], { ...warm, ...env });

/** Starts a review whose agent never ends, and notes what serves it. */
async function startEndless() {
  const command = start([...QUICK, "--command", "echo waiting >&2; sleep 600", "--format", "json"], warm);
  await command.said("waiting");
  const [keeper, processes] = [findKeeper(home), keeperProcesses(home)];
  const jails = () => readdirSync(tmpdir()).filter((name) => new RegExp(`^assay-jail-\\d+-${keeper}-`).test(name));
  expect(processes.length).toBeGreaterThan(6);
  expect(jails()).not.toEqual([]);
  return { ...command, keeper, processes, jails };
}

test("a keeper holds none of its command's pipes, folder or keys, and the next review starts no server", async () => {
  const model = await anthropic(() => ({ text: answer({ findings: [BUG] }) }));
  // The pipeline ends only once every holder of the pipe has let go, on descriptor 40 too.
  const args = ["-c", '"$@" 40>&1 2>&1 | cat', "bash", process.execPath, join(packageRoot, "dist/cli.js"), "review"];
  const env = { ...plainEnvironment(), ...warm, ...model.env };
  const { stdout } = await promisify(execFile)("bash", [...args, ...QUICK], { cwd: sample.folder, env });
  expect(stdout).toContain(STARTING);
  expect(stdout).toContain(BUG.title);

  const keeper = findKeeper(home);
  expect(readlinkSync(`/proc/${keeper}/cwd`)).toBe("/");
  const pids = keeperProcesses(home).map((identity) => Number.parseInt(identity, 10));
  expect(pids.flatMap((pid) => [procFile(pid, "cmdline"), procFile(pid, "environ")]).join()).not.toContain(KEY);
  expect(await tablesWithRows()).toEqual([]);

  const second = await passes();
  expect([second.code, findKeeper(home)]).toEqual([0, keeper]);
  expect(second.stderr).not.toContain(STARTING);
  expect(second.stdout).not.toContain(BUG.title);
});

async function tablesWithRows(): Promise<string[]> {
  const folder = join(home, "slots/1/postgres");
  const port = readFileSync(join(folder, "data/postmaster.pid"), "utf8").split("\n")[3];
  const url = `postgres://assay:${readFileSync(join(folder, "password"), "utf8")}@127.0.0.1:${port}/postgres`;
  const rows = await queryOnce(
    url,
    `select tablename, query_to_xml(format('table %I', tablename), false, true, '')::text as content
     from pg_tables where schemaname = 'public'`,
  );
  expect(rows.length).toBeGreaterThan(10);
  return rows.filter(({ content }) => content !== "").map(({ tablename }) => tablename);
}

testAsRoot("another user cannot open the keeper's socket", () => {
  const socket = join(home, "slots/keeper/socket");
  for (const folder of [dirname(home), home]) chmodSync(folder, 0o755);
  const script = `require("node:net").connect(process.argv[1]).on("error", ({ code }) => console.log(code))`;
  const { stdout } = spawnSync(process.execPath, ["-e", script, socket], { ...OTHER_USER, cwd: "/", encoding: "utf8" });
  expect([existsSync(socket), stdout]).toEqual([true, "EACCES\n"]);
});

test("a command that finds the keeper busy does its own work, and Ctrl-C takes the keeper with it", async () => {
  const { pid, ended, keeper, processes, jails } = await startEndless();
  const beside = await passes();
  expect([beside.code, beside.stderr, findKeeper(home)]).toEqual([0, expect.stringContaining(STARTING), keeper]);

  process.kill(-pid, "SIGINT");
  const { code, stdout } = await ended;
  expect([code, JSON.parse(stdout).check.conclusion, jails()]).toEqual([130, "cancelled", []]);
  expect(readdirSync(join(home, "slots/keeper"))).toEqual([]);
  await waitForExit(processes);
});

test("a killed command's keeper ends with its work", async () => {
  const { pid, processes, jails } = await startEndless();
  process.kill(pid, "SIGKILL");
  await waitForExit(processes);
  expect(jails()).toEqual([]);
});

test("a killed keeper fails its review in one line, and the next command starts another", async () => {
  const { keeper, ended, processes, jails } = await startEndless();
  process.kill(keeper, "SIGKILL");
  const { code, stderr } = await ended;
  expect([code, complaints(stderr)]).toEqual([2, [expect.stringContaining("The process that ran the review stopped")]]);
  await waitForExit(processes);
  expect([(await passes()).code, jails()]).toEqual([0, []]);
});

test("other start-up settings get another keeper, which exits when its time is up", async () => {
  const before = keeperProcesses(home);
  const { code } = await passes({ NODE_OPTIONS: "--no-deprecation", ASSAY_KEEP_WARM_SECONDS: "1" });
  expect([code, before.length > 0, before.filter(isAlive)]).toEqual([0, true, []]);
  await waitForExit(keeperProcesses(home));
});

test("a keeper exits when its home is gone", async () => {
  await passes();
  const processes = keeperProcesses(home);
  expect(processes).not.toEqual([]);
  rmSync(home, { recursive: true, maxRetries: 5 });
  await waitForExit(processes);
});
