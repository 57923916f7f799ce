import { proxyActivities } from "@temporalio/workflow";
import type { Activities } from "../activities/types.ts";
import type { LimitNotice } from "../domain/quota/types.ts";

/** The retries last about a day, after which the news is stale. */
const { recordLimitEmail, sendEmail } = proxyActivities<Activities>({
  startToCloseTimeout: "15m",
  heartbeatTimeout: "1m",
  retry: { maximumInterval: "15m", maximumAttempts: 100 },
});

export async function limitEmail(notice: LimitNotice): Promise<void> {
  const messageId = await recordLimitEmail(notice);
  if (messageId) await sendEmail(messageId);
}
