import { EventEmitter, once } from "node:events";
import pLimit from "p-limit";
import { type Grant, hasDefaultCap, type Usage } from "../../domain/spend/budget.ts";
import { type Charge, chargeFor, NO_CHARGE } from "../../domain/spend/charge.ts";
import { Meter, type MeterDecision } from "../../domain/spend/meter.ts";
import type { PreparedRequest } from "../../domain/spend/request.ts";
import type { Route } from "../../domain/spend/routes.ts";
import type { FailedRequest } from "../../domain/upstream/provider-failure.ts";
import type { Journal } from "../db/journal.ts";
import type { AgentConnection } from "./agent-connection.ts";
import { budgetHeaders, headersForProvider } from "./headers.ts";
import type { OutageWatch } from "./outage-watch.ts";
import { Relay } from "./relay.ts";
import type { Upstream } from "./upstream.ts";

/** A check made before each booking, one at a time. Resolves with null to allow it, or with why the jail must stop. */
export type Permit = (booking: Charge, meter: Pick<Meter, "spent" | "booked">) => Promise<string | null>;

export interface SpendGateOptions {
  grant: Grant;
  journal: Journal;
  /** Set if the run waits for a provider that is down, in place of failing. */
  watch?: OutageWatch;
  permit?: Permit;
  /** Called once, when a limit is hit or the grant turns out to be closed. It should kill the jail. */
  onStop(message: string): void;
  /** This grant's settled total, after each request. */
  onSpend?(usage: Usage): void;
}

const GRANT_CLOSED = "The run's budget was withdrawn from this jail, so it was stopped.";

/** The only way to a provider: ask the permit, book, make the booking durable, send, settle. */
export class SpendGate {
  /** The message of the limit that stopped the jail. */
  limit: string | null = null;
  /** How the latest model request went. */
  latest: { sequence: number; failure: FailedRequest | null } = { sequence: 0, failure: null };
  private readonly meter: Meter;
  private readonly oneAtATime = pLimit(1);
  private readonly events = new EventEmitter<{ settled: [] }>();

  constructor(private readonly options: SpendGateOptions) {
    this.meter = new Meter(options.grant);
  }

  async send(agent: AgentConnection, route: Route, upstream: Upstream, request: PreparedRequest, signal: AbortSignal) {
    if (this.limit !== null) return this.stop(agent, this.limit);
    const { journal } = this.options;
    const { booking, body, bodyWithoutTier } = request;
    const watched = booking && body ? this.options.watch?.begin(route, body) : undefined;
    if (watched && "answer" in watched) {
      const { status, headers, text } = watched.answer;
      return agent.answer(status, { ...headers, ...budgetHeaders(this.meter.left, NO_CHARGE) }, text);
    }
    const decision = await this.oneAtATime(() => this.book(agent, booking ?? NO_CHARGE, signal));
    if (!decision) return;
    const isOpen = await journal.commit().catch(() => null);
    if (decision.limit !== null) return this.stop(agent, decision.limit);

    const { sequence } = decision.entry;
    if (!isOpen) {
      this.settle(sequence, NO_CHARGE);
      if (isOpen === false) return this.stop(agent, GRANT_CLOSED);
      return agent.fail(503, "The request was not sent, because its booking could not be recorded.");
    }

    const relay = new Relay(
      upstream,
      agent,
      () => budgetHeaders(this.meter.left, decision.entry),
      watched !== undefined,
    );
    const headers = headersForProvider(agent.request.headers);
    const relayed = await relay.run({ path: route.path, headers, body, bodyWithoutTier, signal });
    const { outcome, failure, finish } = relayed;
    this.settle(sequence, booking ? chargeFor(booking, outcome) : NO_CHARGE);
    if (booking && sequence > this.latest.sequence) {
      this.latest = {
        sequence,
        failure: failure && { provider: route.provider, endpoint: route.endpoint, ...failure },
      };
    }
    await watched?.onRelayed(sequence, relayed);
    finish();
  }

  /** Null when the agent was refused, or hung up while it waited. */
  private async book(agent: AgentConnection, booking: Charge, signal: AbortSignal): Promise<MeterDecision | null> {
    const { grant, permit, journal } = this.options;
    while (hasDefaultCap(grant.allowance) && this.meter.fitsOnceOthersSettle(booking))
      await once(this.events, "settled", { signal });
    const refusal = this.limit ?? (permit ? await permit(booking, this.meter) : null);
    if (refusal !== null) this.stop(agent, refusal);
    if (refusal !== null || agent.isGone) return null;
    const decision = this.meter.book(booking);
    if (decision.entry) journal.add(decision.entry);
    return decision;
  }

  private settle(sequence: number, charge: Charge): void {
    const { journal, onSpend } = this.options;
    journal.add(this.meter.settle(sequence, charge));
    // Nothing waits for this: until it is durable the booking stands, and a failed write goes out with the next.
    journal.commit().catch(() => {});
    onSpend?.(this.meter.spent);
    this.events.emit("settled");
  }

  private stop(agent: AgentConnection, message: string): void {
    agent.refuse(429, message);
    if (this.limit !== null) return;
    this.limit = message;
    this.options.onSpend?.(this.meter.spent);
    this.options.onStop(message);
  }
}
