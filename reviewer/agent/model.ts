import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import {
  type LanguageModel,
  type LanguageModelUsage,
  type ModelMessage,
  streamText,
  ToolChoiceViolationError,
  type ToolSet,
} from "ai";
import { PROVIDER_NAMES } from "../../domain/providers.ts";
import { ANTHROPIC_MARK, markChatMessages, markMessages } from "./cache-marks.ts";
import type { AssistantParts } from "./conversation.ts";
import { ModelFailure } from "./model-failure.ts";
import type { ModelSettings } from "./settings.ts";
import type { TokenUse } from "./wallet.ts";

export interface ModelOptions {
  system: string;
  tools: ToolSet;
  cacheKey: string;
  onHeaders(headers: Headers): void;
}

export interface Question {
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

/** One streamed request at a time, in any of the three APIs. */
export class Model {
  /** OpenAI's own models refuse `max_tokens`, while Ollama and others know nothing else. */
  capField: "max_tokens" | "max_completion_tokens";
  private readonly model: LanguageModel;

  constructor(
    private readonly settings: ModelSettings,
    private readonly options: ModelOptions,
  ) {
    const isOpenAis = settings.provider === "openai" && /(^|\/)(gpt-\d|o\d)/.test(settings.model);
    this.capField = isOpenAis ? "max_completion_tokens" : "max_tokens";
    this.model = this.connect();
  }

  /** Rejects with a `ModelFailure`. */
  async ask(question: Question): Promise<Reply> {
    try {
      return await this.stream(question);
    } catch (error) {
      throw new ModelFailure(error, PROVIDER_NAMES[this.settings.provider]);
    }
  }

  private async stream({ messages, cap, mayCallTools }: Question): Promise<Reply> {
    const { system, tools, cacheKey } = this.options;
    const result = streamText({
      model: this.model,
      system: { role: "system", content: system, providerOptions: ANTHROPIC_MARK },
      messages: this.settings.api === "messages" ? markMessages(messages) : messages,
      tools,
      toolChoice: mayCallTools ? "auto" : "none",
      maxOutputTokens: cap,
      maxRetries: 0,
      providerOptions: { openai: { store: false, promptCacheKey: cacheKey } },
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
    const finishReason = (violation ?? step)?.finishReason;
    if (!step || finishReason === "error" || (finishReason === "other" && !step.rawFinishReason)) {
      throw new Error("the stream ended early");
    }
    const content = step.response.messages.find((message) => message.role === "assistant")?.content;
    return {
      parts: Array.isArray(content) ? content : [],
      text: step.text,
      calls: step.toolCalls,
      cutOff: finishReason === "length",
      use: tokenUse(step.usage),
    };
  }

  private connect(): LanguageModel {
    const { provider, api, model, baseURL, apiKey } = this.settings;
    const observedFetch: typeof fetch = async (input, init) => {
      const response = await fetch(input, init);
      this.options.onHeaders(response.headers);
      return response;
    };
    const connection = { baseURL, apiKey, fetch: observedFetch };
    if (api === "messages") return createAnthropic(connection)(model);
    if (api === "responses") return createOpenAI(connection).responses(model);
    const needsMarks = provider === "openrouter" && /^~?anthropic\//.test(model);
    return createOpenAICompatible({
      ...connection,
      name: "chat",
      includeUsage: true,
      transformRequestBody: ({ max_tokens, messages, ...body }) => ({
        ...body,
        [this.capField]: max_tokens,
        messages: needsMarks ? markChatMessages(messages) : messages,
      }),
    })(model);
  }
}

function tokenUse({ inputTokens, outputTokens, inputTokenDetails }: LanguageModelUsage): TokenUse | null {
  if (inputTokens === undefined || outputTokens === undefined) return null;
  return { input: inputTokens, cacheRead: inputTokenDetails.cacheReadTokens ?? 0, output: outputTokens };
}
