import { status } from "@grpc/grpc-js";
import { expect, test } from "@jest/globals";
import { findToday } from "../../../app/quota/workflow.ts";
import { createLog } from "../../../infra/system/log.ts";
import { useHeldTemporal } from "../../support/held-temporal.ts";

const heldTemporal = useHeldTemporal();

test.each([
  ["resets the call at its deadline", "reset"],
  ["says that the deadline has passed", status.DEADLINE_EXCEEDED],
  ["says that it has seen no worker", status.FAILED_PRECONDITION],
  ["has a fault of its own", status.INTERNAL],
])("the day's totals are unknown when Temporal %s", async (_, ending) => {
  const { temporal, nextCall } = await heldTemporal();
  const day = findToday({ temporal, log: createLog("silent") }, null, "2026-01-01").catch((error) => error);
  await (await nextCall())(ending);
  expect(await day).toBeNull();
});
