import { invalid } from "../../../domain/errors.ts";
import { PROVIDER_NAMES } from "../../../domain/providers.ts";
import type { Settings } from "../../../domain/settings.ts";
import type { Fields } from "../page.ts";
import { Card } from "./basics.tsx";
import { Field } from "./form.tsx";

const GROUPS = ["Limits", "When to review", "Reviewer", "Fixes"] as const;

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
  group: (typeof GROUPS)[number];
  label: string;
  codec: Codec;
  hint?: string;
  options?: Fields;
  kind?: "area";
}

const SETTINGS: Record<keyof Settings, Setting> = {
  usd_per_day: { group: "Limits", label: "Dollars per day", codec: cap, hint: "Empty for no cap." },
  usd_per_review: { group: "Limits", label: "Dollars per review", codec: cap, hint: "Empty for no cap." },
  unpriced_models: {
    group: "Limits",
    label: "A model with no price",
    codec: text,
    options: { allow: "Runs outside the default dollar caps", refuse: "Is refused under any dollar cap" },
    hint: "A cap of any other amount always refuses it.",
  },
  daily_limit: { group: "Limits", label: "Reviews and fixes per day", codec: number },
  reviews_per_author_per_hour: {
    group: "Limits",
    label: "Reviews per author per hour",
    codec: number,
    hint: "Empty for no cap.",
  },
  tokens_per_review: { group: "Limits", label: "Tokens per review", codec: number },
  requests_per_review: { group: "Limits", label: "Requests per review", codec: number },
  minutes_per_review: { group: "Limits", label: "Minutes per review", codec: number },
  time_zone: { group: "Limits", label: "Time zone", codec: text, hint: "The day resets at its midnight." },
  trigger: {
    group: "When to review",
    label: "Trigger",
    codec: text,
    options: { push: "On opening and each push", open: "On opening", request: "Only when asked" },
  },
  mode: {
    group: "When to review",
    label: "The check",
    codec: text,
    options: { auth: "Fails on a blocking finding", advisory: "Only advises" },
  },
  authors: {
    group: "When to review",
    label: "Authors",
    codec: text,
    options: { all: "People and agents", people: "People", agents: "Agents" },
  },
  drafts: { group: "When to review", label: "Review drafts", codec: flag, options: YES_NO },
  trusted_authors: {
    group: "When to review",
    label: "Trusted authors",
    codec: list,
    hint: "Logins that are reviewed without write access, with commas between.",
  },
  runtime: {
    group: "Reviewer",
    label: "Runtime",
    codec: text,
    options: {
      builtin: "Built-in agent",
      "claude-code": "Claude Code",
      codex: "Codex",
      custom: "Custom command",
      static: "Analyzers only, no model",
    },
  },
  agent: { group: "Reviewer", label: "Agent account", codec: text },
  provider: {
    group: "Reviewer",
    label: "Provider",
    codec: text,
    options: { "": "The payer's first key", ...PROVIDER_NAMES },
  },
  model: { group: "Reviewer", label: "Model", codec: text, hint: "Empty for the provider's default." },
  effort: {
    group: "Reviewer",
    label: "Effort",
    codec: text,
    options: { "": "The default for the model", low: "Low", medium: "Medium", high: "High" },
    hint: "How hard the model thinks. More takes longer and costs more.",
  },
  verify: { group: "Reviewer", label: "Check findings a second time", codec: flag, options: BY_RUNTIME },
  analyzers: { group: "Reviewer", label: "Run static analyzers", codec: flag, options: BY_RUNTIME },
  command: {
    group: "Reviewer",
    label: "Custom command",
    codec: text,
    kind: "area",
    hint: "For the custom runtime. It runs in the jail.",
  },
  prices: {
    group: "Reviewer",
    label: "Prices",
    codec: json,
    kind: "area",
    hint: 'Dollars per million tokens: {"my-model": {"input": 3, "output": 15}}',
  },
  autofix: { group: "Fixes", label: "Fix findings without being asked", codec: flag, options: YES_NO },
  fix_approval: { group: "Fixes", label: "A patch waits for approval", codec: flag, options: YES_NO },
  fix_delivery: { group: "Fixes", label: "A fix arrives as", codec: text, options: DELIVERY_LABELS },
};

export function SettingsFields({ settings }: { settings: Record<string, unknown> }) {
  const fieldsOf = (wanted: string) =>
    Object.entries(SETTINGS).map(
      ([name, { group, codec, ...field }]) =>
        group === wanted && <Field name={name} value={codec.write(settings[name])} {...field} />,
    );
  return (
    <>
      {GROUPS.map((group) => (
        <Card title={group}>
          <div class="grid">{fieldsOf(group)}</div>
        </Card>
      ))}
    </>
  );
}

/** The body that the API takes. An empty field takes its default, but an empty dollar cap is none. */
export function settingsIn(fields: Fields) {
  const values = Object.entries(SETTINGS).map(([name, { codec }]) => [
    name,
    codec.read(fields[name]?.trim() ?? "", name),
  ]);
  return {
    ...Object.fromEntries(values),
    enabled: fields.enabled === "true",
    accept_terms: Boolean(fields.accept_terms),
  };
}
