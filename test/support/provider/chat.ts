import type { Dialect, Output } from "./types.ts";
import { data, demand, demandFewCacheMarks, demandSameIds, halves, isCap, textOf } from "./wire.ts";

function checkToolMessages(messages) {
  let calls = [];
  let results = [];
  for (const message of [...messages, { role: "user" }]) {
    if (message.role === "tool") {
      results.push(message.tool_call_id);
      continue;
    }
    demandSameIds(calls, results);
    calls = (message.tool_calls ?? []).map((call) => call.id);
    results = [];
    demand(
      message.role !== "assistant" || calls.length > 0 || textOf(message.content),
      "An assistant message is empty.",
    );
  }
}

function usageOf({ usage }: Output) {
  if (!usage) return undefined;
  const prompt_tokens = usage.input + usage.cacheRead;
  return {
    prompt_tokens,
    completion_tokens: usage.output,
    total_tokens: prompt_tokens + usage.output,
    prompt_tokens_details: { cached_tokens: usage.cacheRead },
  };
}

const finishReason = (output: Output) => (output.capped ? "length" : output.calls.length ? "tool_calls" : "stop");
const envelope = ({ id, model }: Output, object) => ({ id: `chatcmpl-${id}`, object, created: 1_700_000_000, model });
const toolCall = ({ id, name }, json) => ({ id: `call_${id}`, type: "function", function: { name, arguments: json } });

export const chat: Dialect = {
  api: "chat",

  read(body) {
    demand(Array.isArray(body.messages) && body.messages.length > 0, "Missing required parameter: 'messages'.");
    const outputCap = body.max_completion_tokens ?? body.max_tokens ?? null;
    demand(outputCap === null || isCap(outputCap), "Invalid output cap: expected a positive integer.");
    demand(
      body.max_tokens === undefined || !/^(o\d|gpt-[5-9])/.test(body.model),
      "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
    );
    demand(body.stream || !body.stream_options, "'stream_options' is only allowed when 'stream' is enabled.");
    demandFewCacheMarks(body);
    checkToolMessages(body.messages);
    const texts = (...roles) => body.messages.filter(({ role }) => roles.includes(role)).map((m) => textOf(m.content));
    const tools = (body.tools ?? []).map((tool) => (tool.function ?? tool.custom)?.name);
    demand(tools.length > 0 || !body.tool_choice, "'tool_choice' is only allowed when 'tools' are specified.");
    demand(tools.length > 0 || texts("tool").length === 0, "Requests with tool messages must define tools.");
    return {
      system: texts("system", "developer").join("\n"),
      userTexts: texts("user"),
      step: texts("assistant").length,
      toolResults: texts("tool"),
      tools,
      toolsForbidden: body.tool_choice === "none",
      outputCap,
    };
  },

  whole(output) {
    const tool_calls = output.calls.length ? output.calls.map((call) => toolCall(call, call.json)) : undefined;
    const message = { role: "assistant", content: output.text || null, tool_calls };
    return {
      ...envelope(output, "chat.completion"),
      choices: [{ index: 0, message, finish_reason: finishReason(output) }],
      usage: usageOf(output),
    };
  },

  stream(output, body) {
    const head = envelope(output, "chat.completion.chunk");
    const chunk = (delta, finish_reason = null) => data({ ...head, choices: [{ index: 0, delta, finish_reason }] });
    const deltas = [
      { role: "assistant", content: "" },
      ...halves(output.reasoning).map((reasoning) => ({ reasoning })),
      ...halves(output.text).map((content) => ({ content })),
      ...output.calls.flatMap((call, index) => [
        { tool_calls: [{ index, ...toolCall(call, "") }] },
        ...halves(call.json).map((json) => ({ tool_calls: [{ index, function: { arguments: json } }] })),
      ]),
    ];
    const usage = body.stream_options?.include_usage && usageOf(output);
    return {
      content: deltas.map((delta) => chunk(delta)),
      ending: [
        chunk({}, finishReason(output)),
        ...(usage ? [data({ ...head, choices: [], usage })] : []),
        "data: [DONE]\n\n",
      ],
      error: data({ error: { message: "Overloaded", type: "server_error", param: null, code: null } }),
    };
  },
};
