import type { ModelMessage } from "ai";
import { withoutThinking } from "../../domain/findings/thinking.ts";
import { shorten } from "../../domain/markdown/characters.ts";
import { systemPrompt } from "./instructions.ts";
import { Model, type Reply } from "./model.ts";
import { ModelFailure } from "./model-failure.ts";
import type { Settings } from "./settings.ts";
import { Toolbox } from "./toolbox.ts";

const OUTPUT_CAP = 4000;
const TOOL_FIX =
  "Choose a model that can call tools, or turn tool calling on in its server (vLLM: --enable-auto-tool-choice and --tool-call-parser; llama.cpp: --jinja).";

/** For `assay doctor --model`: asks once, with a review's tools, and throws unless the model calls one. None is run. */
export async function checkModel(settings: Settings, task: string): Promise<string> {
  const tools = new Toolbox(settings.job).declarations;
  const model = new Model(settings, { system: systemPrompt(settings.job), tools, cacheKey: "doctor" });
  const { calls, cutOff, text, use } = await ask(model, [{ role: "user", content: [{ type: "text", text: task }] }]);
  if (calls.length > 0)
    return use ? "" : "The server reports no usage, so each request is charged the most that it could cost.";
  if (cutOff)
    throw new Error(
      "The model ran out of room and called no tool. Try --effort low, a larger context window or another model.",
    );
  const said = withoutThinking(text).trim();
  throw new Error(`The model called no tool, and said ${said ? `"${shorten(said, 120)}"` : "nothing"}. ${TOOL_FIX}`);
}

/** Changes the request's form as a review would, but waits out no fault. */
function ask(model: Model, messages: ModelMessage[]): Promise<Reply> {
  return model.ask({ messages, cap: OUTPUT_CAP, mayCallTools: true }).catch((error) => {
    if (error instanceof ModelFailure && model.adapt(error)) return ask(model, messages);
    throw error;
  });
}
