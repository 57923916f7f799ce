import { startAssay } from "../support/command.ts";
import { stopKeeper } from "../support/keeper.ts";
import { answer, startProvider } from "../support/provider.ts";
import type { Files } from "../support/repository.ts";
import type { Context } from "./benchmark.ts";

const LINES_PER_FILE = 40;

export function fileOf(number: number): string {
  const line = (_: unknown, index: number) => `export const value${index} = compute(${number}, ${index});\n`;
  return Array.from({ length: LINES_PER_FILE }, line).join("");
}

/** A repository whose change adds this many lines. */
export function changeOf({ repos }: Context, lines: number, base: Files = {}): string {
  const files = Array.from({ length: lines / LINES_PER_FILE }, (_, n) => [`src/${n % 50}/${n}.js`, fileOf(n)]);
  return repos.withChange({ ...base, "REVIEW.md": "Check the sums.\n" }, Object.fromEntries(files)).folder;
}

export interface InstantReview {
  modelUrl: string;
  /** Runs the whole command, and throws unless the agent's answer came back. */
  review(folder: string, onStart?: (pid: number) => void): Promise<void>;
}

/** Lends out the `review` command, with a home of its own and a model that answers at once. */
export async function withInstantReview<T>(
  { repos }: Context,
  use: (tools: InstantReview) => Promise<T>,
  options: { env?: NodeJS.ProcessEnv; program?: string } = {},
): Promise<T> {
  const provider = await startProvider({ script: () => ({ text: answer() }) });
  const env = { ...options.env, ASSAY_HOME: repos.folder(), ASSAY_UPSTREAM_ANTHROPIC: provider.url };
  try {
    return await use({
      modelUrl: provider.url,
      async review(folder, onStart) {
        const command = startAssay(["review", folder], env, options.program);
        onStart?.(command.pid);
        const { stdout, stderr } = await command.ended;
        if (!stdout.includes("Reviewed.")) throw new Error(`The review failed:\n${stderr}`);
      },
    });
  } finally {
    await Promise.all([provider.close(), stopKeeper(env.ASSAY_HOME)]);
  }
}
