import { proxyActivities } from "@temporalio/workflow";
import type { Activities } from "../activities/types.ts";
import { newDaySignal } from "./contracts.ts";
import { signalIfRunning } from "./support/signal-if-running.ts";

const { readLocalDate } = proxyActivities<Activities>({
  startToCloseTimeout: "1m",
  retry: { maximumInterval: "1m", maximumAttempts: 1500 },
});

export async function dailyReset({
  repositoryId,
  quotaId,
}: {
  repositoryId: string | null;
  quotaId: string;
}): Promise<void> {
  await signalIfRunning(quotaId, newDaySignal, await readLocalDate(repositoryId));
}
