import type { Command } from "commander";
import { type AgentOptions, withAgentOptions } from "../local/options.ts";

export interface HookOptions extends AgentOptions {
  base?: string;
}

export const withHookOptions = (command: Command) =>
  withAgentOptions(command.option("--base <ref>", "the branch whose rules apply (default: the default branch)"));
