import { fieldsOf, type JsonObject } from "../json.ts";
import { quoteUntrusted, RequestRefusal } from "./routes.ts";

/** Each adds work, cost, state or a fetch that the request's size and output cap do not show. */
const REFUSED = new Set(
  `
  access_programs audio background background_options best_of billing_policy compaction container conversation
  fallback_credit_token fallbacks inference_geo models moderation plugins prediction preset previous_response_id prompt
  prompt_cache_options provider resumption route speed storage_routing thread transforms web_search_options`
    .trim()
    .split(/\s+/),
);

const STANDARD_TIERS: unknown[] = ["auto", "default", "flex", "standard_only"];

const isClearing = ({ type }: JsonObject) => typeof type === "string" && type.startsWith("clear_");

/** Fields that are harmless with some values. */
const RESTRICTED: Record<string, (value: unknown) => boolean> = {
  n: (value) => value === 1,
  service_tier: (value) => STANDARD_TIERS.includes(value),
  modalities: (value) => Array.isArray(value) && value.every((modality) => modality === "text"),
  prompt_cache_retention: (value) => value === "in_memory" || value === "in-memory",
  reasoning: (value) => (fieldsOf(value).mode ?? "standard") === "standard",
  // Clearing old turns is free, whereas compaction is a second model call.
  context_management: (value) => {
    const edits = Array.isArray(value) ? value : (fieldsOf(value).edits ?? []);
    return Array.isArray(edits) && edits.map(fieldsOf).every(isClearing);
  },
};

export function isSet(value: unknown): boolean {
  return value !== undefined && value !== null && value !== false;
}

export function checkFields(body: JsonObject): void {
  const refusal = (what: string) =>
    new RequestRefusal(`${what} is not allowed, because its cost cannot be booked in advance.`);
  for (const field of Object.keys(body)) {
    if (!isSet(body[field])) continue;
    if (REFUSED.has(field)) throw refusal(`\`${field}\``);
    if (Object.hasOwn(RESTRICTED, field) && !RESTRICTED[field]?.(body[field]))
      throw refusal(`This value of \`${field}\``);
  }
}

const MAX_MODEL_LENGTH = 200;
const ROUTED_MODEL = /:online|:nitro|@preset\/|^\s*openrouter\/auto/i;

/** Returns the model's name, which is empty when the request leaves the choice to the server. */
export function checkModel(body: JsonObject, configured: string[]): string {
  const model = body.model ?? "";
  if (typeof model !== "string" || model.length > MAX_MODEL_LENGTH)
    throw new RequestRefusal("`model` must be a model name.");
  const notAllowed = `The model ${quoteUntrusted(model)} is not allowed`;
  if (configured.length > 0 && !configured.includes(model))
    throw new RequestRefusal(`${notAllowed}. This run may use: ${configured.join(", ")}.`);
  if (ROUTED_MODEL.test(model))
    throw new RequestRefusal(`${notAllowed}, because it can add searches or dearer routes.`);
  return model;
}
