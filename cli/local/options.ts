import { type Command, InvalidArgumentError, Option } from "commander";
import { messageOf } from "../../domain/errors.ts";
import { BLOCK_ON, type BlockOn } from "../../domain/evidence/types.ts";
import { DEFAULT_USD, MAX_USD, type Range, RUN_LIMITS, wholeNumberIn } from "../../domain/limits.ts";
import { shorten } from "../../domain/markdown/characters.ts";
import { EFFORTS, type Effort } from "../../domain/models.ts";
import { PROVIDERS, type Provider } from "../../domain/providers.ts";
import { MAX_REVIEW_INSTRUCTIONS } from "../../domain/pull/intent.ts";
import { ENVIRONMENT_MODES, RUNTIMES, type Runtime } from "../../domain/run.ts";
import type { Settings } from "../../domain/settings.ts";
import type { Allowance } from "../../domain/spend/budget.ts";

export const FORMATS = ["text", "json", "markdown", "sarif"] as const;
export type Format = (typeof FORMATS)[number];

/** How a change is reviewed. */
export interface AgentOptions {
  instructions?: string;
  runtime?: Runtime;
  command?: string;
  provider?: Provider;
  model?: string;
  effort?: Effort;
  maxTokens: number;
  maxRequests: number;
  /** Infinite for no cap. */
  maxUsd?: number;
  prices?: string;
  timeout: number;
  verify?: boolean;
  analyzers?: boolean;
  environment?: Settings["environment"];
  blockOn?: BlockOn;
  /** Why a flag's value was refused. It is told later, so that the report can take the chosen format. */
  refusal?: string;
}

/** Which change is reviewed. */
export interface ChangeOptions {
  base?: string;
  head?: string;
  uncommitted?: boolean;
  staged?: boolean;
  /** Files and folders to narrow it to, from the repository's folder as it was given, or absolute. */
  paths?: string[];
  /** Takes the rules and the configuration from the work tree. */
  localRules?: boolean;
  /** Fixes the findings in the work tree, and reviews again. */
  fix?: boolean;
}

export interface ReviewOptions extends AgentOptions, ChangeOptions {
  pr?: string;
  post?: boolean;
  format: Format;
}

export interface AuditOptions
  extends Pick<
    ReviewOptions,
    "command" | "provider" | "effort" | "maxTokens" | "maxRequests" | "maxUsd" | "prices" | "timeout" | "refusal"
  > {
  ref: string;
  runtime?: "builtin" | "custom";
  model?: string[];
  part?: string[];
  brief?: string;
  out?: string;
  format?: "markdown" | "json";
}

const formatOption = () => new Option("--format <format>", "how to print the result").choices(FORMATS).default("text");

const providerOption = () =>
  new Option("--provider <provider>", "default: the one whose key is set").choices(PROVIDERS);
const effortOption = () =>
  new Option("--effort <effort>", "how hard the model thinks (default: by model)").choices(EFFORTS);

export function withReviewOptions(command: Command): Command {
  command
    .option("--base <ref>", "what the change is compared with (default: the default branch)")
    .option("--head <ref>", "the change to review (default: HEAD)")
    .option("--uncommitted", "also review the work tree's changes and new files")
    .option("--staged", "review what is staged, and with --base the branch's commits too")
    .option("--local-rules", "take the rules and .assay.yaml from the work tree, to try them")
    .option("--fix", "fix the findings in the work tree, without committing, and review again")
    .option("--pr <url>", "review this pull request on GitHub, GitLab or Gitea, with your own token")
    .option("--post", "post the result on the pull request");
  return withAgentOptions(command).addOption(formatOption());
}

/** The flags of `AgentOptions`. */
export function withAgentOptions(command: Command): Command {
  command
    .option("--instructions <text>", "what the reviewer should look at in particular", instructions)
    .option("--model <name>", "default: the provider's default model")
    .option("--verify", "have a second agent try to refute each finding (default: on, except for custom and static)")
    .option("--no-verify", "post findings without verification")
    .option("--analyzers", "run the static analyzers on the changed lines (default: on for builtin and static)")
    .option("--no-analyzers", "run no analyzers")
    .addOption(
      new Option(
        "--environment <mode>",
        "install the dependencies, so that tests can run (default: auto if the base's .assay.yaml has the key, else off)",
      ).choices(ENVIRONMENT_MODES),
    )
    .addOption(
      new Option("--block-on <findings>", "which blocking findings fail the review (default: any)").choices(BLOCK_ON),
    );
  return withModelOptions(command, RUNTIMES);
}

