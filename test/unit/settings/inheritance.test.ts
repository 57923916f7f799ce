import { describe, expect, test } from "@jest/globals";
import { settingsIn } from "../../../api/web/parts/settings-fields.tsx";
import { maxDailyCost } from "../../../api/web/parts/settings-status.tsx";
import {
  type Configuration,
  changedKeys,
  inheritedKeys,
  mergeSettings,
  type OwnSettings,
  UNCONFIGURED,
  valuesOf,
} from "../../../domain/inheritance/configuration.ts";
import { followInstance, type InstanceSave } from "../../../domain/inheritance/follow-instance.ts";
import { replaceOwnSettings, stateOf } from "../../../domain/inheritance/own-settings.ts";
import { checkVersion, versionOf, withChanges } from "../../../domain/inheritance/versions.ts";
import { settingsSchema } from "../../../domain/settings.ts";

function configured(own: OwnSettings, parent = UNCONFIGURED, payerId: string | null = null): Configuration {
  return { ...stateOf(own, parent), settings: mergeSettings(own, parent), ownSettings: own, payerId };
}
const company = (own: OwnSettings = {}) => configured({ enabled: true, payer: "instance", ...own });
const personal = (payerId: string, own: OwnSettings = {}, parent = UNCONFIGURED) =>
  configured({ enabled: true, payer: "personal", ...own }, parent, payerId);
const follow = (stored: Configuration, instance: Configuration, save: Partial<InstanceSave> = {}) =>
  followInstance(stored, { instance, saverId: "ada", applyToExisting: false, keysOf: () => ["anthropic"], ...save });

describe("an instance save", () => {
  test("reaches each key that a repository has not set", () => {
    const { next } = follow(configured({ daily_limit: 3 }, company()), company({ daily_limit: 9, trigger: "open" }));
    expect(valuesOf(next)).toMatchObject({ enabled: true, payer: "instance", daily_limit: 3, trigger: "open" });
    expect(follow(next, company({ enabled: false })).next.enabled).toBe(false);
  });

  test("does not hand down the cap over all repositories", () => {
    expect(follow(UNCONFIGURED, company({ usd_per_day: 900 })).next.settings.usd_per_day).toBe(50);
  });

  test("changes what a person's key is spent on only if they made it, in a browser", () => {
    const [stored, instance] = [personal("bob"), company({ model: "claude-opus-4-1", usd_per_review: 40 })];
    expect(follow(stored, instance, { saverId: "bob" }).next.settings.model).toBe("claude-opus-4-1");
    for (const saverId of ["ada", null]) {
      const { next, keptBecause } = follow(stored, instance, { saverId });
      expect([next.settings, next.payerId, keptBecause]).toEqual([stored.settings, "bob", expect.any(String)]);
      expect(inheritedKeys(next)).not.toContain("model");
      expect(inheritedKeys(next)).toContain("trigger");
      expect(follow(next, instance, { saverId })).toEqual({ next });
    }
  });

  test("moves onto a person's key no repository that has terms of its own", () => {
    const payerOf = (own: OwnSettings) => follow(configured(own, company()), personal("ada")).next;
    expect(payerOf({})).toMatchObject({ enabled: true, instancePays: false, payerId: "ada" });
    for (const own of [{ daily_limit: 1000 }, { enabled: true }])
      expect(payerOf(own)).toMatchObject({ instancePays: true, payerId: null });
  });

  test("starts a person's key on repositories that are there already only when asked to", () => {
    const { next } = follow(UNCONFIGURED, personal("ada"));
    expect([next.enabled, follow(next, company()).next.enabled]).toEqual([false, false]);
    expect(follow(next, personal("ada"), { applyToExisting: true }).next).toMatchObject({
      enabled: true,
      payerId: "ada",
    });
    expect(follow(UNCONFIGURED, company()).next.enabled).toBe(true);
  });

  test.each([
    [{ provider: "openai" }, { runtime: "claude-code" }, /works only with Anthropic/],
    [{ usd_per_day: 10 }, { model: "unheard-of" }, /no price is known/],
  ])("leaves a repository with %j as it is, where %j does not fit", (own, values, reason) => {
    const stored = configured(own, company());
    const { next, keptBecause } = follow(stored, company(values));
    expect([next.settings, keptBecause]).toEqual([stored.settings, expect.stringMatching(reason)]);
  });

  test("gives the default caps back once the model has a price again, and keeps them without a key", () => {
    const { next } = follow(configured({}, company()), company({ model: "unheard-of" }));
    expect(next.settings).toMatchObject({ usd_per_review: null, usd_per_day: null });
    const priced = follow(next, company({ model: "claude-haiku-4-5" }), { keysOf: () => [] });
    expect(priced.next.settings).toMatchObject({ usd_per_review: 5, usd_per_day: 50 });
  });

  test("leaves every row of 0.1.0 as it is, but for one never configured, on request", () => {
    const never = { ...UNCONFIGURED, ownSettings: null };
    const on = { ...personal("ada"), ownSettings: null };
    const instance = company({ daily_limit: 9 });
    for (const stored of [never, on, { ...on, enabled: false }]) expect(follow(stored, instance).next).toBe(stored);
    for (const stored of [on, { ...on, enabled: false }])
      expect(follow(stored, instance, { applyToExisting: true }).next).toBe(stored);
    expect(follow(never, instance, { applyToExisting: true }).next).toMatchObject({
      enabled: true,
      instancePays: true,
    });
  });
});

