import type { ComponentChildren } from "preact";
import { isUnpriced, picksItsModel } from "../../../domain/default-caps.ts";
import { COMPANY } from "../../../domain/payer.ts";
import { PROVIDERS } from "../../../domain/providers.ts";
import { limitsInForce } from "../../../domain/quota/limits-in-force.ts";
import type { Settings } from "../../../domain/settings.ts";
import { pluralize } from "../../../domain/wording.ts";
import { rewordForPage } from "../forms/faults.tsx";
import { Badge, dollars, whole } from "./basics.tsx";

type Warned = { warning?: string | undefined };

export function ReviewsBadge({ enabled, warning }: { enabled: boolean } & Warned) {
  return enabled && warning ? (
    <Badge state="warning">on, but cannot run</Badge>
  ) : (
    <Badge state={enabled ? "on" : "off"} />
  );
}

export function PayerWarning({ warning }: Warned) {
  if (!warning) return null;
  return (
    <p class="notice bad" id="payer-warning">
      {rewordForPage(warning)}
    </p>
  );
}

export const payerName = (login: string) => (login === COMPANY ? "The company" : login);

export function maxDailyCost(settings: Settings, instanceCap: number | null): string {
  const { runtime, daily_limit, tokens_per_review, unpriced_models } = settings;
  if (runtime === "static") return "Nothing: no model is called";
  const { usdPerDay, usdPerRun, isInstanceCap } = limitsInForce(settings, instanceCap);
  const usd = Math.min(usdPerDay ?? Infinity, (usdPerRun ?? Infinity) * daily_limit);
  const tokens = `${whole(daily_limit * tokens_per_review)} tokens in ${pluralize(daily_limit, "run")}`;
  if (usd === Infinity) return `${tokens}, with no dollar cap`;
  if (isInstanceCap && usd === usdPerDay) return `${dollars(usd)}, the cap that all repositories share`;
  const allowsUnpriced = unpriced_models === "allow" && instanceCap === null;
  const mayEscape = allowsUnpriced && (picksItsModel(settings) || isUnpriced(settings, PROVIDERS));
  return mayEscape ? `${dollars(usd)}, or ${tokens} for a model with no price` : dollars(usd);
}

export function SettingsFacts({ facts }: { facts: Record<string, ComponentChildren> }) {
  return (
    <dl class="card facts" id="in-force">
      {Object.entries(facts).map(([title, value]) => (
        <div>
          <dt>{title}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
