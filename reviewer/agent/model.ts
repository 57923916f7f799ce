import { type IncomingMessage, request } from "node:http";
import { text } from "node:stream/consumers";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import {
  APICallError,
  type LanguageModel,
  type LanguageModelUsage,
  type ModelMessage,
  simulateStreamingMiddleware,
  streamText,
  ToolChoiceViolationError,
  type ToolSet,
  wrapLanguageModel,
} from "ai";
import { fieldsOf } from "../../domain/json.ts";
import { PROVIDER_NAMES } from "../../domain/providers.ts";
import { logProgress } from "../log-progress.ts";
import type { TokenUse } from "./budget-tracker.ts";
import { ANTHROPIC_MARK, markChatMessages, markMessages } from "./cache-marks.ts";
import { inStrictOrder, liftServerFields, withServerFields } from "./chat-history.ts";
import type { AssistantParts } from "./conversation.ts";
import { ModelFailure, ModelRefusal } from "./model-failure.ts";
import { bodyOf, isUnbilled, listOf, parseRawAnswer, type RawAnswer } from "./raw-answer.ts";
import { RequestForm } from "./request-form.ts";
import type { Settings } from "./settings.ts";

interface ModelOptions {
  system: string;
  tools: ToolSet;
  cacheKey: string;
  onHeaders?(headers: Headers): void;
}

export interface ModelRequest {
  messages: ModelMessage[];
  cap: number;
  mayCallTools: boolean;
}

export interface Reply {
  parts: AssistantParts;
  text: string;
  calls: { toolCallId: string; toolName: string; input: unknown }[];
  /** The output cap ended it. */
  cutOff: boolean;
  use: TokenUse | null;
}

// Servers have finish reasons of their own, which the SDK lumps together as "other".
const REFUSED = /refus|content.?filter|safety|sensitive|prohibited|recitation|blocklist|guardrail/i;
const CAPPED = /length|max_tokens|context_window/i;
const BROKEN = /error|abort|cancel|insufficient|malformed/i;

/** The model's client. It sends one request at a time, by the Messages, Responses or Chat Completions API. */
export class Model {
  private readonly form: RequestForm;
  private readonly providerName: string;
  /** The response to the current request, once it has come. */
  private answer: RawAnswer | null = null;

  constructor(
    private readonly settings: Settings,
    private readonly options: ModelOptions,
  ) {
    this.form = new RequestForm(settings);
    this.providerName = PROVIDER_NAMES[settings.provider];
  }

  /** Rejects with a `ModelRefusal` or a `ModelFailure`. */
  async ask(asked: ModelRequest): Promise<Reply> {
    this.answer = null;
    try {
      return await this.stream(asked);
    } catch (error) {
      if (error instanceof ModelRefusal) throw error;
      throw new ModelFailure(error, this.providerName, this.answer !== null && isUnbilled(this.answer));
    }
  }

  /** True if the failure told how the server wants to be asked, so that another try may do better. */
  adapt(failure: ModelFailure): boolean {
    const change = this.form.adapt(failure);
    if (change) logProgress(`asking again ${change}: ${failure.message}`);
    return change !== null;
  }

  private async stream({ messages, cap, mayCallTools }: ModelRequest): Promise<Reply> {
    const { system, tools, cacheKey } = this.options;
    const { api } = this.form;
    // Left to itself, the Responses API makes every optional argument required.
    const strict = api === "responses" ? false : undefined;
    const result = streamText({
      model: this.languageModel(),
      system: { role: "system", content: system, providerOptions: ANTHROPIC_MARK },
      messages: api === "messages" ? markMessages(messages) : api === "chat" ? liftServerFields(messages) : messages,
      tools: Object.fromEntries(Object.entries(tools).map(([name, tool]) => [name, { ...tool, strict }])),
      toolChoice: mayCallTools ? "auto" : "none",
      maxOutputTokens: cap,
      maxRetries: 0,
      // Anthropic does not validate arguments that it streams eagerly, and nothing here reads them early.
      providerOptions: { openai: { store: false, promptCacheKey: cacheKey }, anthropic: { toolStreaming: false } },
      // Errors are taken from the stream. The default handler prints a stack.
      onError: () => {},
    });
    let violation: ToolChoiceViolationError | null = null;
    for await (const part of result.fullStream) {
      if (part.type !== "error") continue;
      // Some servers ignore `tool_choice`. The SDK holds their calls back, and the text still counts.
      if (!ToolChoiceViolationError.isInstance(part.error)) throw part.error;
      violation = part.error;
    }

    const [step] = await result.steps;
    if (!step || !this.answer) throw new Error("the stream ended early");
    const { finishReason } = violation ?? step;
    // OpenRouter can turn the reason that it was given into a plain "stop".
    const last = this.answer.events.flatMap(({ choices }) => listOf(choices)).findLast((each) => each.finish_reason);
    const ownReason = [...new Set([step.rawFinishReason, last?.native_finish_reason])].filter(Boolean).join(", ");
    if (finishReason === "content-filter" || REFUSED.test(ownReason)) {
      const { category, explanation = step.text } = fieldsOf(step.providerMetadata?.anthropic?.stopDetails);
      const reason = [REFUSED.test(ownReason) ? ownReason : "refusal", category].filter(Boolean).join(": ");
      throw new ModelRefusal(this.providerName, reason, String(explanation ?? ""));
    }
    if (BROKEN.test(ownReason)) throw new Error(`the model stopped with "${ownReason}"`);
    if (finishReason === "error" || (finishReason === "other" && !ownReason && !this.answer.isWhole)) {
      throw new Error("the stream ended early");
    }

    this.form.answered({ ignoredToolChoice: violation !== null });
    const content = step.response.messages.find((message) => message.role === "assistant")?.content;
    const read = Array.isArray(content) ? content : [];
    const parts = api === "chat" ? withServerFields(read, this.answer.events) : read;
    // `withServerFields` may have given a call another id.
    const ids = parts.flatMap((part) => (part.type === "tool-call" ? part.toolCallId : []));
    const calls = step.toolCalls.map(({ toolCallId, toolName, input }, index) => {
      return { toolCallId: ids[index] ?? toolCallId, toolName, input };
    });
    const cutOff = finishReason === "length" || CAPPED.test(ownReason);
    return { parts, text: step.text, calls, cutOff, use: tokenUse(step.usage) };
  }

