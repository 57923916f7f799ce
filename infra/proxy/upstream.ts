import { Agent, type Dispatcher, EnvHttpProxyAgent } from "undici";
import { UserError } from "../../domain/errors.ts";
import type { Provider } from "../../domain/providers.ts";
import {
  basePaths,
  credentialHeaders,
  endpointPath,
  hasApiVersion,
  type UpstreamAddress,
} from "../../domain/upstream/address.ts";
import { misplacedKey } from "../../domain/upstream/key-issuer.ts";
import { isAboutModel } from "../../domain/upstream/provider-failure.ts";
import { querySecrets, type UpstreamSecrets } from "../../domain/upstream/redact.ts";
import type { Headers } from "./headers.ts";
import { AnswerReceiver, collect, type UpstreamAnswer } from "./upstream-answer.ts";

export interface ProxyTimeouts {
  /** For the agent to send a body, once the request has a slot. */
  uploadMs: number;
  connectMs: number;
  /** For an answer's headers. An answer that is not streamed sends them only when the model is done. */
  headersMs: number;
  /** Between two pieces of an answer. */
  silenceMs: number;
  /** To finish reading an answer after the agent hangs up or the proxy closes. */
  drainMs: number;
}

export const DEFAULT_TIMEOUTS: ProxyTimeouts = {
  uploadMs: 60_000,
  connectMs: 10_000,
  headersMs: 600_000,
  silenceMs: 600_000,
  drainMs: 30_000,
};

export interface UpstreamRequest {
  /** What follows the API's root, such as `/chat/completions`. */
  path: string;
  headers: Headers;
  body: Uint8Array | null;
  /** Set when `body` has a `service_tier` that the agent did not send. */
  bodyWithoutTier?: () => Uint8Array;
  signal: AbortSignal;
}

const WITHOUT_BODY = { "accept-encoding": "identity" };
const WITH_BODY = { ...WITHOUT_BODY, "content-type": "application/json" };
const LOOPBACK = /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1\]|\[::ffff:7f\w\w:\w+\])$/;

/** The connections to one provider. Redirects are not followed. */
export class Upstream {
  readonly secrets: UpstreamSecrets;
  private readonly url: URL;
  private readonly credentials: Headers;
  private readonly dispatcher: Dispatcher;
  /** Narrowed to one by the first good answer. */
  private basePaths: [string, ...string[]];
  private takesServiceTier: boolean;

  constructor(provider: Provider, address: UpstreamAddress, timeouts: ProxyTimeouts) {
    const misplaced = misplacedKey(provider, address);
    if (misplaced) throw new UserError(misplaced);
    this.url = new URL(address.url);
    this.secrets = { key: address.key, query: querySecrets(this.url) };
    this.credentials = credentialHeaders(provider, address);
    this.basePaths = basePaths(provider, this.url);
    this.takesServiceTier = !hasApiVersion(this.url);
    const options = {
      connectTimeout: timeouts.connectMs,
      headersTimeout: timeouts.headersMs,
      bodyTimeout: timeouts.silenceMs,
    };
    this.dispatcher = LOOPBACK.test(this.url.hostname) ? new Agent(options) : new EnvHttpProxyAgent(options);
  }

  /**
   * Calls `onSend` once there is a connection and the body starts to leave: from then on the provider may bill.
   * A request that is turned down for one of Assay's own guesses, the base path or the tier, is sent again without it.
   */
  async send(request: UpstreamRequest, onSend: () => void, paths = this.basePaths): Promise<UpstreamAnswer> {
    const [base, otherBase] = paths;
    const { bodyWithoutTier } = request;
    const asksForTier = bodyWithoutTier !== undefined && this.takesServiceTier;
    const body = bodyWithoutTier && !asksForTier ? bodyWithoutTier() : request.body;
    const answer = await this.dispatch(base, request, body, onSend);
    if (answer.status < 300) this.basePaths = [base];
    if (![400, 404, 422].includes(answer.status)) return answer;

    const error = await collect(answer.text).catch(() => "");
    if (answer.status === 404 && otherBase && !isAboutModel(error)) return this.send(request, onSend, [otherBase]);
    if (!asksForTier || !error.includes("service_tier")) return { ...answer, text: [error] };
    this.takesServiceTier = false;
    return this.send(request, onSend, paths);
  }

  close(): Promise<void> {
    return this.dispatcher.destroy(new Error("still unanswered when the run ended"));
  }

  private dispatch(
    base: string,
    { path, headers, signal }: UpstreamRequest,
    body: Uint8Array | null,
    onSend: () => void,
  ) {
    const { origin, search } = this.url;
    const request = {
      origin,
      path: endpointPath(base, path) + (path.includes("?") ? search.replace("?", "&") : search),
      method: body ? "POST" : "GET",
      // On Node 20, spreads would give each request's headers a shape of their own, which slows all that reads them.
      headers: Object.assign({}, headers, this.credentials, body ? WITH_BODY : WITHOUT_BODY),
      body,
    };
    return new Promise<UpstreamAnswer>((onAnswer, onError) => {
      this.dispatcher.dispatch(request, new AnswerReceiver(signal, { onSend, onAnswer, onError }));
    });
  }
}
