import type { ModelMessage } from "ai";
import type { ChatMessage } from "./chat-history.ts";

const MARK = { type: "ephemeral" };

export const ANTHROPIC_MARK = { anthropic: { cacheControl: MARK } };

/**
 * Where to put prompt-cache marks: the task, the newest message, and the end of the previous request, which a turn
 * with many tool calls would otherwise push out of the cache's reach.
 * With the system prompt that makes four marks, the most allowed.
 */
function messagesToMark<T extends { role: string }>(messages: T[]): Set<T | undefined> {
  const previousEnd = messages[messages.findLastIndex(({ role }) => role === "assistant") - 1];
  return new Set([messages.find(({ role }) => role === "user"), previousEnd, messages.at(-1)]);
}

export function markMessages(messages: ModelMessage[]): ModelMessage[] {
  const marked = messagesToMark(messages);
  return messages.map((message) => (marked.has(message) ? { ...message, providerOptions: ANTHROPIC_MARK } : message));
}

/** OpenRouter takes marks on text parts. Unmarked text becomes a part too, so a message keeps its form throughout. */
export function markChatMessages(messages: ChatMessage[]): ChatMessage[] {
  const marked = messagesToMark(messages);
  return messages.map((message) => {
    if (message.role === "assistant") return message;
    const cache_control = message.role === "system" || marked.has(message) ? MARK : undefined;
    return { ...message, content: [{ type: "text", text: message.content, cache_control }] };
  });
}
