import { fieldsOf, type JsonObject } from "../../domain/json.ts";
import { takesEffort } from "../../domain/models.ts";
import type { ModelApi } from "../../domain/providers.ts";
import { REASONING_FIELDS } from "./chat-history.ts";
import type { ModelFailure } from "./model-failure.ts";
import type { Settings } from "./settings.ts";

/** Below this a cap leaves no room to work, and the conversation has to shrink instead. */
const MIN_FITTED_CAP = 2000;
const MIN_STATED_CAP = 256;

/** A gateway that lists the routes it allows answers 403 for the rest. */
const NO_ROUTE: unknown[] = [403, 404, 405, 501];

const CAP_FIELD = /max_?(completion_|output_?|new_)?tokens/i;
const WRONG_CAP_FIELD = /max_tokens.*\b(use|instead)\b.*max_completion_tokens/is;
const WINDOW = /(?:context length|context limit.*>|max_model_len)\D{1,30}(\d+)/i;
const INPUT = /(\d+) (?:input tokens|in the messages|of text input|tokens from the input|\+ \d+ >)/i;
const ABOUT_INPUT = /input|prompt|messages/i;
/** Not a part of a model's name, a date or a version. */
const WHOLE_NUMBER = /(?<![\w.-])(?:\d{1,3}(?:,\d{3})+|\d+)(?![\w-]|\.\d)( \(exclusive\))?/g;

interface Extra {
  name: string;
  /** Matches an error that refuses it. */
  refusedBy: RegExp;
  remove(body: JsonObject): JsonObject;
}

const without =
  (...fields: string[]) =>
  (holder: unknown) =>
    Object.fromEntries(Object.entries(fieldsOf(holder)).filter(([field]) => !fields.includes(field)));

