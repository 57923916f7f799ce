import { isDeepStrictEqual } from "node:util";
import { agentChoice } from "../agent-choice.ts";
import { omit } from "../collections.ts";
import { isUnpriced, withDefaultCaps, withoutCaps } from "../default-caps.ts";
import { type FieldFault, Problem } from "../errors.ts";
import { type PayerKind, payerKind } from "../payer.ts";
import { PROVIDERS, type Provider } from "../providers.ts";
import { type Settings, settingsSchema } from "../settings.ts";

export const SETTING_KEYS = settingsSchema.keyof().options;
export const INHERITABLE_KEYS = ["enabled", "payer", ...SETTING_KEYS] as const;
export type InheritableKey = (typeof INHERITABLE_KEYS)[number];

/** What a repository sets for itself. It inherits every other key from the instance, and the instance from the defaults. */
export interface OwnSettings extends Partial<Settings> {
  /** Null is off until someone turns it on, alone or with `apply_to_existing`. */
  enabled?: boolean | null;
  payer?: PayerKind;
}

/** The stored review settings of a repository or of the instance. All but `ownSettings` are the values in force. */
export interface Configuration {
  enabled: boolean;
  settings: Settings | null;
  instancePays: boolean;
  /** Who last agreed to pay with their own key. Null while the company pays. */
  payerId: string | null;
  /** Null in a row of 0.1.0. Read it with `ownOf`. */
  ownSettings: OwnSettings | null;
}

export const UNCONFIGURED: Configuration = {
  enabled: false,
  settings: null,
  instancePays: false,
  payerId: null,
  ownSettings: {},
};

/** All that a row of 0.1.0 holds is its own. */
export function ownOf({ ownSettings, settings, enabled }: Configuration): OwnSettings {
  return ownSettings ?? (settings ? { ...settings, enabled, payer: "personal" } : { enabled: null });
}

export function inheritedKeys(configuration: Configuration): InheritableKey[] {
  const own = ownOf(configuration);
  return INHERITABLE_KEYS.filter((key) => own[key] === undefined);
}

/** The values in force, under their public names. */
export function valuesOf(configuration: Configuration) {
  const { enabled, settings } = configuration;
  return { enabled, payer: payerKind(configuration), ...(settings ?? settingsSchema.parse({})) };
}

/** The keys whose value has changed, or whether they are inherited. */
export function changedKeys(before: Configuration, after: Configuration): InheritableKey[] {
  const stateOf = (configuration: Configuration) => {
    const [values, own] = [valuesOf(configuration), ownOf(configuration)];
    return (key: InheritableKey) => [values[key], own[key] === undefined, key === "payer" && configuration.payerId];
  };
  const [was, is] = [stateOf(before), stateOf(after)];
  return INHERITABLE_KEYS.filter((key) => !isDeepStrictEqual(was(key), is(key)));
}

/** Own values over the instance's, over the defaults. The instance's `usd_per_day` is a cap of its own, and not handed down. */
export function mergeSettings(own: OwnSettings, instance: Configuration): Settings {
  const values = omit({ ...omit(ownOf(instance), ["usd_per_day"]), ...own }, ["enabled", "payer"]);
  return { ...settingsSchema.parse({}), ...values, ...withDefaultCaps(values) };
}

/** As `valuesOf`, with what a repository that has no settings yet would inherit. */
export function shownValues(stored: Configuration, instance: Configuration) {
  return valuesOf({ ...stored, settings: stored.settings ?? mergeSettings({}, instance) });
}

/** Of the providers that the payer has a key for, those that a run could use. */
export function usableProviders({ runtime, provider: asked, model }: Settings, withKeys: readonly Provider[]) {
  const { provider } = agentChoice(runtime, asked, model, withKeys);
  return { provider, usable: withKeys.filter((each) => provider === null || each === provider) };
}

/** The settings to store, and what keeps them from working together. `withKeys` is null while reviews are off. */
export function reconcileSettings(
  settings: Settings,
  withKeys: readonly Provider[] | null,
  instanceCap: number | null,
): { settings: Settings; faults: FieldFault[] } {
  const { runtime, command, provider } = settings;
  const faults: FieldFault[] = [];
  const { conflict } = agentChoice(runtime, provider, null, []);
  if (conflict) faults.push({ field: "provider", message: conflict });
  if (runtime === "custom" && command === null)
    faults.push({ field: "command", message: "The custom runtime needs `command`, the reviewer to run in the jail." });
  if (!withKeys) return { settings, faults };
  // A missing key is no reason to drop the caps.
  const { usable } = usableProviders(settings, withKeys);
  if (!isUnpriced(settings, usable.length > 0 ? usable : PROVIDERS)) return { settings, faults };
  try {
    return { settings: withoutCaps(settings, instanceCap), faults };
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return { settings, faults: [...faults, { field: "prices", message: error.message }] };
  }
}