  /** Asks for a stream. If the server sends one JSON object instead, the SDK reads that same response as a plain one. */
  private languageModel(): LanguageModel {
    const { wrapStream: readWhole } = simulateStreamingMiddleware();
    return wrapLanguageModel({
      model: this.sdkModel(),
      middleware: {
        specificationVersion: "v3",
        wrapStream: async (call) => {
          try {
            const streamed = await call.doStream();
            if (!this.answer?.isWhole) return streamed;
          } catch (error) {
            if (!this.answer?.isWhole || this.answer.error) throw error;
          }
          return (readWhole ?? call.doStream)(call);
        },
      },
    });
  }

  private sdkModel() {
    const { provider, model, baseURL, apiKey } = this.settings;
    const connection = { baseURL, apiKey, fetch: this.fetchOnce };
    if (this.form.api === "messages") return createAnthropic(connection)(model);
    if (this.form.api === "responses") return createOpenAI(connection).responses(model);
    const needsMarks = provider === "openrouter" && /^~?anthropic\//.test(model);
    return createOpenAICompatible({
      ...connection,
      name: "chat",
      includeUsage: true,
      transformRequestBody: ({ messages, ...body }) => ({
        ...body,
        messages: inStrictOrder(needsMarks ? markChatMessages(messages) : messages),
      }),
    })(model);
  }

  private readonly fetchOnce: typeof fetch = async (url, init) => {
    const isChat = this.form.api === "chat";
    if (this.answer) return new Response(bodyOf(this.answer, isChat));
    const body = this.form.shape(JSON.parse(String(init?.body)));
    const { status, headers, received } = await post(String(url), new Headers(init?.headers), JSON.stringify(body));
    this.options.onHeaders?.(headers);
    if (status >= 300) return new Response(received, { status, headers });
    this.answer = parseRawAnswer(received);
    const { error } = this.answer;
    if (!error) return new Response(bodyOf(this.answer, isChat));
    throw new APICallError({
      message: "",
      url: String(url),
      requestBodyValues: null,
      responseHeaders: Object.fromEntries(headers),
      responseBody: JSON.stringify({ error }),
    });
  };
}

/** Not by `fetch`, which gives up after five minutes of silence. A whole answer or a local model can take longer. */
async function post(url: string, headers: Headers, body: string) {
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request(url, { method: "POST", headers: Object.fromEntries(headers) }, resolve)
      .on("error", reject)
      .end(body);
  });
  return {
    status: response.statusCode ?? 0,
    headers: new Headers(response.headers as Record<string, string>),
    // An error's status and headers count even if its body breaks off.
    received: await text(response).catch((error) => (response.statusCode === 200 ? Promise.reject(error) : "")),
  };
}

function tokenUse({ inputTokens, outputTokens, inputTokenDetails, raw }: LanguageModelUsage): TokenUse | null {
  if (inputTokens === undefined || outputTokens === undefined) return null;
  // Some servers count reasoning in the total alone.
  const output = Math.max(outputTokens, Number(raw?.total_tokens ?? 0) - inputTokens);
  return { input: inputTokens, cacheRead: inputTokenDetails.cacheReadTokens ?? 0, output };
}
