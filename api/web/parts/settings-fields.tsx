import { INHERITABLE_KEYS } from "../../../domain/inheritance/configuration.ts";
import { PROVIDER_NAMES } from "../../../domain/providers.ts";
import type { Settings } from "../../../domain/settings.ts";
import type { Fields } from "../page.ts";
import { CODECS, type Codec } from "./settings-codecs.ts";

const { text, optionalText, whole, optionalWhole, cap, flag, autoIfTicked, list, json } = CODECS;

const YES_NO = { false: "No", true: "Yes" };
const BY_RUNTIME = { "": "The runtime's default", ...YES_NO };
export const DELIVERY_LABELS = { commit: "A commit on the branch", pull_request: "A new pull request" };

export interface Setting {
  label: string;
  codec?: Codec;
  hint?: string;
  options?: Fields;
  kind?: "area" | "checkbox";
}
export type Group = Partial<Record<keyof Settings, Setting>>;

export const ENVIRONMENT_FIELD = {
  label: "Install dependencies, so that reviews can run the tests",
  kind: "checkbox",
  hint: "In a jail that can download from this instance's package registries, and reach nothing else.",
} as const;

export const MAIN = {
  usd_per_day: { label: "Dollars per day", codec: cap, hint: "Empty for no cap." },
  daily_limit: { label: "Runs per day", codec: whole, hint: "Reviews, fixes, answers and audits all count." },
  provider: { label: "Provider", codec: optionalText, options: { "": "The payer's first key", ...PROVIDER_NAMES } },
  model: { label: "Model", codec: optionalText, hint: "Empty for the provider's default." },
  trigger: {
    label: "Trigger",
    options: { push: "On opening and each push", open: "On opening", request: "Only when asked" },
  },
  environment: { ...ENVIRONMENT_FIELD, codec: autoIfTicked },
} satisfies Group;

const LIMITS = {
  usd_per_review: { label: "Dollars per review", codec: cap, hint: "Empty for no cap." },
  unpriced_models: {
    label: "A model with no price",
    options: { allow: "Runs outside the default dollar caps", refuse: "Is refused under any dollar cap" },
    hint: "A cap of any other amount always refuses it.",
  },
  reviews_per_author_per_hour: {
    label: "Reviews per author per hour",
    codec: optionalWhole,
    hint: "Empty for no cap.",
  },
  tokens_per_review: { label: "Tokens per review", codec: whole },
  requests_per_review: { label: "Requests per review", codec: whole },
  minutes_per_review: { label: "Minutes per review", codec: whole },
  time_zone: { label: "Time zone", hint: "The day resets at its midnight." },
} satisfies Group;

const TRIGGERS = {
  mode: { label: "The check", options: { gate: "Fails on a blocking finding", advisory: "Only advises" } },
  block_on: {
    label: "The check fails on",
    options: { any: "Any blocking finding", reproduced: "Blocking findings that are reproduced" },
    hint: "A secret that the analyzers found always blocks, and so does a finding that could not be put to the test.",
  },
  authors: { label: "Authors", options: { all: "People and agents", people: "People", agents: "Agents" } },
  drafts: { label: "Review drafts", codec: flag, options: YES_NO },
  trusted_authors: {
    label: "Trusted authors",
    codec: list,
    hint: "Logins that are reviewed without write access, with commas between.",
  },
} satisfies Group;

const REVIEWER = {
  runtime: {
    label: "Runtime",
    options: {
      builtin: "Built-in agent",
      "claude-code": "Claude Code",
      codex: "Codex",
      custom: "Custom command",
      static: "Analyzers only, no model",
    },
  },
  agent: { label: "Agent account" },
  effort: {
    label: "Effort",
    codec: optionalText,
    options: { "": "The default for the model", low: "Low", medium: "Medium", high: "High" },
    hint: "How hard the model thinks. More takes longer and costs more.",
  },
  verify: { label: "Check findings a second time", codec: flag, options: BY_RUNTIME },
  analyzers: { label: "Run static analyzers", codec: flag, options: BY_RUNTIME },
  command: {
    label: "Custom command",
    codec: optionalText,
    kind: "area",
    hint: "For the custom runtime. It runs in the jail.",
  },
  prices: {
    label: "Prices",
    codec: json,
    kind: "area",
    hint: 'Dollars per million tokens: {"my-model": {"input": 3, "output": 15}}',
  },
} satisfies Group;

const FIXES = {
  autofix: { label: "Fix findings without being asked", codec: flag, options: YES_NO },
  fix_approval: { label: "A patch waits for approval", codec: flag, options: YES_NO },
  fix_delivery: { label: "A fix arrives as", options: DELIVERY_LABELS },
} satisfies Group;

/** The rarer settings, by the title of their fold. */
export const FOLDS = {
  "More limits": LIMITS,
  "What is reviewed, and what blocks": TRIGGERS,
  Reviewer: REVIEWER,
  Fixes: FIXES,
};
/** The type makes sure that every setting has a field. */
const SETTINGS: Record<keyof Settings, Setting> = { ...MAIN, ...LIMITS, ...TRIGGERS, ...REVIEWER, ...FIXES };

/** The name of the checkbox that has a setting go back to inheriting. */
export const inheritField = (key: string) => `inherit-${key}`;

/** The body that the API takes. A value that was inherited stays so unless it was changed. */
export function settingsIn(fields: Fields) {
  const isTyped = (key: string) => !fields[inheritField(key)] && !fields[inheritField("all")];
  const values = Object.entries(SETTINGS)
    .filter(([key, { kind }]) => isTyped(key) && (key in fields || kind === "checkbox"))
    .map(([key, { codec = text }]) => [key, codec.read(fields[key]?.trim() ?? "")]);
  return {
    ...Object.fromEntries(values),
    ...(!fields[inheritField("enabled")] && { enabled: fields.enabled === "true" }),
    payer: fields.payer,
    inherited: INHERITABLE_KEYS.filter((key) => key !== "payer" || fields.payer),
    accept_terms: Boolean(fields.accept_terms),
    if_version: fields.if_version ? whole.read(fields.if_version) : undefined,
  };
}
