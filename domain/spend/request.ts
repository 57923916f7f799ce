import { fieldsOf, type JsonObject } from "../json.ts";
import type { ModelApi } from "../providers.ts";
import { parseBody } from "./body.ts";
import { type Booking, bookingFor, highestRates } from "./charge.ts";
import { checkFields, checkModel, isSet } from "./fields.ts";
import { checkInputs } from "./inputs.ts";
import { isOpenAiModel, type PriceFinder, unpricedMessage } from "./prices.ts";
import { isModelApi, RequestRefusal, type Route } from "./routes.ts";
import { keepClientTools } from "./tools.ts";

export interface RequestPolicy {
  /** Empty allows any. */
  models: string[];
  priceOf: PriceFinder;
  dollarCap: boolean;
  /** Whether a model with no price runs outside the dollar cap. */
  allowsUnpriced?: boolean;
  /** Where set, an output cap that would book more dollars than this is lowered. */
  maxOutputUsd?: number;
}

export interface ParsedRequest {
  fields: JsonObject;
  /** Its size as it was sent. */
  bytes: number;
}

export interface PreparedRequest {
  /** Always serialized again, so that the provider cannot read a repeated key differently from these checks. */
  body: Uint8Array | null;
  /** Set when `body` has a `service_tier` that the agent did not send. */
  bodyWithoutTier?: () => Uint8Array;
  /** Null for a request that costs no tokens. */
  booking: Booking | null;
}

const DEFAULT_OUTPUT_CAP = 32_000;
const CAP_FIELDS = ["max_tokens", "max_completion_tokens", "max_output_tokens"];
/** The cap fields that each endpoint obeys, its own first. */
const OBEYED_CAPS: Record<ModelApi, [string, ...string[]]> = {
  messages: ["max_tokens"],
  chat: ["max_completion_tokens", "max_tokens"],
  responses: ["max_output_tokens"],
};

/** Null for a route that takes no body. Throws a `RequestRefusal`. */
export function parseRequest({ endpoint }: Route, sent: Buffer): ParsedRequest | null {
  return endpoint === "models" ? null : { fields: parseBody(sent.toString()), bytes: sent.length };
}

/** Checks and rewrites a parsed request and works out its booking, or throws a `RequestRefusal`. */
export function prepareRequest(
  { provider, endpoint }: Route,
  parsed: ParsedRequest | null,
  policy: RequestPolicy,
): PreparedRequest {
  if (!parsed) return { body: null, booking: null };
  const { fields: request, bytes } = parsed;
  const model = checkModel(request, policy.models);
  checkFields(request);
  const predefinedTools = keepClientTools(request);
  const { images, files } = checkInputs(request);
  if (!isModelApi(endpoint)) return { body: serialise(request), booking: null };

  const price = policy.priceOf(provider, model);
  const affordable = price && policy.maxOutputUsd ? (policy.maxOutputUsd * 1e6) / highestRates(price).output : null;
  const cap = setOutputCap(request, endpoint, affordable ?? Number.POSITIVE_INFINITY);
  if (endpoint === "responses") request.store = false;
  else if (isSet(request.store))
    throw new RequestRefusal("`store` is not allowed, because it leaves state at the provider.");
  if (endpoint === "chat" && request.stream) {
    request.stream_options = { ...fieldsOf(request.stream_options), include_usage: true };
  }

  if (policy.dollarCap && !price && !policy.allowsUnpriced) throw new RequestRefusal(unpricedMessage(model));
  if (policy.dollarCap && price && files > 0) {
    throw new RequestRefusal(
      "Under a dollar cap, inline PDFs, files, audio and video are refused: their cost has no bound.",
    );
  }
  // Left to itself OpenAI uses the project's tier, which may cost more than is booked. Other servers refuse the field.
  const asksForTier = provider === "openai" && isOpenAiModel(model) && (request.service_tier || "auto") === "auto";
  const sentTier = request.service_tier;
  if (asksForTier) request.service_tier = "default";
  const body = serialise(request);
  const size = { bytes, rewrittenBytes: body.length, cap, images, predefinedTools };
  const bodyWithoutTier = asksForTier ? () => serialise({ ...request, service_tier: sentTier }) : undefined;
  return { body, bodyWithoutTier, booking: bookingFor(size, price, model) };
}

const serialise = (request: JsonObject) => Buffer.from(JSON.stringify(request));

function setOutputCap(request: JsonObject, api: ModelApi, affordable: number): number {
  const given = new Map<string, number>();
  for (const field of CAP_FIELDS) {
    const value = request[field];
    if (value === undefined || value === null) delete request[field];
    else if (typeof value === "number" && Number.isSafeInteger(value) && value > 0) given.set(field, value);
    else throw new RequestRefusal(`\`${field}\` must be a positive whole number.`);
  }
  const asked = given.size > 0 ? Math.max(...given.values()) : DEFAULT_OUTPUT_CAP;
  // Anthropic refuses a cap that is not above the thinking budget.
  const { budget_tokens: thinking } = fieldsOf(request.thinking);
  const least = DEFAULT_OUTPUT_CAP + (typeof thinking === "number" && thinking > 0 ? thinking : 0);
  const cap = Math.min(asked, Math.floor(Math.max(least, affordable)));
  for (const field of given.keys()) request[field] = cap;
  if (!OBEYED_CAPS[api].some((field) => given.has(field))) request[OBEYED_CAPS[api][0]] = cap;
  return cap;
}
