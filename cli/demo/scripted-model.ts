import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { nextMove } from "./script.ts";

export const SCRIPTED_MODEL = "scripted-demo";

/** Speaks just enough of streamed Chat Completions to play the demo's script. */
export async function startScriptedModel(): Promise<{ url: string; close(): void }> {
  const server = createServer((request, response) => {
    text(request)
      .then((body) => response.writeHead(200, { "content-type": "text/event-stream" }).end(reply(body)))
      .catch(() => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, close: () => server.close() };
}

function reply(body: string): string {
  const { messages }: { messages: { role: string; content: unknown }[] } = JSON.parse(body);
  const prompt = JSON.stringify(messages.find(({ role }) => role === "user")?.content);
  const step = messages.filter(({ role }) => role === "assistant").length;
  const move = nextMove(prompt, step);
  const call = "tool" in move && { name: move.tool, arguments: JSON.stringify(move.input) };
  const delta = call ? { tool_calls: [{ index: 0, id: `call_${step}`, type: "function", function: call }] } : move;
  const usage = {
    prompt_tokens: Math.ceil(body.length / 4),
    completion_tokens: Math.ceil(JSON.stringify(delta).length / 4),
  };
  const chunks = [
    { choices: [{ index: 0, delta: { role: "assistant", ...delta }, finish_reason: call ? "tool_calls" : "stop" }] },
    { choices: [], usage },
  ];
  return `${chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join("")}data: [DONE]\n\n`;
}
