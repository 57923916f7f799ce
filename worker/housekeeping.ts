import { daysAgo } from "../infra/config.ts";
import { tidyMirrors } from "../infra/git/tidy-mirrors.ts";
import type { Jail } from "../infra/jail/jail.ts";
import type { Services } from "../infra/services.ts";

/** Each machine has jails and mirrors of its own, so these cannot be left to whichever worker takes the sweep. */
export function keepHouse({ config, log }: Services, jail: Jail): () => void {
  const { sweepSeconds, hourMs } = config.durations;
  const every = (ms: number, complaint: string, chore: () => Promise<void>) => {
    const attempt = () => void chore().catch((err) => log.warn({ err }, complaint));
    attempt();
    return setInterval(attempt, ms);
  };
  const timers = [
    every(sweepSeconds * 1000, "An orphaned jail could not be removed", () => jail.removeOrphans()),
    every(hourMs, "The mirrors could not be tidied", () =>
      tidyMirrors(config.home, daysAgo(config.retention.mirrorDays)),
    ),
  ];
  return () => timers.forEach(clearInterval);
}