export function withAuditOptions(command: Command): Command {
  const collect = (text: string, earlier: string[] = []) => [...earlier, text];
  command
    .option("--ref <ref>", "the commit to audit", "HEAD")
    .option("--model <name>", "a model to ask; repeatable (default: a few cheap ones)", collect)
    .option("--part <name>", "a part from .assay.yaml, or else a folder; repeatable (default: all)", collect)
    .option("--brief <file>", "the threat model and what not to report, in place of the default")
    .option("--out <file>", "write the report here, as JSON if the name ends in .json")
    .addOption(new Option("--format <format>", "the report's form (default: markdown)").choices(["markdown", "json"]));
  return withModelOptions(command, ["builtin", "custom"]);
}

export function withDoctorOptions(command: Command): Command {
  return command
    .option("--analyzers", "also install the analyzers that reviews would install on first need")
    .option("--toolchains", "also list the compilers and package managers that work in the jail")
    .option("--model [name]", "also make one small, paid, tool-calling request (default: the provider's default model)")
    .addOption(providerOption().implies({ model: true }))
    .addOption(effortOption().implies({ model: true }));
}

/** Adds the agent, the provider and the limits. Every option that the command has by then defers its refusal. */
function withModelOptions(command: Command, runtimes: readonly Runtime[]): Command {
  const { tokens, requests, seconds } = RUN_LIMITS;
  command
    .addOption(
      new Option("--runtime <runtime>", "the agent (default: builtin, or custom with --command)").choices(runtimes),
    )
    .option("--command <text>", "the custom runtime's command, run in the jail")
    .addOption(providerOption())
    .addOption(effortOption())
    .option("--max-tokens <n>", "the token budget", wholeNumber(tokens), tokens.default)
    .option("--max-requests <n>", "the most model requests", wholeNumber(requests), requests.default)
    .option(
      "--max-usd <n>",
      `a strict cap in dollars, or none (default: ${DEFAULT_USD.perRun}, if the model has a price)`,
      dollars,
    )
    .option("--prices <file>", "JSON prices for models that the price table lacks")
    .option("--timeout <seconds>", "the agent's time limit", wholeNumber(seconds), seconds.default);
  for (const option of command.options) deferRefusal(command, option);
  return command;
}

function deferRefusal(command: Command, option: Option): void {
  const parse = option.parseArg?.bind(option);
  if (!parse) return;
  option.argParser((text, previous: unknown) => {
    try {
      return parse(text, previous);
    } catch (error) {
      command.setOptionValue(
        "refusal",
        `${option.long} cannot be ${JSON.stringify(shorten(text, 60))}. ${messageOf(error)}`,
      );
      return previous;
    }
  });
}

function instructions(text: string): string | undefined {
  if (text.trim().length <= MAX_REVIEW_INSTRUCTIONS) return text.trim() || undefined;
  const most = MAX_REVIEW_INSTRUCTIONS.toLocaleString("en-US");
  throw new InvalidArgumentError(`It must be at most ${most} characters. Put lasting rules in REVIEW.md.`);
}

function wholeNumber(range: Range): (text: string) => number {
  return (text) => {
    const value = /^(\d+|\d{1,3}([,_]\d{3})+)$/.test(text) ? Number(text.replace(/[,_]/g, "")) : Number.NaN;
    if (value >= range.min && value <= range.max) return value;
    throw new InvalidArgumentError(`It must be ${wholeNumberIn(range)}.`);
  };
}

export function limitsOf({ maxTokens: tokens, maxRequests: requests, maxUsd }: AgentOptions): Allowance {
  if (maxUsd === undefined) return { tokens, requests, usd: DEFAULT_USD.perRun, allowsUnpriced: true };
  return { tokens, requests, usd: Number.isFinite(maxUsd) ? maxUsd : null };
}

function dollars(text: string): number {
  if (text === "none") return Number.POSITIVE_INFINITY;
  const value = /^\$?(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text.replace("$", "")) : Number.NaN;
  if (value > 0 && value <= MAX_USD) return value;
  throw new InvalidArgumentError(
    `It must be above 0 and at most ${MAX_USD.toLocaleString("en-US")} dollars, such as 0.50, or none.`,
  );
}
