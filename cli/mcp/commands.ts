import { type Command, InvalidArgumentError } from "commander";
import { withAgentOptions } from "../local/options.ts";

const DEFAULT_MAX_REVIEWS = 20;

export function addMcpCommand(program: Command): void {
  const command = program
    .command("mcp")
    .description("serve MCP on standard input and output, so that a coding agent can have its work reviewed")
    .argument("[path]", "the repository", ".")
    .option("--local-rules", "take the rules and .assay.yaml from the work tree, where the agent can edit them")
    .option("--max-reviews <n>", "the most reviews that may call a model", count, DEFAULT_MAX_REVIEWS);
  withAgentOptions(command).action(async (path, options) => (await import("./serve.ts")).serveMcp(path, options));
}

function count(text: string): number {
  if (/^[1-9]\d{0,3}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number from 1 to 9,999.");
}
