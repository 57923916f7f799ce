import type { Services } from "../app/services.ts";
import { startMirrorMaintenance } from "../app/sync/maintain-mirrors.ts";
import type { Jail } from "../infra/jail/jail.ts";

/** Each machine has jails and mirrors of its own, so these cannot be left to whichever worker takes the sweep. */
export function keepHouse(services: Services, jail: Jail): () => void {
  const removeOrphans = () =>
    void jail.removeOrphans().catch((err) => services.log.warn({ err }, "An orphaned jail could not be removed"));
  removeOrphans();
  const timer = setInterval(removeOrphans, services.config.durations.sweepSeconds * 1000);
  const stopTending = startMirrorMaintenance(services);
  return () => {
    clearInterval(timer);
    stopTending();
  };
}
