// Answers every Chat Completion at once. It checks nothing, so that it takes little of the machine from the proxies.
import { createServer } from "node:http";
import { listen } from "./listen.ts";

const usage = { prompt_tokens: 1000, completion_tokens: 2, total_tokens: 1002 };
const head = { id: "chatcmpl-1", created: 1, model: "stand-in" };
const message = { role: "assistant", content: "Reviewed." };
const event = (rest: object) => `data: ${JSON.stringify({ ...head, object: "chat.completion.chunk", ...rest })}\n\n`;

const WHOLE = JSON.stringify({
  ...head,
  object: "chat.completion",
  choices: [{ index: 0, message, finish_reason: "stop" }],
  usage,
});
const FIRST = event({ choices: [{ index: 0, delta: message, finish_reason: "stop" }] });
const LAST = `${event({ choices: [], usage })}data: [DONE]\n\n`;

listen(
  createServer({ keepAliveTimeout: 0 }, (request, response) => {
    request.resume().on("end", () => {
      if (request.headers.accept !== "text/event-stream")
        return response.setHeader("content-type", "application/json").end(WHOLE);
      response.setHeader("content-type", "text/event-stream").write(FIRST, () => response.end(LAST));
    });
  }),
);
