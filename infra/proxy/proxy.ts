import { createServer } from "node:http";
import type { Duplex } from "node:stream";
import { CHECKPOINTS_PATH } from "../../domain/jail-protocol.ts";
import type { JsonObject } from "../../domain/json.ts";
import { PROVIDER_NAMES, PROVIDERS, type Provider } from "../../domain/providers.ts";
import { hasDefaultCap } from "../../domain/spend/budget.ts";
import { type Prices, priceFinder } from "../../domain/spend/prices.ts";
import { parseRequest, prepareRequest, type RequestPolicy } from "../../domain/spend/request.ts";
import { findRoute, Refusal, type Route } from "../../domain/spend/routes.ts";
import type { UpstreamAddress } from "../../domain/upstream/address.ts";
import type { ProviderTrouble } from "../../domain/upstream/provider-failure.ts";
import type { CheckpointLog } from "../db/checkpoints.ts";
import { AgentConnection, errorBody } from "./caller.ts";
import { type GateOptions, SpendGate } from "./gate.ts";
import { DEFAULT_TIMEOUTS, type ProxyTimeouts } from "./timeouts.ts";
import { Turns } from "./turns.ts";
import { Upstream } from "./upstream.ts";

export interface ProxyOptions extends GateOptions {
  upstreams: Partial<Record<Provider, UpstreamAddress>>;
  /** Empty allows any. */
  models: string[];
  prices: Prices;
  timeouts?: Partial<ProxyTimeouts>;
  /** Given only to an agent that can resume. */
  checkpoints?: CheckpointLog;
  /** Awaited once a request is parsed, before it is checked and sent. */
  onRequest?(request: JsonObject): Promise<void>;
}

export interface ProxyReport {
  /** The message that `onStop` was given. */
  limit: string | null;
  /** Set only if the latest model request failed. */
  providerFailure: ProviderTrouble | null;
  /** The reason for the latest 403. */
  refusal: string | null;
}

export interface Proxy {
  accept(connection: Duplex): void;
  /** Stops taking requests, reads the answers in flight on and settles them. Rejects if the journal cannot be written. */
  close(options?: { drainMs?: number }): Promise<ProxyReport>;
}

const MAX_AT_PROVIDER = 8;
const MAX_WAITING = 1024;
const MAX_CONNECTIONS = 1024;
const NO_TUNNELS = "The proxy does not forward upgrades or tunnels.";

export function createProxy(options: ProxyOptions): Proxy {
  return new MeteredProxy(options);
}

class MeteredProxy implements Proxy {
  private readonly server = createServer({ keepAliveTimeout: 0, requireHostHeader: false });
  private readonly connections = new Set<Duplex>();
  private readonly upstreams = new Map<Provider, Upstream>();
  private readonly turns = new Turns(MAX_AT_PROVIDER);
  private readonly inFlight = new Set<Promise<void>>();
  private readonly timeouts: ProxyTimeouts;
  private readonly policy: RequestPolicy;
  private readonly gate: SpendGate;
  private refusal: string | null = null;
  private closing: Promise<ProxyReport> | null = null;

  constructor(private readonly options: ProxyOptions) {
    this.timeouts = { ...DEFAULT_TIMEOUTS, ...options.timeouts };
    const { runLimits } = options.grant;
    this.policy = {
      models: options.models,
      priceOf: priceFinder(options.prices),
      dollarCap: options.grant.allowance.usd !== null,
      allowsUnpriced: options.grant.allowance.allowsUnpriced,
      // Of the whole run, so that a jail that is launched again sends the same bodies and gets its saved answers.
      mostOutputUsd: hasDefaultCap(runLimits) ? (runLimits.usd ?? 0) / 2 : undefined,
    };
    this.gate = new SpendGate(options);
    for (const provider of PROVIDERS) {
      const address = options.upstreams[provider];
      if (address) this.upstreams.set(provider, new Upstream(provider, address, this.timeouts));
    }
    this.server.on("request", (request, response) => void this.serve(new AgentConnection(request, response)));
    for (const event of ["upgrade", "connect"]) {
      this.server.on(event, (_request, connection: Duplex) => this.refuseTunnel(connection));
    }
  }

