export interface ProxyTimeouts {
  /** For the agent to send a body, once its turn has come. */
  uploadMs: number;
  connectMs: number;
  /** For an answer's headers. An answer that is not streamed sends them only when the model is done. */
  headersMs: number;
  /** Between two pieces of an answer. */
  silenceMs: number;
  /** To read an answer on after the agent hangs up or the proxy closes. */
  drainMs: number;
}

export const DEFAULT_TIMEOUTS: ProxyTimeouts = {
  uploadMs: 60_000,
  connectMs: 10_000,
  headersMs: 600_000,
  silenceMs: 600_000,
  drainMs: 30_000,
};
