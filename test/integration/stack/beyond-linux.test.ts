import { chownSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { isRoot } from "../../../infra/system/home.ts";
import { isAlive } from "../../../infra/system/processes.ts";
import { queryOnce } from "../../support/database.ts";
import { descendantsOf, pidIn, startWithStack, temporaryFolder, until } from "./support.ts";

const NOBODY = 65534;
const home = temporaryFolder();
if (isRoot) chownSync(home, NOBODY, NOBODY);

/** An ordinary user's command that takes this machine for a Mac, and so uses neither flock nor /proc. */
async function startAsIfOnMacOs() {
  const pretence = `Object.defineProperty(process, "platform", { value: "darwin" }); process.getuid = () => ${NOBODY};`;
  const command = startWithStack(
    `${isRoot ? `process.setgid(${NOBODY}); process.setuid(${NOBODY});` : ""}
     const started = await stack.startScratchStack(process.env.ASSAY_HOME, () => {});
     console.log(JSON.stringify(started));
     process.stdin.resume().on("end", started.stop);`,
    { ...process.env, ASSAY_HOME: home, NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(pretence)}` },
  );
  await until(() => command.output.stdout || command.output.stderr);
  expect(command.output.stderr).toBe("");
  return { ...command, ...JSON.parse(command.output.stdout), processes: descendantsOf(command.child.pid) };
}

test("with Perl and ps alone, commands share a home, and the next start ends what a kill left", async () => {
  const killed = await startAsIfOnMacOs();
  const beside = await startAsIfOnMacOs();
  expect(beside.scratchFolder).toBe(join(home, "slots/2/scratch"));
  expect(readFileSync(join(home, "slots/1/postgres/pid"), "utf8")).toMatch(/^\d+ \w{3}-\w{3}-\d+-[\d:]+-\d{4} /);

  const pids = killed.processes.map((identity) => Number.parseInt(identity, 10));
  const watchdogs = pids.filter((pid) => readFileSync(`/proc/${pid}/cmdline`, "utf8").includes("read _"));
  const left = killed.processes.find((identity) =>
    identity.startsWith(`${pidIn(join(home, "slots/1/temporal/pid"))} `),
  );
  for (const pid of [...watchdogs, killed.child.pid]) process.kill(pid, "SIGKILL");
  await killed.done;
  expect(isAlive(left)).toBe(true);

  const next = await startAsIfOnMacOs();
  expect(killed.processes.filter(isAlive)).toEqual([]);
  expect(await queryOnce(next.databaseUrl, "show data_directory")).toEqual([
    { data_directory: join(home, "slots/1/postgres/data") },
  ]);
  for (const { child } of [beside, next]) child.stdin.end();
  for (const { done } of [beside, next]) expect((await done).status).toBe(0);
});
