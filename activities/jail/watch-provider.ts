import { cancellationSignal } from "@temporalio/activity";
import { DISK_FULL, OutageError } from "../../domain/outage.ts";
import type { AttemptKey } from "../../domain/review/outcome.ts";
import type { Grant } from "../../domain/spend/budget.ts";
import type { Upstreams } from "../../infra/config/model-upstreams.ts";
import { openCheckpoints, pauseJail } from "../../infra/db/checkpoints.ts";
import type { RunScope } from "../../infra/db/runs.ts";
import { AnswerReplay } from "../../infra/proxy/answer-replay.ts";
import { isProviderDown } from "../../infra/proxy/check-key.ts";
import { OutageWatch } from "../../infra/proxy/outage-watch.ts";
import { isDiskFull } from "../../infra/system/disk.ts";
import type { Dependencies } from "../support/dependencies.ts";

interface ProviderWatch {
  /** For the proxy. Its signal ends the jail. */
  watch: OutageWatch;
  /** Call it when the jail has failed. If an outage is why, it keeps what the next jail needs, and throws the outage. */
  throwIfDown(): Promise<void>;
}

/** Watches a jail's requests for an outage of the provider. Undefined on the command line, which waits none out. */
export async function watchProvider(
  { db, log, dataFolder, endWait }: Dependencies,
  { run }: RunScope,
  { key, grant, upstreams, canResume }: { key: AttemptKey; grant: Grant; upstreams: Upstreams; canResume: boolean },
): Promise<ProviderWatch | undefined> {
  if (!endWait) return undefined;
  const runId = run.id;
  const cancelled = cancellationSignal();
  const saved = canResume ? null : (await openCheckpoints(db, grant.id, runId, key)).entries;
  const replay = saved && new AnswerReplay(saved.map((entry) => JSON.parse(entry)));
  const isRetry = run.waitingFor !== null;
  const watch = new OutageWatch({
    replay,
    isRetry,
    async isDown(provider) {
      const address = upstreams[provider];
      return !cancelled.aborted && address !== undefined && isProviderDown(provider, address);
    },
    onFirstAnswer() {
      if (isRetry) endWait(runId).catch((err) => log.warn({ err, runId }, "The end of a wait could not be shown"));
    },
  });
  return {
    watch,
    async throwIfDown() {
      const { counted } = watch;
      const outage = watch.outage ?? ((await isDiskFull(dataFolder)) && DISK_FULL);
      if (!outage) return;
      const entries = replay?.added.map((answer) => JSON.stringify(answer)) ?? [];
      await pauseJail(db, { runId, part: key, grantId: grant.id, counted, entries });
      throw new OutageError(outage);
    },
  };
}
