import { z } from "zod";
import { repositoryVariables } from "../../repository-variables.ts";
import { keepEnds } from "./clip.ts";
import { execute } from "./execute.ts";
import { count, defineTool } from "./tool.ts";

const DEFAULT_SECONDS = 60;
const MAX_SECONDS = 600;

const secondsFor = (asked = DEFAULT_SECONDS) => Math.min(asked, MAX_SECONDS);

export const run = defineTool({
  name: "run",
  description: "Run a bash command at the root of the clone. Background processes end with it.",
  input: z.object({
    command: z.string().min(1),
    timeout_seconds: count.optional().describe(`${DEFAULT_SECONDS} by default`),
  }),
  progress: ({ command }) => `run ${command}`,
  seconds: ({ timeout_seconds }) => secondsFor(timeout_seconds),

  async run({ command, timeout_seconds }, { root, bytes, seconds: secondsLeft }) {
    const seconds = Math.min(secondsFor(timeout_seconds), secondsLeft);
    // One stream keeps errors in order with the output around them.
    const args = ["-c", `exec 2>&1; ${command}`];
    const env = { ...process.env, ...repositoryVariables() };
    const { stdout, stderr, status, timedOut } = await execute("/bin/bash", args, {
      root,
      seconds,
      env,
      keepBytes: bytes,
    });
    const output = keepEnds(`${stderr}${stdout}`, bytes, "Filter it with grep, head or tail.");
    const ending = timedOut ? `[Stopped after ${Math.ceil(seconds)} s.]` : `[Exit status ${status}.]`;
    return output ? `${output}\n${ending}` : ending;
  },
});