  readonly accept = (connection: Duplex): void => {
    connection.on("error", () => connection.destroy());
    if (this.closing || connection.destroyed || this.connections.size >= MAX_CONNECTIONS) {
      connection.destroy();
      return;
    }
    this.connections.add(connection);
    // Each pipelined request listens to its connection, and MAX_WAITING bounds those.
    connection.setMaxListeners(0).once("close", () => this.connections.delete(connection));
    this.server.emit("connection", connection);
  };

  close({ drainMs = this.timeouts.drainMs } = {}): Promise<ProxyReport> {
    this.closing ??= this.drain(drainMs);
    return this.closing;
  }

  private async serve(caller: AgentConnection): Promise<void> {
    const { method = "", url = "", headers, socket } = caller.request;
    try {
      if (this.turns.waiting >= MAX_WAITING) return void socket.destroy();
      if (headers.upgrade) throw new Refusal(NO_TUNNELS);
      const { checkpoints } = this.options;
      if (checkpoints && url === CHECKPOINTS_PATH) return await this.serveCheckpoints(caller, checkpoints);
      const route = findRoute(method, url);
      const upstream = this.upstreams.get(route.provider);
      if (!upstream) throw new Refusal(`This run has no key or address for ${PROVIDER_NAMES[route.provider]}.`);
      // A turn lasts from reading the body until the agent has the answer, which bounds the memory held for both.
      await this.turns.run(async () => {
        if (!caller.isGone) await this.forward(caller, route, upstream);
        await caller.gone;
      });
    } catch (error) {
      if (!(error instanceof Refusal)) return caller.fail(500, "The proxy could not handle the request.");
      this.refusal = error.message;
      caller.refuse(403, error.message);
    }
  }

  private async forward(caller: AgentConnection, route: Route, upstream: Upstream): Promise<void> {
    const body = await caller.readBody(this.timeouts.uploadMs);
    if (!body || caller.isGone) return;
    const parsed = parseRequest(route, body);
    if (parsed && this.options.onRequest) await this.options.onRequest(parsed.fields);
    if (this.closing) return caller.refuse(this.gate.limit ? 429 : 503, this.gate.limit ?? "The run has ended.");
    const request = prepareRequest(route, parsed, this.policy);

    const abandon = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    const exchange = this.gate.pass(caller, route, upstream, request, abandon.signal);
    this.inFlight.add(exchange);
    void caller.gone.then(() => {
      if (!this.inFlight.has(exchange)) return;
      timer = setTimeout(() => abandon.abort(new Error("timed out after the agent hung up")), this.timeouts.drainMs);
    });
    try {
      await exchange;
    } finally {
      this.inFlight.delete(exchange);
      clearTimeout(timer);
    }
  }

  private async serveCheckpoints(caller: AgentConnection, checkpoints: CheckpointLog): Promise<void> {
    if (caller.request.method === "GET") return caller.answer(200, {}, `[${checkpoints.entries.join(",")}]`);
    const entry = await caller.readBody(this.timeouts.uploadMs);
    if (!entry) return;
    await checkpoints.add(entry.toString());
    caller.answer(200, {}, "");
  }

  private refuseTunnel(connection: Duplex): void {
    this.refusal = NO_TUNNELS;
    const body = errorBody(403, NO_TUNNELS);
    const headers = `connection: close\r\ncontent-type: application/json\r\ncontent-length: ${body.length}`;
    connection.resume().end(`HTTP/1.1 403 Forbidden\r\n${headers}\r\n\r\n${body}`);
  }

  private async drain(drainMs: number): Promise<ProxyReport> {
    const disconnect = () => Promise.allSettled([...this.upstreams.values()].map((upstream) => upstream.close()));
    const timer = setTimeout(disconnect, drainMs);
    await Promise.allSettled(this.inFlight);
    clearTimeout(timer);
    try {
      await this.options.journal.commit();
    } finally {
      await disconnect();
      for (const connection of this.connections) connection.destroy();
    }
    return { limit: this.gate.limit, providerFailure: this.gate.latest.failure, refusal: this.refusal };
  }
}
