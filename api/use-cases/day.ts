import { instanceDay, repositoryDays } from "../../app/quota/day-so-far.ts";
import { readInstancePolicy } from "../../app/quota/policy.ts";
import type { Services } from "../../app/services.ts";
import { type Caller, reachOf } from "../access.ts";

/** Today's runs and dollars in the caller's repositories. Only an instance admin sees the totals over all of them. */
export async function getDay(services: Services, caller: Caller) {
  const [reach, policy] = await Promise.all([reachOf(services, caller), readInstancePolicy(services)]);
  const [repositories, instance] = await Promise.all([
    repositoryDays(services, reach, policy),
    reach.everywhere || policy.usdPerDay !== null ? instanceDay(services, policy) : null,
  ]);
  return { repositories, instance: reach.everywhere ? instance : null, instanceLimit: instance?.reached ?? null };
}
