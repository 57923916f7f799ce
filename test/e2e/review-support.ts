import { afterAll } from "@jest/globals";
import { startAssay } from "../support/command.ts";
import { KEEP_WARM, stopKeeper } from "../support/keeper.ts";
import { answer, startProvider } from "../support/provider.ts";
import { repositories } from "../support/repository.ts";

export const KEY = "made-up-key-0123456789";
export const BUG = {
  path: "src/math.js",
  line: 2,
  severity: "blocking",
  title: "Subtracts",
  body: "add(1, 1) is 0.",
  suggestion: "  return a + b;",
};

export const repos = repositories();
export const home = repos.folder();
export const sample = repos.withChange(
  { "src/math.js": "export function add(a, b) {\n  return a + b;\n}\n", "REVIEW.md": "Check the sums.\n" },
  { "src/math.js": "export function add(a, b) {\n  return a - b;\n}\n", "yarn.lock": "locked\n" },
);

const providers = [];
afterAll(async () => {
  await Promise.all(providers.map((provider) => provider.close()));
  await stopKeeper(home);
  repos.remove();
});

/** A file's reviews share a keeper, as a developer's do, unless they have a home of their own. */
export const start = (flags: string[], env = {}, folder = sample.folder) =>
  startAssay(["review", folder, ...flags], { ...(!("ASSAY_HOME" in env) && KEEP_WARM), ASSAY_HOME: home, ...env });

export const review = (...args: Parameters<typeof start>) => start(...args).ended;

/** A shell command that prints an answer with these findings. */
export const answering = (...findings) => `cat <<'END'\n${answer({ findings })}\nEND`;

export async function standIn(options: Parameters<typeof startProvider>[0]) {
  providers.push(await startProvider(options));
  return providers.at(-1);
}

/** A stand-in for Anthropic, and the environment that leads to it. */
export async function anthropic(script) {
  const { url, requests } = await standIn({ key: KEY, script });
  return { requests, env: { ANTHROPIC_API_KEY: KEY, ASSAY_UPSTREAM_ANTHROPIC: url } };
}

/** The lines of standard error that tell of a failure. */
export const complaints = (stderr: string) => stderr.split("\n").filter((line) => /^(assay:|error|\s+at )/i.test(line));
