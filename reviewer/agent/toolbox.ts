import { jsonSchema, type ToolResultPart, type ToolSet } from "ai";
import { messageOf } from "../../domain/errors.ts";
import type { ModelApi } from "../../domain/providers.ts";
import type { Clock } from "./clock.ts";
import type { Reply } from "./model.ts";
import { report } from "./report.ts";
import type { Job } from "./settings.ts";
import { keepStart } from "./tools/clip.ts";
import { editFile, writeFile } from "./tools/edit.ts";
import { history } from "./tools/history.ts";
import { readFile } from "./tools/read-file.ts";
import { run } from "./tools/run.ts";
import { listFiles, search } from "./tools/search.ts";
import type { Tool, ToolContext } from "./tools/tool.ts";
import { wireBytes } from "./wire-bytes.ts";

const MAX_RESULT_BYTES = 40_000;
const MIN_RESULT_BYTES = 300;

const READING = [readFile, search, listFiles, history, run];
const toolsFor = (job: Job): Tool[] => (job === "fix" ? [...READING, editFile, writeFile] : READING);

export class Toolbox {
  private readonly tools: Tool[];

  constructor(
    job: Job,
    private readonly root: string,
  ) {
    this.tools = toolsFor(job);
  }

  /** The size of the declarations in a request. */
  get bytes(): number {
    const wrapping = 80;
    return wireBytes(this.tools) + wrapping * this.tools.length;
  }

  declarations(api: ModelApi): ToolSet {
    // Left to itself, the Responses API makes every optional argument required.
    const strict = api === "responses" ? false : undefined;
    return Object.fromEntries(
      this.tools.map(({ name, description, schema }) => [
        name,
        { description, inputSchema: jsonSchema(schema), strict },
      ]),
    );
  }

  /** Runs the calls in order, sharing `room` bytes among their results. It never rejects: errors go to the model. */
  async run(calls: Reply["calls"], room: number, clock: Pick<Clock, "secondsToWork">): Promise<ToolResultPart[]> {
    const results: ToolResultPart[] = [];
    let free = room;
    for (const { toolCallId, toolName, input } of calls) {
      const share = Math.floor(free / (calls.length - results.length));
      const bytes = Math.min(MAX_RESULT_BYTES, Math.max(MIN_RESULT_BYTES, share));
      const value = await this.call(toolName, input, { root: this.root, bytes, seconds: clock.secondsToWork, report });
      free -= wireBytes(value);
      results.push({ type: "tool-result", toolCallId, toolName, output: { type: "text", value } });
    }
    return results;
  }

  private async call(name: string, input: unknown, context: ToolContext): Promise<string> {
    try {
      const tool = this.tools.find((tool) => tool.name === name);
      if (!tool) {
        report(`${name} (no such tool)`);
        throw new Error(`There is no tool ${name}. Use ${this.tools.map(({ name }) => name).join(", ")}.`);
      }
      if (context.seconds <= 0) throw new Error("There was no time left for this call.");
      return await tool.call(input, context);
    } catch (error) {
      return keepStart(`Error: ${messageOf(error)}`, context.bytes, "");
    }
  }
}
