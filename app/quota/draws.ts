import { isDeepStrictEqual } from "node:util";
import { localDate } from "../../domain/quota/days.ts";
import { asInstanceDenial, type QuotaPolicy } from "../../domain/quota/policy.ts";
import { LAST_SEQUENCE } from "../../domain/quota/rules.ts";
import type { DrawDecision } from "../../domain/quota/types.ts";
import { drawUpdate, holdSignal } from "../../workflows/contracts.ts";
import type { Services } from "../services.ts";
import { type QuotaRepository, signalQuota, updateQuota } from "./workflow.ts";

interface JailRef {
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

/**
 * Reserves a jail's dollars, request by request, from the daily caps of its repository and of the instance.
 * Make one call at a time.
 */
export class Draws {
  private sequence = 0;
  private drawn = { ceiling: 0, caps: [] as (number | null)[] };

  constructor(
    private readonly services: Services,
    private readonly repository: QuotaRepository,
    private readonly jail: JailRef,
  ) {}

  /** Makes sure that both quotas hold the request's dollars for this jail. */
  async cover({ settings, instance }: QuotaPolicy, { spent, inFlight, booking }: Need): Promise<DrawDecision> {
    const quotas = [
      { scope: this.repository, cap: settings.usd_per_day, timeZone: settings.time_zone },
      { scope: null, cap: instance.usdPerDay, timeZone: instance.timeZone },
    ];
    const caps = quotas.map(({ cap }) => cap);
    if (isDeepStrictEqual(caps, this.drawn.caps) && spent + inFlight + booking <= this.drawn.ceiling) return this.drawn;

    this.drawn = { ceiling: 0, caps };
    const hold = () => ({ grantId: this.jail.grantId, sequence: ++this.sequence, spent, ceiling: spent + inFlight });
    let ceiling = Number.POSITIVE_INFINITY;
    for (const { scope, cap, timeZone } of quotas) {
      if (cap === null) continue;
      const draw = { ...this.jail, ...hold(), date: localDate(Date.now(), timeZone), cap, booking };
      const decision = await updateQuota(this.services, scope, drawUpdate, draw);
      if ("denial" in decision) {
        // A jail that waits holds nothing spare in the other quota either, or two could wait for each other.
        await signalQuota(this.services, scope ? null : this.repository, holdSignal, this.jail.runId, hold());
        return scope ? decision : { ...decision, denial: asInstanceDenial(decision.denial) };
      }
      ceiling = Math.min(ceiling, decision.ceiling);
    }
    this.drawn = { ceiling, caps };
    return this.drawn;
  }
}

/** Call it once the jail's grant is closed. It then holds what it spent, and can draw no more. */
export async function closeDraws(
  services: Services,
  repository: QuotaRepository,
  { runId, grantId }: JailRef,
  spent: number,
): Promise<void> {
  const last = { grantId, sequence: LAST_SEQUENCE, spent, ceiling: spent };
  await Promise.all([null, repository].map((scope) => signalQuota(services, scope, holdSignal, runId, last)));
}
