import { isDeepStrictEqual } from "node:util";
import { localDate } from "../../domain/quota/days.ts";
import { ofInstance, type QuotaPolicy } from "../../domain/quota/policy.ts";
import { LAST_SEQUENCE } from "../../domain/quota/rules.ts";
import type { DrawDecision, Hold } from "../../domain/quota/types.ts";
import { drawUpdate, holdSignal } from "../../workflows/contracts.ts";
import type { Services } from "../services.ts";
import { askQuota, ifStarted, type Scope } from "./workflow.ts";

type Repository = NonNullable<Scope>;

interface Jail {
  runId: string;
  grantId: string;
  pullWorkflowId?: string;
}

/** In dollars: a jail's settled charges, its requests in flight, and the one that it is about to send. */
export interface Need {
  spent: number;
  inFlight: number;
  booking: number;
}

/** One jail's draws on the day's dollars of its repository and of the instance. Make one call at a time. */
export class Draws {
  private sequence = 0;
  private drawn = { ceiling: 0, caps: [] as (number | null)[] };

  constructor(
    private readonly services: Services,
    private readonly repository: Repository,
    private readonly jail: Jail,
  ) {}

  /** Makes sure that both days hold the request's dollars for this jail. */
  async cover({ settings, instance }: QuotaPolicy, { spent, inFlight, booking }: Need): Promise<DrawDecision> {
    const days = [
      { scope: this.repository, cap: settings.usd_per_day, timeZone: settings.time_zone },
      { scope: null, cap: instance.usdPerDay, timeZone: instance.timeZone },
    ];
    const caps = days.map(({ cap }) => cap);
    if (isDeepStrictEqual(caps, this.drawn.caps) && spent + inFlight + booking <= this.drawn.ceiling) return this.drawn;

    this.drawn = { ceiling: 0, caps };
    const hold = () => ({ grantId: this.jail.grantId, sequence: ++this.sequence, spent, ceiling: spent + inFlight });
    let ceiling = Number.POSITIVE_INFINITY;
    for (const { scope, cap, timeZone } of days) {
      if (cap === null) continue;
      const draw = { ...this.jail, ...hold(), date: localDate(Date.now(), timeZone), cap, booking };
      const ruling = await askQuota(this.services, scope, (quota) => quota.executeUpdate(drawUpdate, { args: [draw] }));
      if ("denial" in ruling) {
        // A jail that waits holds nothing spare in the other day either, or two could wait for each other.
        await tell(this.services, scope ? null : this.repository, this.jail.runId, hold());
        return scope ? ruling : { ...ruling, denial: ofInstance(ruling.denial) };
      }
      ceiling = Math.min(ceiling, ruling.ceiling);
    }
    this.drawn = { ceiling, caps };
    return this.drawn;
  }
}

/** Call it once the jail's grant is closed. It then holds what it spent, and can draw no more. */
export async function closeDraws(
  services: Services,
  repository: Repository,
  { runId, grantId }: Jail,
  spent: number,
): Promise<void> {
  const last = { grantId, sequence: LAST_SEQUENCE, spent, ceiling: spent };
  await Promise.all([null, repository].map((scope) => tell(services, scope, runId, last)));
}

function tell(services: Services, scope: Scope, runId: string, hold: Hold): Promise<void> {
  return ifStarted(services, scope, (quota) => quota.signal(holdSignal, runId, hold));
}
