import { isDeepStrictEqual } from "node:util";
import { omit, pick } from "../collections.ts";
import { type PayerKind, payerKind } from "../payer.ts";
import type { Settings } from "../settings.ts";
import {
  type Configuration,
  type InheritableKey,
  type OwnSettings,
  ownOf,
  SETTING_KEYS,
  shownValues,
} from "./configuration.ts";

/** The keys that a request holds. */
export interface GivenSettings extends Partial<Settings> {
  enabled?: boolean;
  payer?: PayerKind;
  inherited?: InheritableKey[];
}

/** A request that only turns reviews off leaves the other settings as they are. */
export function keepsValues(given: GivenSettings): boolean {
  return given.enabled === false && !given.inherited && !SETTING_KEYS.some((key) => key in given);
}

/**
 * The own settings after a request that replaces them. A value that is left out is inherited. So is one that is sent back
 * as it was read, and still listed in `inherited`. A `payer` that is left out stays, and `enabled` is then on.
 */
export function replaceOwnSettings(stored: Configuration, given: GivenSettings, instance: Configuration): OwnSettings {
  const [own, values] = [ownOf(stored), shownValues(stored, instance)];
  const { inherited = [], ...sent } = given;
  const payer = sent.payer ?? values.payer;
  const inherits = inherited.filter(
    (key) => sent[key] === undefined || (own[key] === undefined && isDeepStrictEqual(sent[key], values[key])),
  );
  if (!sent.payer && !own.payer && payer === payerKind(instance)) inherits.push("payer");
  if (sent.enabled === undefined && instance.enabled) inherits.push("enabled");
  return omit({ ...(keepsValues(given) && pick(own, SETTING_KEYS)), enabled: true, ...sent, payer }, inherits);
}

/** The own settings after a request that changes only the keys it names. */
export function patchOwnSettings(stored: Configuration, given: GivenSettings, instance: Configuration): OwnSettings {
  const { inherited = [], ...sent } = given;
  const payer = payerKind(stored);
  return { ...omit({ ...(payer !== payerKind(instance) && { payer }), ...ownOf(stored) }, inherited), ...sent };
}

/** Whether reviews are on and who pays, with these own settings. */
export function stateOf(own: OwnSettings, instance: Configuration) {
  return {
    enabled: own.enabled === undefined ? instance.enabled : own.enabled === true,
    instancePays: (own.payer ?? payerKind(instance)) === "instance",
  };
}
