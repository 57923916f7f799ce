import { mkdtempSync, readFileSync } from "node:fs";
import { JAIL_PATHS, type JailJob } from "../domain/jail-protocol.ts";
import { KEY_VARIABLES } from "../domain/providers.ts";
import { nodeGypVariables } from "./node-gyp-variables.ts";
import { REPOSITORY_VARIABLES } from "./repository-variables.ts";

/** Linux refuses a longer `NAME=value`. */
const MAX_VARIABLE_BYTES = 131_071;
const STAND_IN_KEY = "assay-stand-in-key";
const AUTHOR = { name: "Assay", email: "assay@assay.invalid" };

function promptVariables(): Record<string, string> {
  const prompt = readFileSync(JAIL_PATHS.prompt);
  const file = { ASSAY_PROMPT_FILE: JAIL_PATHS.prompt };
  if (prompt.length + "DIFFINERY_TASK_PROMPT=".length > MAX_VARIABLE_BYTES || prompt.includes(0)) return file;
  const text = prompt.toString();
  return { ...file, ASSAY_TASK_PROMPT: text, DIFFINERY_TASK_PROMPT: text };
}

function modelVariables(proxyOrigin: string): Record<string, string> {
  return {
    ANTHROPIC_BASE_URL: `${proxyOrigin}/anthropic`,
    OPENAI_BASE_URL: `${proxyOrigin}/openai/v1`,
    OPENROUTER_BASE_URL: `${proxyOrigin}/openrouter/v1`,
    ...Object.fromEntries(Object.values(KEY_VARIABLES).map((name) => [name, STAND_IN_KEY])),
  };
}

/** The variables that every command and program in the jail starts from. */
export function commandEnvironment(job: JailJob, proxyOrigin: string | undefined): NodeJS.ProcessEnv {
  return {
    PATH: process.env.PATH,
    HOME: JAIL_PATHS.home,
    USER: "reviewer",
    SHELL: "/bin/bash",
    LANG: "C.UTF-8",
    GIT_AUTHOR_NAME: AUTHOR.name,
    GIT_AUTHOR_EMAIL: AUTHOR.email,
    GIT_COMMITTER_NAME: AUTHOR.name,
    GIT_COMMITTER_EMAIL: AUTHOR.email,
    ...(proxyOrigin && modelVariables(proxyOrigin)),
    ASSAY_JOB: job.job,
    ...(job.hasPrompt && promptVariables()),
    ...job.gateway?.variables,
    ...job.env,
  };
}

/** What the repository's commands get on top of `env`. */
export function environmentVariables(job: JailJob, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  if (!job.environment) return {};
  const PATH = [...job.environment.path, env.PATH].join(":");
  return { HOME: env.HOME, ...nodeGypVariables(PATH), ...job.environment.variables, PATH };
}

/** The variables of one of Assay's programs. Its home is an empty folder, so nothing in a layer configures it. */
export function ownProgramEnvironment(job: JailJob, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  if (!job.environment) return env;
  const HOME = mkdtempSync(`${JAIL_PATHS.home}/.assay-`);
  return { ...env, HOME, [REPOSITORY_VARIABLES]: JSON.stringify(environmentVariables(job, env)) };
}
