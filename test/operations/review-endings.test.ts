import { existsSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "@jest/globals";
import { identify, isAlive } from "../../infra/system/processes.ts";
import { answering, home, review, start } from "../e2e/review-support.ts";
import { processTree } from "../support/command.ts";

/** Starts a review whose agent never ends, and notes what it has made by then. */
async function startEndless() {
  const command = start(["--command", "echo waiting >&2; sleep 600", "--format", "json"], {
    ASSAY_KEEP_WARM_SECONDS: "0",
  });
  await command.said("waiting");
  const processes = processTree(command.pid).map(identify).filter(Boolean);
  const jail = readdirSync(tmpdir()).find((name) => new RegExp(`^assay-jail-\\d+-${command.pid}-`).test(name));
  const folders = [join(tmpdir(), jail), join(home, "slots/files-1/scratch")];
  const leftovers = () => [...processes.filter(isAlive), ...folders.filter(existsSync)];
  expect(leftovers().length).toBeGreaterThan(6);
  return { ...command, processes, leftovers };
}

test("Ctrl-C cancels the review, reports it and leaves nothing", async () => {
  const { pid, ended, leftovers } = await startEndless();
  process.kill(-pid, "SIGINT");
  const { code, stdout } = await ended;
  expect(JSON.parse(stdout)).toMatchObject({ check: { conclusion: "cancelled" }, run: { state: "cancelled" } });
  expect([code, leftovers()]).toEqual([130, []]);
});

test("after SIGKILL the processes end by themselves, and the next review works and clears the rest", async () => {
  const { pid, ended, processes, leftovers } = await startEndless();
  process.kill(pid, "SIGKILL");
  await ended;
  while (processes.some(isAlive)) await sleep(20);
  const { code } = await review(["--command", answering()]);
  expect([code, leftovers()]).toEqual([0, []]);
});
