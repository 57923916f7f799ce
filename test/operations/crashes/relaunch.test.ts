import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { CompleteAsyncError, cancelled } from "@temporalio/activity";
import { Client, type Connection } from "@temporalio/client";
import { NativeConnection, Worker } from "@temporalio/worker";
import { withHeartbeat } from "../../../activities/support/heartbeat.ts";
import { createLog } from "../../../infra/system/log.ts";
import { temporalConnection } from "../../../infra/temporal/connection.ts";
import { createWorker, installRuntime } from "../../../worker/create-worker.ts";
import { temporalAddress } from "../../support/stack.ts";

const log = createLog("silent");
let native: NativeConnection;
let connection: Connection;

beforeAll(async () => {
  installRuntime(log);
  native = await NativeConnection.connect({ address: temporalAddress });
  connection = temporalConnection({ address: temporalAddress });
});
afterAll(() => Promise.all([native.close(), connection.close()]));

const { fault } = withHeartbeat({ fault: () => Promise.reject(new Error("The disk is full")) }, log);
const FATES = {
  fault,
  silence: () => Promise.reject(new CompleteAsyncError()),
  shutdown(worker) {
    worker.shutdown();
    return cancelled();
  },
};

/** Runs the review workflow. Its launches meet the given fates in turn, and any later one succeeds. */
async function reviewThrough(fates) {
  const taskQueue = randomUUID();
  const jails = { taskQueue: `${taskQueue}-jails`, fairnessKey: "only" };
  const waiting = [...fates];
  let launches = 0;
  let jailWorker: Worker;
  let isOver = false;

  async function serveJails() {
    const launchJail = async () => {
      launches++;
      return FATES[waiting.shift()]?.(jailWorker) ?? { findings: 0, seconds: 0 };
    };
    while (!isOver) {
      jailWorker = await Worker.create({ connection: native, taskQueue: jails.taskQueue, activities: { launchJail } });
      await (isOver ? jailWorker.runUntil(Promise.resolve()) : jailWorker.run());
    }
  }

  const activities = {
    snapshotRules: async () => ({ parts: [{ part: "find", weight: 1 }], reserve: 0 }),
    settleUsage: async () => ({ requests: 0, tokens: 0, usd: 0 }),
    postResult: async (_runId, ending) => ending,
  };
  const worker = await createWorker({ connection: native, namespace: "default", taskQueue, activities, log });
  const run = {
    id: taskQueue,
    limits: { requests: 10, tokens: 1000, usd: 1 },
    seconds: 60,
    heartbeatSeconds: 3,
    jails,
  };
  const serving = serveJails();
  const ending = await worker.runUntil(
    new Client({ connection }).workflow.execute("review", { workflowId: taskQueue, taskQueue, args: [run] }),
  );
  isOver = true;
  if (jailWorker.getState() === "RUNNING") jailWorker.shutdown();
  await serving;
  return { ending, launches };
}

const times = (count, fate) => Array(count).fill(fate);

test.concurrent("a run outlasts lost workers, which use up none of its attempts", async () => {
  const fates = ["silence", "shutdown", "silence", "shutdown", "shutdown", ...times(5, "fault")];
  expect(await reviewThrough(fates)).toEqual({ ending: { kind: "finished" }, launches: 11 });
});

test.concurrent("a run ends at its sixth fault, and names it", async () => {
  expect(await reviewThrough(times(7, "fault"))).toEqual({
    ending: { kind: "faulted", message: "Assay met a fault (The disk is full). Try again." },
    launches: 6,
  });
});

test.concurrent("a run ends when it has lost its twentieth worker", async () => {
  expect(await reviewThrough(times(21, "shutdown"))).toEqual({
    ending: { kind: "faulted", message: "The worker stopped answering several times. Try again." },
    launches: 20,
  });
});
