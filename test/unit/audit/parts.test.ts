import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { AUDIT_MODELS, chooseAuditors } from "../../../domain/audit/auditors.ts";
import { chooseParts } from "../../../domain/audit/choose-parts.ts";
import { MAX_PART_BYTES } from "../../../domain/audit/folders.ts";
import { PROVIDERS } from "../../../domain/providers.ts";
import { findPrice } from "../../../domain/spend/prices.ts";

const limits = { tokens: 2_000_000, requests: 200, usd: null };
const BUILTIN = { runtime: "builtin", provider: null, model: null } as const;
const choose = (sizes: Record<string, number>, request = {}) =>
  chooseParts(
    Object.entries(sizes).map(([path, bytes]) => ({ path, bytes })),
    { named: {}, asked: [], limits, auditors: 2, rate: 1, ...request },
  );
const names = ({ parts }) => parts.map(({ name }) => name);
const SHOP = {
  "README.md": 100,
  "api/a.js": 50_000,
  "docs/a.md": 100,
  "web/flat/a.js": 90_000,
  "web/flat/b.js": 90_000,
  "web/pages/a.js": 40_000,
  "web/vendor.js": 500_000,
};

test("tiny folders are merged and huge ones split", () => {
  const chosen = choose(SHOP);
  expect(names(chosen)).toEqual(["api", "web/flat (1/2)", "web/flat (2/2)", "web/pages", "., docs"]);
  expect(chosen.leftOut).toEqual([{ path: "web/vendor.js", reason: "too large" }]);
});

test("any folder can be asked for, and an unknown part names the known ones", () => {
  expect(names(choose(SHOP, { asked: ["./docs/", "docs", "web/pages", "."] }))).toEqual(["docs", "web/pages", "."]);
  expect(() => choose(SHOP, { asked: ["ap"] })).toThrow(/"ap".*: \., api, docs, web\./);
  expect(() => choose(SHOP, { asked: ["constructor"], named: { server: ["api"] } })).toThrow(/yaml are: server\./);
});

test("what the budget cannot read is listed", () => {
  const chosen = choose(SHOP, { limits: { ...limits, tokens: 120_000 } });
  expect(names(chosen)).toEqual(["api", "., docs"]);
  expect(chosen.leftOut).toContainEqual({ path: "web/pages/a.js", reason: "over the budget" });
});

test.each([
  [0.4, ["api", "., docs"]],
  [0.01, ["., docs"]],
])("a cap of $%d is not spread so thin that no job can start", (usd, parts) => {
  expect(names(choose(SHOP, { limits: { ...limits, usd } }))).toEqual(parts);
});

test("each file is in one part or is listed, and parts are bounded", () => {
  const folder = fc.array(fc.constantFrom("a", "b", "a b", "ab"), { maxLength: 4 });
  const files = fc.array(fc.tuple(folder, fc.integer({ min: 1, max: 140_000 })), { maxLength: 150, size: "max" });
  fc.assert(
    fc.property(files, (list) => {
      const sizes = Object.fromEntries(list.map(([path, bytes], index) => [[...path, index].join("/"), bytes]));
      const { parts, leftOut } = choose(sizes, { limits: { ...limits, tokens: 5e7, requests: 1e4 } });
      const told = [...parts.flatMap(({ paths }) => paths), ...leftOut.map(({ path }) => path)];
      expect(told.sort()).toEqual(Object.keys(sizes).sort());
      expect(parts.length).toBeLessThanOrEqual(40);
      expect(parts.filter(({ bytes }) => bytes > MAX_PART_BYTES)).toEqual([]);
    }),
    { seed: 6, numRuns: 50 },
  );
});

test.each(PROVIDERS)("the default models of %s have prices", (provider) => {
  for (const model of AUDIT_MODELS[provider]) expect(findPrice(provider, model, {})?.base.input).toBeGreaterThan(0);
});

test("a model goes to a provider that sells it", () => {
  expect(chooseAuditors(["gpt-6-luna", "mine", " mine"], ["anthropic", "openai"], BUILTIN)).toEqual([
    { model: "gpt-6-luna", provider: "openai" },
    { model: "mine", provider: "anthropic" },
  ]);
});