/** What a request can do without. */
const EXTRAS: Extra[] = [
  // A stream's usage comes only with `stream_options`, whereas a whole answer always has it.
  {
    name: "streaming",
    refusedBy: /include_usage|\bstream(ing|_options)?\b/,
    remove: without("stream", "stream_options"),
  },
  {
    name: "earlier reasoning",
    refusedBy: /^(?!.*(missing|passed back)).*messages\W.*reasoning/s,
    remove: (body) =>
      Array.isArray(body.messages) ? { ...body, messages: body.messages.map(without(...REASONING_FIELDS)) } : body,
  },
  {
    name: "the effort",
    refusedBy: /effort|output_config|["'`]reasoning\\?["'`]|not support (thinking|reasoning)/i,
    remove: without("output_config", "reasoning", "reasoning_effort"),
  },
  { name: "encrypted reasoning", refusedBy: /encrypted.content|["'`]include\\?["'`]/i, remove: without("include") },
  { name: "the cache key", refusedBy: /prompt_cache_key/, remove: without("prompt_cache_key") },
  { name: "tool_choice", refusedBy: /tool_choice/, remove: without("tool_choice") },
];

/** The form of request that this server takes. It starts as the usual one, and changes when an error says how. */
export class RequestForm {
  api: ModelApi;
  private fallbackApi: ModelApi | undefined;
  /** OpenAI's own models refuse `max_tokens`, while Mistral, Ollama and others know nothing else. */
  private chatCapField: "max_tokens" | "max_completion_tokens";
  private maxCap = Infinity;
  private ignoresToolChoice = false;
  private needsTools = false;
  private readonly refused: Extra[] = [];
  private last = { body: {} as JsonObject, cap: 0 };

  constructor(private readonly settings: Settings) {
    this.api = settings.api;
    this.fallbackApi = settings.fallbackApi;
    const isOpenAis = settings.provider === "openai" && /(^|\/)(gpt-\d|o\d)/.test(settings.model);
    this.chatCapField = isOpenAis ? "max_completion_tokens" : "max_tokens";
  }

  /** Turns the body that the SDK wrote into the one to send. */
  shape({ max_tokens, max_output_tokens, ...written }: JsonObject): JsonObject {
    const cap = Math.min(Number(max_tokens ?? max_output_tokens), this.maxCap);
    const capField = { messages: "max_tokens", responses: "max_output_tokens", chat: this.chatCapField }[this.api];
    const hidesTools = this.ignoresToolChoice && !this.needsTools && written.tool_choice === "none";
    const full = {
      ...(hidesTools ? without("tools", "tool_choice")(written) : written),
      [capField]: cap,
      ...this.thinkingFields(),
    };
    const body = this.refused.reduce((body, extra) => extra.remove(body), full as JsonObject);
    this.last = { body, cap };
    return body;
  }

  /** An answer settles the API, since a history cannot move to another. */
  answered({ ignoredToolChoice }: { ignoredToolChoice: boolean }): void {
    this.fallbackApi = undefined;
    this.ignoresToolChoice ||= ignoredToolChoice && this.api === "chat";
  }

  /** Changes the form to suit an error, and says how. Null when no change would help. Each change is made once. */
  adapt(failure: ModelFailure): string | null {
    const { status, detail, text } = failure;
    const hasNoRoute = this.api === "responses" && NO_ROUTE.includes(status);
    const isRejection =
      failure.kind === "too-long" || (failure.kind === "permanent" && status !== 401 && status !== 403);
    if (this.fallbackApi && (hasNoRoute || (isRejection && /\bresponses\b/i.test(detail)))) {
      [this.api, this.fallbackApi] = [this.fallbackApi, undefined];
      return `by the ${this.api} API`;
    }
    if (!isRejection) return null;
    if (this.api === "chat" && this.chatCapField === "max_tokens" && WRONG_CAP_FIELD.test(detail)) {
      this.chatCapField = "max_completion_tokens";
      return "with max_completion_tokens";
    }
    const cap = capAllowedBy(detail, this.last.cap);
    if (cap !== null) {
      this.maxCap = cap;
      return `with an output cap of ${cap}`;
    }
    if (failure.kind === "too-long") return null;
    if (this.ignoresToolChoice && !this.needsTools && !this.last.body.tools) {
      this.needsTools = true;
      return "with the tools declared";
    }
    const sent = JSON.stringify(this.last.body);
    const extra = EXTRAS.find(
      ({ refusedBy, remove }) => refusedBy.test(text) && JSON.stringify(remove(this.last.body)) !== sent,
    );
    if (!extra) return null;
    this.refused.push(extra);
    return `without ${extra.name}`;
  }

  private thinkingFields(): JsonObject {
    const { provider, model, effort } = this.settings;
    // The SDK asks for encrypted reasoning only from names that it knows, which a deployment's is not.
    if (this.api === "responses" && takesEffort(model))
      return { include: ["reasoning.encrypted_content"], ...(effort && { reasoning: { effort } }) };
    if (!effort) return {};
    if (this.api === "messages") return { output_config: { effort } };
    return provider === "openrouter" ? { reasoning: { effort } } : { reasoning_effort: effort };
  }
}

/** The lower output cap that an error asks for. Null when it is about something else. */
function capAllowedBy(message: string, sent: number): number | null {
  const room = Number(WINDOW.exec(message)?.[1]) - Number(INPUT.exec(message)?.[1]);
  if (room < sent) {
    // The cap counts against the context window, so some of the room is left for the turns to come.
    const cap = Math.floor(Math.min(room * 0.75, sent / 2));
    return cap >= MIN_FITTED_CAP ? cap : null;
  }
  if (!CAP_FIELD.test(message) || (ABOUT_INPUT.test(message) && /context/i.test(message))) return null;
  const stated = [...message.matchAll(WHOLE_NUMBER)]
    .map(([number, exclusive]) => Number.parseInt(number.replaceAll(",", ""), 10) - (exclusive ? 1 : 0))
    .filter((number) => number >= MIN_STATED_CAP && number < sent);
  return stated.length > 0 ? Math.max(...stated) : null;
}
