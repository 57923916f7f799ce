import { invalid } from "../../../domain/errors.ts";
import { PROVIDER_NAMES } from "../../../domain/providers.ts";
import type { Settings } from "../../../domain/settings.ts";
import type { Fields } from "../page.ts";
import { Card } from "./basics.tsx";
import { Field } from "./form.tsx";

/** Turns a setting into the text of its field, and back. */
interface Codec {
  write(value: unknown): string;
  read(text: string, name: string): unknown;
}

const plain = (value: unknown) => String(value ?? "");
const text: Codec = { write: plain, read: (typed) => typed || undefined };
const number: Codec = {
  write: plain,
  read: (typed) => (typed ? Number(typed.replace(/,(?=\d{3}\b)/g, "")) : undefined),
};
const cap: Codec = { write: plain, read: (typed, name) => number.read(typed, name) ?? null };
const flag: Codec = { write: plain, read: (typed) => (typed ? typed === "true" : undefined) };
const autoIfTicked: Codec = {
  write: (value) => (value === "auto" ? "on" : ""),
  read: (typed) => (typed ? "auto" : "off"),
};
const list: Codec = {
  write: (value) => [value].flat().join(", "),
  read: (typed) => typed.split(/[\s,]+/).filter(Boolean),
};
const json: Codec = {
  write: (value) => JSON.stringify(value).replace(/^\{\}$/, ""),
  read(typed, name) {
    try {
      return typed ? JSON.parse(typed) : undefined;
    } catch {
      throw invalid(name, `\`${name}\` must be JSON, such as {"my-model": {"input": 3, "output": 15}}.`);
    }
  },
};

const YES_NO = { false: "No", true: "Yes" };
const BY_RUNTIME = { "": "The runtime's default", ...YES_NO };
export const DELIVERY_LABELS = { commit: "A commit on the branch", pull_request: "A new pull request" };

interface Setting {
  label: string;
  codec?: Codec;
  hint?: string;
  options?: Fields;
  kind?: "area" | "checkbox";
}
type Group = Record<string, Setting>;

export const ENVIRONMENT_FIELD = {
  label: "Install dependencies, so that reviews can run the tests",
  kind: "checkbox",
  hint: "In a jail that can download from this instance's package registries, and reach nothing else.",
} as const;

const LIMITS = {
  usd_per_day: { label: "Dollars per day", codec: cap, hint: "Empty for no cap." },
  usd_per_review: { label: "Dollars per review", codec: cap, hint: "Empty for no cap." },
  unpriced_models: {
    label: "A model with no price",
    options: { allow: "Runs outside the default dollar caps", refuse: "Is refused under any dollar cap" },
    hint: "A cap of any other amount always refuses it.",
  },
  daily_limit: { label: "Reviews and fixes per day", codec: number },
  reviews_per_author_per_hour: { label: "Reviews per author per hour", codec: number, hint: "Empty for no cap." },
  tokens_per_review: { label: "Tokens per review", codec: number },
  requests_per_review: { label: "Requests per review", codec: number },
  minutes_per_review: { label: "Minutes per review", codec: number },
  time_zone: { label: "Time zone", hint: "The day resets at its midnight." },
} satisfies Group;

const TRIGGERS = {
  trigger: {
    label: "Trigger",
    options: { push: "On opening and each push", open: "On opening", request: "Only when asked" },
  },
  mode: { label: "The check", options: { gate: "Fails on a blocking finding", advisory: "Only advises" } },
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
  provider: { label: "Provider", options: { "": "The payer's first key", ...PROVIDER_NAMES } },
  model: { label: "Model", hint: "Empty for the provider's default." },
  effort: {
    label: "Effort",
    options: { "": "The default for the model", low: "Low", medium: "Medium", high: "High" },
    hint: "How hard the model thinks. More takes longer and costs more.",
  },
  verify: { label: "Check findings a second time", codec: flag, options: BY_RUNTIME },
  analyzers: { label: "Run static analyzers", codec: flag, options: BY_RUNTIME },
  command: { label: "Custom command", kind: "area", hint: "For the custom runtime. It runs in the jail." },
  prices: {
    label: "Prices",
    codec: json,
    kind: "area",
    hint: 'Dollars per million tokens: {"my-model": {"input": 3, "output": 15}}',
  },
} satisfies Group;

const EVIDENCE = {
  environment: { ...ENVIRONMENT_FIELD, codec: autoIfTicked },
  block_on: {
    label: "The check fails on",
    options: { any: "Any blocking finding", reproduced: "Blocking findings that are reproduced" },
    hint: "A secret that the analyzers found always blocks, and so does a finding that could not be put to the test.",
  },
} satisfies Group;

const FIXES = {
  autofix: { label: "Fix findings without being asked", codec: flag, options: YES_NO },
  fix_approval: { label: "A patch waits for approval", codec: flag, options: YES_NO },
  fix_delivery: { label: "A fix arrives as", options: DELIVERY_LABELS },
} satisfies Group;

const GROUPS = { Limits: LIMITS, "When to review": TRIGGERS, Reviewer: REVIEWER, Evidence: EVIDENCE, Fixes: FIXES };
/** The type makes sure that every setting has a field. */
const SETTINGS: Record<keyof Settings, Setting> = { ...LIMITS, ...TRIGGERS, ...REVIEWER, ...EVIDENCE, ...FIXES };

export function SettingsFields({ settings }: { settings: Record<string, unknown> }) {
  return Object.entries<Group>(GROUPS).map(([title, group]) => (
    <Card title={title}>
      <div class="grid">
        {Object.entries(group).map(([name, { codec = text, ...field }]) => (
          <Field name={name} value={codec.write(settings[name])} {...field} />
        ))}
      </div>
    </Card>
  ));
}

/** The body that the API takes. An empty field takes its default, but an empty dollar cap is none. */
export function settingsIn(fields: Fields) {
  const values = Object.entries(SETTINGS).map(([name, { codec = text }]) => [
    name,
    codec.read(fields[name]?.trim() ?? "", name),
  ]);
  return {
    ...Object.fromEntries(values),
    enabled: fields.enabled === "true",
    accept_terms: Boolean(fields.accept_terms),
  };
}
