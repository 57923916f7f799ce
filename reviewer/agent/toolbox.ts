import { jsonSchema, type ToolResultPart, type ToolSet } from "ai";
import type { AgentRole } from "../../domain/jail-protocol.ts";
import { connectToHost } from "../connect-to-host.ts";
import { logProgress } from "../log-progress.ts";
import type { Clock } from "./clock.ts";
import type { Reply } from "./model.ts";
import { type ProofTool, TRY_PROOF } from "./proof-tool.ts";
import { ToolClient } from "./tool-client.ts";
import { errorResult } from "./tool-protocol.ts";
import { wireBytes } from "./tools/clip.ts";
import { toolsFor } from "./tools/registry.ts";
import type { Tool } from "./tools/tool.ts";

const MAX_RESULT_BYTES = 40_000;
const MIN_RESULT_BYTES = 300;
/** What an API adds around each declaration. */
const WRAPPER_BYTES = 80;

/** Declares the tools to the model, and has its calls run: in the tools' jail, or for a proof by the worker. */
export class Toolbox {
  readonly declarations: ToolSet = {};
  /** The size of the declarations in a request. */
  readonly bytes: number;
  private readonly tools: Tool[];
  private readonly client = new ToolClient(() => connectToHost("tools"));

  constructor(
    job: AgentRole,
    private readonly proofTool: ProofTool | null = null,
  ) {
    this.tools = toolsFor(job);
    const declared = [...this.tools, ...(proofTool ? [TRY_PROOF] : [])];
    this.bytes = wireBytes(declared) + WRAPPER_BYTES * declared.length;
    for (const { name, description, schema } of declared)
      this.declarations[name] = { description, inputSchema: jsonSchema(schema) };
  }

  /** Runs the calls in order, sharing `room` bytes among their results. A tool's error goes to the model. */
  async run(calls: Reply["calls"], room: number, clock: Clock): Promise<ToolResultPart[]> {
    const results: ToolResultPart[] = [];
    let free = room;
    for (const { toolCallId, toolName, input } of calls) {
      const share = Math.floor(free / (calls.length - results.length));
      const bytes = Math.min(MAX_RESULT_BYTES, Math.max(MIN_RESULT_BYTES, share));
      const value = await this.call(toolName, input, bytes, clock.secondsToWork);
      free -= wireBytes(value);
      results.push({ type: "tool-result", toolCallId, toolName, output: { type: "text", value } });
    }
    return results;
  }

  private async call(name: string, input: unknown, bytes: number, secondsLeft: number): Promise<string> {
    if (secondsLeft <= 0) return errorResult("There was no time left for this call.", bytes);
    if (this.proofTool && name === TRY_PROOF.name) return this.proofTool.call(input, bytes, secondsLeft);
    const tool = this.tools.find((tool) => tool.name === name);
    if (!tool) {
      logProgress(`${name} (no such tool)`);
      const names = Object.keys(this.declarations).join(", ");
      return errorResult(`There is no tool ${name}. Use ${names}.`, bytes);
    }
    const { progress, seconds } = tool.preview(input);
    logProgress(progress);
    return this.client.call({ name, input, bytes, seconds: Math.min(seconds, secondsLeft) });
  }
}
