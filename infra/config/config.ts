import type { SignInLimits } from "../../domain/identity.ts";
import type { OpenAiApi, Provider } from "../../domain/providers.ts";

/** The service's timings, in one place so that tests can shorten them. */
export interface Durations {
  heartbeatSeconds: number;
  /** After a push has cancelled a review, how long the branch must go without a push before the next begins. */
  quietMs: number;
  sweepSeconds: number;
  /** How often a hosted repository is polled for events whose webhooks were missed. */
  catchUpMs: number;
  /** How long a person's permission on a forge is cached. */
  accessMs: number;
  /** The window of the limit per author, and how long a run waits for an outage to end. */
  hourMs: number;
  approvalMs: number;
  /** How long a worker that is asked to stop lets its jails run on, before it leaves them to another worker. */
  shutdownSeconds: number;
  /** The length of history at which a pull request's workflow continues as new. */
  mostEvents?: number;
}

export const DEFAULT_DURATIONS: Durations = {
  heartbeatSeconds: 30,
  quietMs: 2000,
  sweepSeconds: 60,
  catchUpMs: 600_000,
  accessMs: 60_000,
  hourMs: 3_600_000,
  approvalMs: 30 * 86_400_000,
  shutdownSeconds: 15,
};

/** Single sign-on with OpenID Connect. */
export interface OidcConfig extends SignInLimits {
  issuer: string;
  clientId: string;
  clientSecret: string;
  groupsClaim: string;
  /** Whether to believe that an address is verified. Null decides by the kind of provider. */
  trustsEmail: boolean | null;
  /** Null asks for the usual ones that the provider has. */
  scopes: string | null;
}

export interface Config {
  home: string;
  host: string;
  port: number;
  /** Without a final slash. */
  publicUrl: string;
  /** Lower case. */
  admins: string[];
  proxySecret: string | null;
  oidc: OidcConfig | null;
  smtpUrl: string | null;
  mailFrom: string;
  taskQueue: string;
  /** How many jails this worker runs at once. */
  maxJails: number;
  retention: { transcriptDays: number; mirrorDays: number };
  /** The cap on the stored environments of one home. */
  environmentBytes: number;
  /** The linters that a worker may install and run, by name. */
  extraAnalyzers: string[];
  metricsToken: string | null;
  /** Where links to Temporal's web UI lead. */
  temporalUi: string | null;
  /** A server of that UI, which Assay shows to instance admins under its own address. */
  temporalUiUpstream: string | null;
  /** Each provider's base address. */
  upstreams: Record<Provider, string>;
  /** Null lets the model and the address decide. */
  openAiApi: OpenAiApi | null;
  durations: Durations;
  logLevel: string;
  /** Requests a minute: for each caller, and with wrong credentials from each address. */
  rateLimits: { requests: number; failures: number };
}

export function jailQueueOf({ taskQueue }: Config): string {
  return `${taskQueue}-jails`;
}

export function daysAgo(days: number): Date {
  return new Date(Date.now() - days * 86_400_000);
}
