import { createServer } from "node:http";
import type { Duplex } from "node:stream";
import pLimit from "p-limit";
import { TRIALS_PATH, type TrialReport } from "../../domain/evidence/trial.ts";
import { CHECKPOINTS_PATH } from "../../domain/jail-protocol.ts";
import { type JsonObject, parseObject } from "../../domain/json.ts";
import { PROVIDER_NAMES, PROVIDERS, type Provider } from "../../domain/providers.ts";
import { hasDefaultCap } from "../../domain/spend/budget.ts";
import { type Prices, priceFinder } from "../../domain/spend/prices.ts";
import { parseRequest, prepareRequest, type RequestPolicy } from "../../domain/spend/request.ts";
import { findRoute, RequestRefusal, type Route } from "../../domain/spend/routes.ts";
import type { UpstreamAddress } from "../../domain/upstream/address.ts";
import type { FailedRequest } from "../../domain/upstream/provider-failure.ts";
import type { CheckpointLog } from "../db/checkpoints.ts";
import { AgentConnection, errorBody } from "./agent-connection.ts";
import { SpendGate, type SpendGateOptions } from "./spend-gate.ts";
import { DEFAULT_TIMEOUTS, type ProxyTimeouts, Upstream } from "./upstream.ts";

/** Runs a proof that a verifier wants to try. It must settle once `signal` aborts. */
export type TryProof = (request: JsonObject, signal: AbortSignal) => Promise<TrialReport>;

interface ProxyOptions extends SpendGateOptions {
  upstreams: Partial<Record<Provider, UpstreamAddress>>;
  /** Empty allows any. */
  models: string[];
  prices: Prices;
  timeouts?: Partial<ProxyTimeouts>;
  /** Given only to an agent that can resume. */
  checkpoints?: CheckpointLog;
  /** Given only to the built-in verifier. */
  tryProof?: TryProof;
  /** Awaited once a request is parsed, before it is checked and sent. */
  onRequest?(request: JsonObject): Promise<void>;
}

export interface ProxyReport {
  /** The message that `onStop` was given. */
  limit: string | null;
  /** Set only if the latest model request failed. */
  providerFailure: FailedRequest | null;
  /** The reason for the latest 403. */
  refusal: string | null;
}

const MAX_CONCURRENT_REQUESTS = 8;
const MAX_WAITING = 1024;
const MAX_CONNECTIONS = 1024;
const NO_TUNNELS = "The proxy does not forward upgrades or tunnels.";

/** The HTTP server behind a jail's model socket. It adds the real key, and books each request before sending it. */
export function createProxy(options: ProxyOptions): MeteredProxy {
  return new MeteredProxy(options);
}

class MeteredProxy {
  private readonly server = createServer({ keepAliveTimeout: 0, requireHostHeader: false });
  private readonly connections = new Set<Duplex>();
  private readonly upstreams = new Map<Provider, Upstream>();
  private readonly slots = pLimit(MAX_CONCURRENT_REQUESTS);
  private readonly inFlight = new Set<Promise<void>>();
  private readonly trials = new Set<Promise<TrialReport>>();
  private readonly closed = new AbortController();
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
      // From the whole run's limit, not this grant's, so that a jail that is launched again sends the same bodies and gets its saved answers.
      maxOutputUsd: hasDefaultCap(runLimits) ? (runLimits.usd ?? 0) / 2 : undefined,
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

  /** Stops taking requests, and reads and settles the answers in flight. Rejects if the journal cannot be written. */
  close({ drainMs = this.timeouts.drainMs } = {}): Promise<ProxyReport> {
    this.closing ??= this.drain(drainMs);
    return this.closing;
  }

  private async serve(agent: AgentConnection): Promise<void> {
    const { method = "", url = "", headers, socket } = agent.request;
    try {
      if (this.slots.pendingCount >= MAX_WAITING) return void socket.destroy();
      if (headers.upgrade) throw new RequestRefusal(NO_TUNNELS);
      const { checkpoints, tryProof } = this.options;
      if (checkpoints && url === CHECKPOINTS_PATH) return await this.serveCheckpoints(agent, checkpoints);
      if (tryProof && url === TRIALS_PATH) return await this.serveTrial(agent, tryProof);
      const route = findRoute(method, url);
      const upstream = this.upstreams.get(route.provider);
      if (!upstream) throw new RequestRefusal(`This run has no key or address for ${PROVIDER_NAMES[route.provider]}.`);
      // A slot is held from reading the body until the agent has the answer, which bounds the memory held for both.
      await this.slots(async () => {
        if (!agent.isGone) await this.forward(agent, route, upstream);
        await agent.gone;
      });
    } catch (error) {
      if (!(error instanceof RequestRefusal)) return agent.fail(500, "The proxy could not handle the request.");
      this.refusal = error.message;
      agent.refuse(403, error.message);
    }
  }

  private async forward(agent: AgentConnection, route: Route, upstream: Upstream): Promise<void> {
    const body = await agent.readBody(this.timeouts.uploadMs);
    if (!body || agent.isGone) return;
    const parsed = parseRequest(route, body);
    if (parsed && this.options.onRequest) await this.options.onRequest(parsed.fields);
    if (this.closing) return agent.refuse(this.gate.limit ? 429 : 503, this.gate.limit ?? "The run has ended.");
    const request = prepareRequest(route, parsed, this.policy);

    const abandon = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    const exchange = this.gate.send(agent, route, upstream, request, abandon.signal);
    this.inFlight.add(exchange);
    void agent.gone.then(() => {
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

  private async serveCheckpoints(agent: AgentConnection, checkpoints: CheckpointLog): Promise<void> {
    if (agent.request.method === "GET") return agent.answer(200, {}, `[${checkpoints.entries.join(",")}]`);
    const entry = await agent.readBody(this.timeouts.uploadMs);
    if (!entry) return;
    await checkpoints.add(entry.toString());
    agent.answer(200, {}, "");
  }

  /** A trial ends when the agent hangs up, or when the proxy closes. */
  private async serveTrial(agent: AgentConnection, tryProof: TryProof): Promise<void> {
    const body = await agent.readBody(this.timeouts.uploadMs);
    if (!body) return;
    const hungUp = new AbortController();
    void agent.gone.then(() => hungUp.abort());
    const trial = tryProof(parseObject(body.toString()) ?? {}, AbortSignal.any([hungUp.signal, this.closed.signal]));
    this.trials.add(trial);
    agent.answer(200, {}, JSON.stringify(await trial.finally(() => this.trials.delete(trial))));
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
    this.closed.abort();
    await Promise.allSettled([...this.inFlight, ...this.trials]);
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
