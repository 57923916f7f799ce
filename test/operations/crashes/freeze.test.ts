import { randomUUID } from "node:crypto";
import { expect, test } from "@jest/globals";
import { NativeConnection } from "@temporalio/worker";
import { createLog } from "../../../infra/system/log.ts";
import { createWorker, installRuntime } from "../../../worker/create-worker.ts";
import { temporalAddress } from "../../support/stack.ts";

test("the SDK takes our limit on workflow code, which its types do not promise", async () => {
  const log = createLog("silent");
  installRuntime(log);
  const connection = await NativeConnection.connect({ address: temporalAddress });
  const worker = await createWorker({ connection, namespace: "default", taskQueue: randomUUID(), activities: {}, log });
  await worker.runUntil(Promise.resolve());
  await connection.close();
  expect(worker.options.isolateExecutionTimeoutMs).toBe(600_000);
});
