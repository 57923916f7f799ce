import { isIPv6 } from "node:net";
import { loginSchema } from "../../domain/access.ts";
import { parseExtraAnalyzers } from "../../domain/analyzers/linters/registry.ts";
import { parseRegistryList } from "../../domain/environment/registries.ts";
import { UserError } from "../../domain/errors.ts";
import { type Range, wholeNumberIn } from "../../domain/limits.ts";
import { assayHome } from "../system/home.ts";
import { type Config, DEFAULT_DURATIONS, type Durations } from "./config.ts";
import { readOpenAiApi, upstreamUrl } from "./model-upstreams.ts";
import { readOidc } from "./read-oidc.ts";

type Env = NodeJS.ProcessEnv;

const LOG_LEVELS = ["debug", "info", "warn", "error", "silent"];
const DAYS = { min: 1, max: 36_500 };
const PORTS = { min: 0, max: 65_535 };
const RATES = { min: 1, max: 100_000_000 };

/** An empty variable counts as unset. */
export function variable(env: Env, name: string): string | null {
  return env[name]?.trim() || null;
}

function wholeNumber<Default>(env: Env, name: string, range: Range, fallback: Default): number | Default {
  const text = variable(env, name);
  if (text === null) return fallback;
  if (/^\d+$/.test(text) && Number(text) >= range.min && Number(text) <= range.max) return Number(text);
  throw new UserError(`${name} must be ${wholeNumberIn(range)}.`);
}

export function readListener(env: Env): Pick<Config, "host" | "port"> {
  const host = variable(env, "ASSAY_HOST") ?? "127.0.0.1";
  return { host, port: wholeNumber(env, "ASSAY_PORT", PORTS, 4180) };
}

/** Null unless asked for, since several workers may share a machine. */
export function readWorkerListener(env: Env): Pick<Config, "host" | "port"> | null {
  const port = wholeNumber(env, "ASSAY_WORKER_PORT", PORTS, null);
  return port === null ? null : { host: readListener(env).host, port };
}

export function readEnvironmentBytes(env: Env): number {
  return 2 ** 20 * wholeNumber(env, "ASSAY_ENVIRONMENTS_MB", { min: 1, max: 100_000_000 }, 10_240);
}

/** Where this machine reaches a listener. */
export function urlOf(host: string, port: number): string {
  const reachable = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host;
  return `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${port}`;
}

function publicUrl(env: Env, host: string, port: number): string {
  const given = variable(env, "ASSAY_PUBLIC_URL");
  if (given === null) return urlOf(host, port);
  const url = /^https?:\/\//i.test(given) && URL.canParse(given) ? new URL(given) : null;
  if (url && url.href === `${url.origin}${url.pathname}`) return url.href.replace(/\/+$/, "");
  throw new UserError("ASSAY_PUBLIC_URL must be an http or https address, such as https://assay.example.com.");
}

function admins(env: Env): string[] {
  const logins = (env.ASSAY_ADMINS ?? "").split(",").flatMap((login) => login.trim().toLowerCase() || []);
  const wrong = logins.find((login) => !loginSchema.safeParse(login).success);
  if (wrong) throw new UserError(`ASSAY_ADMINS must be logins separated by commas, and "${wrong}" is not a login.`);
  return logins;
}

function address(env: Env, name: string, schemes: string[], example: string): string | null {
  const url = variable(env, name);
  if (url === null || (new RegExp(`^(${schemes.join("|")})://`, "i").test(url) && URL.canParse(url))) return url;
  throw new UserError(`${name} must be an ${schemes.join(" or ")} address, such as ${example}.`);
}

function logLevel(env: Env): string {
  const level = variable(env, "ASSAY_LOG_LEVEL")?.toLowerCase() ?? "info";
  if (LOG_LEVELS.includes(level)) return level;
  throw new UserError(`ASSAY_LOG_LEVEL must be one of ${LOG_LEVELS.join(", ")}.`);
}

function durations(env: Env): Durations {
  const defaults = DEFAULT_DURATIONS;
  const seconds = (name: string, min: number, max: number, unset: number) =>
    wholeNumber(env, name, { min, max }, unset);
  return {
    ...defaults,
    heartbeatSeconds: seconds("ASSAY_HEARTBEAT_SECONDS", 3, 3600, defaults.heartbeatSeconds),
    sweepSeconds: seconds("ASSAY_SWEEP_SECONDS", 1, 3600, defaults.sweepSeconds),
    catchUpMs: 1000 * seconds("ASSAY_CATCH_UP_SECONDS", 1, 86_400, defaults.catchUpMs / 1000),
    shutdownSeconds: seconds("ASSAY_SHUTDOWN_SECONDS", 0, 86_400, defaults.shutdownSeconds),
  };
}

/** `boundPort` is the port that the listener got, which ASSAY_PORT=0 leaves open. */
export function readConfig(env: Env, boundPort?: number): Config {
  const { host, port: wanted } = readListener(env);
  const port = boundPort ?? wanted;
  // Each set-up reads it again, but a mistake should show at the start.
  parseRegistryList(env.ASSAY_REGISTRIES);
  return {
    home: assayHome(env),
    host,
    port,
    publicUrl: publicUrl(env, host, port),
    admins: admins(env),
    proxySecret: variable(env, "ASSAY_PROXY_SECRET"),
    oidc: readOidc((name) => variable(env, name)),
    smtpUrl: address(env, "SMTP_URL", ["smtp", "smtps"], "smtp://user:password@mail.example.com:587"),
    mailFrom: variable(env, "ASSAY_MAIL_FROM") ?? "Assay <assay@localhost>",
    taskQueue: "assay",
    retention: {
      transcriptDays: wholeNumber(env, "ASSAY_TRANSCRIPT_DAYS", DAYS, 90),
      mirrorDays: wholeNumber(env, "ASSAY_MIRROR_DAYS", DAYS, 30),
    },
    environmentBytes: readEnvironmentBytes(env),
    extraAnalyzers: parseExtraAnalyzers(env.ASSAY_EXTRA_ANALYZERS),
    metricsToken: variable(env, "ASSAY_METRICS_TOKEN"),
    maxJails: wholeNumber(env, "ASSAY_MAX_JAILS", { min: 1, max: 1000 }, 16),
    temporalUi: variable(env, "ASSAY_TEMPORAL_UI"),
    temporalUiUpstream: address(env, "ASSAY_TEMPORAL_UI_UPSTREAM", ["http"], "http://temporal-ui:8080"),
    upstreams: {
      anthropic: upstreamUrl("anthropic", env),
      openai: upstreamUrl("openai", env),
      openrouter: upstreamUrl("openrouter", env),
    },
    openAiApi: readOpenAiApi(env),
    durations: durations(env),
    logLevel: logLevel(env),
    rateLimits: {
      requests: wholeNumber(env, "ASSAY_RATE_LIMIT", RATES, 12_000),
      failures: wholeNumber(env, "ASSAY_AUTH_FAILURE_LIMIT", RATES, 60),
    },
  };
}
