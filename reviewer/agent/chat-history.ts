import { createIdGenerator, type JSONValue, type ModelMessage } from "ai";
import { fieldsOf, type JsonObject } from "../../domain/json.ts";
import type { AssistantParts } from "./conversation.ts";
import { listOf } from "./raw-answer.ts";

// Chat Completions has no standard place for a model's reasoning, and each server refuses the others' fields while
// many demand their own. So a turn goes back in the very fields that it came in.

export const REASONING_FIELDS = ["reasoning_content", "reasoning", "reasoning_details"];
const FILLER_REPLY = "I have read the results.";

/** The SDK copies these onto the message or the tool call that it writes. */
const asOptions = (fields: JsonObject) => ({ openaiCompatible: fields as Record<string, JSONValue> });

/** Replaces the SDK's reading of a turn's reasoning with what the server sent. */
export function withServerFields(parts: AssistantParts, events: JsonObject[]): AssistantParts {
  const deltas = events.flatMap(({ choices }) =>
    listOf(choices).map(({ delta, message }) => fieldsOf(delta ?? message)),
  );
  const calls = callsIn(deltas);
  const ids = new Set<string>();
  const visible = parts.flatMap((part): AssistantParts => {
    if (part.type !== "tool-call") return part.type === "text" ? [part] : [];
    const { id, extra_content } = calls[ids.size] ?? {};
    const toolCallId = id && !ids.has(part.toolCallId) ? part.toolCallId : newCallId();
    ids.add(toolCallId);
    return [{ ...part, toolCallId, providerOptions: extra_content ? asOptions({ extra_content }) : undefined }];
  });
  const fields = reasoningIn(deltas);
  if (Object.keys(fields).length === 0) return visible;
  return [{ type: "reasoning", text: "", providerOptions: asOptions(fields) }, ...visible];
}

/** Nine letters and digits, the only form that Mistral's models take. */
const newCallId = createIdGenerator({ size: 9 });

/** A piece with a name begins a call, unless it repeats the id of the one before. Gemini sends no index. */
function callsIn(deltas: JsonObject[]): JsonObject[] {
  const calls: JsonObject[] = [];
  for (const { id, index, extra_content, function: called } of deltas.flatMap(({ tool_calls }) => listOf(tool_calls))) {
    const last = calls.at(-1);
    const continues = id && id === last?.id && index === last.index;
    if (fieldsOf(called).name && !continues) calls.push({ id, index });
    const call = calls.findLast((each) => each.index === index) ?? calls.at(-1);
    if (call && extra_content) call.extra_content = extra_content;
  }
  return calls;
}

function reasoningIn(deltas: JsonObject[]): JsonObject {
  const fields: JsonObject = {};
  const details = joinDetails(deltas.flatMap(({ reasoning_details }) => listOf(reasoning_details)));
  if (details.length > 0) fields.reasoning_details = details;
  // Where the same reasoning comes in two fields, the fuller one is enough.
  for (const field of details.length > 0 ? ["reasoning_content"] : ["reasoning_content", "reasoning"]) {
    const pieces = deltas.map((delta) => delta[field]).filter((piece) => typeof piece === "string");
    if (pieces.length > 0 && !fields.reasoning_content) fields[field] = pieces.join("");
  }
  const extra = deltas.findLast(({ extra_content }) => extra_content)?.extra_content;
  if (extra) fields.extra_content = extra;
  const thoughts = deltas.flatMap(({ content }) => listOf(content)).flatMap(({ thinking }) => listOf(thinking));
  if (thoughts.length > 0) {
    const text = thoughts.map((thought) => thought.text ?? "").join("");
    fields.content = [{ type: "thinking", thinking: [{ type: "text", text }] }];
  }
  return fields;
}

/** OpenRouter streams a block of text in pieces and signs the last. The signature holds for the whole block only. */
function joinDetails(pieces: JsonObject[]): JsonObject[] {
  const blocks: JsonObject[] = [];
  for (const piece of pieces) {
    const last = blocks.at(-1);
    const field = { "reasoning.text": "text", "reasoning.summary": "summary" }[String(piece.type)];
    if (field && last && last.type === piece.type && last.index === piece.index && !last.signature) {
      const given = Object.entries(piece).filter(([, value]) => value !== null);
      Object.assign(last, Object.fromEntries(given), { [field]: `${last[field] ?? ""}${piece[field] ?? ""}` });
    } else blocks.push({ ...piece });
  }
  return blocks;
}

/** Moves the fields that `withServerFields` kept to their message, where the SDK looks for them. */
export function liftServerFields(messages: ModelMessage[]): ModelMessage[] {
  return messages.map((message) => {
    if (message.role !== "assistant" || typeof message.content === "string") return message;
    const kept = message.content.find((part) => part.type === "reasoning")?.providerOptions?.openaiCompatible ?? {};
    const content = message.content.filter((part) => part.type !== "reasoning");
    const texts = content.flatMap((part) => (part.type === "text" ? [{ type: "text", text: part.text }] : []));
    const fields = Array.isArray(kept.content) ? { ...kept, content: [...kept.content, ...texts] } : kept;
    return { ...message, content, providerOptions: asOptions(fields) };
  });
}

export interface ChatMessage {
  role: string;
  content: unknown;
  reasoning_content?: string;
}

/**
 * The order that every server accepts. Mistral refuses a user message straight after a tool's, and many chat templates
 * want users and assistants to alternate once tool calls and their results are left out.
 */
export function inStrictOrder(messages: ChatMessage[]): ChatMessage[] {
  const ordered: ChatMessage[] = [];
  for (const message of messages) {
    const last = ordered.at(-1);
    if (message.role === "user" && last?.role === "tool") ordered.push({ role: "assistant", content: FILLER_REPLY });
    if (message.role === "user" && last?.role === "user") last.content = joined(last.content, message.content);
    else ordered.push({ ...message });
  }
  // A server that sends `reasoning_content` demands it of every turn, ours included.
  if (!ordered.some((message) => "reasoning_content" in message)) return ordered;
  return ordered.map((message) => (message.role === "assistant" ? { reasoning_content: " ", ...message } : message));
}

const joined = (first: unknown, second: unknown) =>
  Array.isArray(first) && Array.isArray(second) ? [...first, ...second] : `${first}\n\n${second}`;
