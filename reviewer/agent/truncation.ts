import type { ModelMessage } from "ai";
import type { TokenUse } from "./budget-tracker.ts";

/** No server has a smaller window, so a lower count is a placeholder or leaves out what was cached. */
const MIN_WINDOW = 2000;
/** What remains when a server drops every message that it can: the system prompt and the tools. */
const MIN_KEPT = 500;
const MARGIN = 0.85;
const MAX_CHARACTERS_PER_TOKEN = 4;
const MIN_BYTES_PER_TOKEN = 2;
const PIECE = /[^\n\p{L}\p{N}]?\p{L}{1,12}|\p{N}{1,3}|[^\s\p{L}\p{N}]+/gu;

/** Tells from the usage that a server reports whether it shortened the input in silence, as Ollama does. */
export class TruncationCheck {
  state = {
    firstCount: 0,
    highestCount: 0,
    lastEstimate: 0,
    /** By how much the server's count has been seen to exceed the estimate. */
    surplus: 0,
    /** The model's own tokens, which a server may leave out of later requests when they are thinking. */
    output: 0,
  };

  /** Throws if `use` is too little for a request of `bytes` that carried `messages`. */
  check(messages: ModelMessage[], bytes: number, { input, cacheRead, output }: TokenUse): void {
    const { state } = this;
    // Some gateways count cached tokens apart from the input.
    const count = cacheRead > input ? input + cacheRead : input;
    const estimate = messages.flatMap(inputTextsOf).reduce((sum, text) => sum + minTokens(text), 0);
    state.firstCount ||= count;
    if (estimate < state.lastEstimate) state.surplus = 0;
    // A count that never moves says nothing of how the conversation has grown.
    const least = estimate + (count === state.firstCount ? 0 : state.surplus);
    const isWindow = count > MIN_WINDOW || (count > MIN_KEPT && state.highestCount > MIN_WINDOW);
    if (isWindow && count < least * MARGIN) {
      throw new Error(
        `The model's context window is too small: the server kept ${count.toLocaleString("en-US")} tokens of at least ${least.toLocaleString("en-US")}, so the model did not see all of its task. Raise the context window (OLLAMA_CONTEXT_LENGTH for Ollama), or choose another model.`,
      );
    }
    if (count <= bytes / MIN_BYTES_PER_TOKEN) {
      state.highestCount = Math.max(state.highestCount, count);
      state.surplus = Math.max(state.surplus, count - estimate - state.output);
    }
    state.lastEstimate = estimate;
    state.output += output;
  }
}

/** A tokenizer first cuts text into words, short numbers and runs of punctuation, and needs a token for each. */
function minTokens(text: string): number {
  return Math.min(text.match(PIECE)?.length ?? 0, Math.floor(text.length / MAX_CHARACTERS_PER_TOKEN));
}

function inputTextsOf({ role, content }: ModelMessage): string[] {
  if (role === "assistant" || typeof content === "string") return [];
  return content.flatMap((part) => {
    if (part.type === "text") return part.text;
    return part.type === "tool-result" && part.output.type === "text" ? part.output.value : [];
  });
}
