import { isDeepStrictEqual } from "node:util";
import { omit, pick } from "../collections.ts";
import type { Provider } from "../providers.ts";
import {
  type Configuration,
  mergeSettings,
  type OwnSettings,
  ownOf,
  reconcileSettings,
  SETTING_KEYS,
} from "./configuration.ts";
import { stateOf } from "./own-settings.ts";

/** These adjust to each other, so they are kept together. */
const DOLLAR_CAPS = ["usd_per_review", "usd_per_day", "unpriced_models"] as const;

export interface InstanceSave {
  instance: Configuration;
  /** Who saved, if in a browser session. They agree to the change for the repositories that they pay for. */
  saverId: string | null;
  applyToExisting: boolean;
  /** The providers that a person, or with null the company, has a key for. */
  keysOf(payerId: string | null): readonly Provider[];
}

/** Neither the bill nor a person's key starts on a repository that nobody chose for it. */
function ownAfter(stored: Configuration, { instance, applyToExisting }: InstanceSave): OwnSettings {
  const own = { ...ownOf(stored) };
  if (own.enabled === null && applyToExisting && instance.enabled) delete own.enabled;
  if (instance.instancePays) return own;
  const hasOwnTerms = own.enabled || Object.keys(omit(own, ["enabled"])).length > 0;
  if (stored.instancePays && hasOwnTerms) return { payer: "instance", ...own };
  const isNewSpend = own.enabled === undefined && instance.enabled && !stored.enabled && stored.payerId === null;
  return isNewSpend && !applyToExisting ? { ...own, enabled: null } : own;
}

/**
 * A repository's settings once the instance's are saved. It keeps the values that it had, as its own, where another person's
 * key would pay for the new ones, or where they do not fit its own. `keptBecause` then says which.
 */
export function followInstance(
  stored: Configuration,
  save: InstanceSave,
): { next: Configuration; keptBecause?: string } {
  const { instance, saverId, keysOf } = save;
  const own = ownAfter(stored, save);
  if (stored.ownSettings === null && own.enabled !== undefined) return { next: stored };
  const { enabled, instancePays } = stateOf(own, instance);
  const payerId = instancePays ? null : enabled && !own.payer ? instance.payerId : stored.payerId;
  // The cap over all repositories is left out: a warning names those that it stops.
  const { settings, faults } = reconcileSettings(mergeSettings(own, instance), enabled ? keysOf(payerId) : null, null);
  const next = { enabled, instancePays, payerId, settings, ownSettings: own };

  const had = stored.settings;
  const lacksConsent = enabled && own.payer === "personal" && payerId !== saverId;
  const keptBecause = lacksConsent
    ? "Its payer has not agreed to spend their own key on the new values."
    : faults[0]?.message;
  const changed = had ? SETTING_KEYS.filter((key) => !isDeepStrictEqual(had[key], settings[key])) : [];
  if (!had || !keptBecause || changed.length === 0) return { next };
  const kept = DOLLAR_CAPS.some((key) => changed.includes(key)) ? [...changed, ...DOLLAR_CAPS] : changed;
  return { next: { ...next, settings: had, ownSettings: { ...own, ...pick(had, kept) } }, keptBecause };
}