describe("a repository's save", () => {
  const instance = company({ daily_limit: 9 });
  const stored = configured({ trigger: "open" }, instance);
  const read = { ...valuesOf(stored), inherited: inheritedKeys(stored) };

  test.each([
    ["what was read", read, { trigger: "open" }],
    ["what was read, with a change", { ...read, daily_limit: 4 }, { trigger: "open", daily_limit: 4 }],
    ["one value", { daily_limit: 9 }, { daily_limit: 9 }],
    ["only off", { enabled: false }, { trigger: "open", enabled: false }],
    ["a payer", { payer: "personal" }, { payer: "personal" }],
  ])("of %s", (_, given, own) => expect(replaceOwnSettings(stored, given, instance)).toEqual(own));

  test("keeps a payer that is left out, where the instance has another", () => {
    expect(replaceOwnSettings({ ...UNCONFIGURED, ownSettings: null }, {}, instance).payer).toBe("personal");
    expect(replaceOwnSettings(company(), {}, personal("ada")).payer).toBe("instance");
  });
});

test("a stale version is refused with the keys that changed since", () => {
  const [first, second] = [company(), company({ usd_per_day: 2, drafts: true })];
  const seen = withChanges({}, ["model"]);
  const versions = withChanges(seen, changedKeys(first, second));
  expect(versionOf(withChanges(versions, []))).toBe(2);
  expect(() => checkVersion(versions, versionOf(seen), valuesOf(second))).toThrow(/changed `drafts`, .*`usd_per_day`/);
  expect(() => checkVersion(versions, 2, valuesOf(second))).not.toThrow();
});

test.each([
  ["usd_per_day", ["0,500", "1,500", "0x10", "5 dollars"], { "0.50": 0.5, $1200: 1200, "": null }],
  ["daily_limit", ["", "0,500", "1,00", "1e2"], { "1,000": 1000, " 7 ": 7 }],
  ["time_zone", [""], { UTC: "UTC" }],
  ["prices", ["{"], { "": {} }],
])("the form's %s refuses %j", (key, refused, taken) => {
  const read = (typed: string) => settingsSchema.shape[key].safeParse(settingsIn({ [key]: typed })[key]);
  expect(refused.filter((typed) => read(typed).success)).toEqual([]);
  expect(Object.keys(taken).map((typed) => read(typed).data)).toEqual(Object.values(taken));
});

test.each([
  [{ usd_per_day: 30 }, null, "$30.00"],
  [{ usd_per_day: 30 }, 5, "$5.00, the cap that all repositories share"],
  [{ usd_per_day: null, usd_per_review: null }, 5, "$5.00, the cap that all repositories share"],
  [{ usd_per_day: 3 }, 5, "$3.00"],
  [{ usd_per_review: 1, daily_limit: 2 }, 5, "$2.00"],
])("with %j and an instance cap of %j, a day costs at most %s", (given, cap, text) =>
  expect(maxDailyCost(settingsSchema.parse(given), cap)).toBe(text),
);
