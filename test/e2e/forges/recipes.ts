import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { packageRoot } from "../../../infra/system/files.ts";
import { type CommandResult, plainEnvironment } from "../../support/command.ts";

/** A recipe's review step, with the variables that its CI would give it. */
export interface Job {
  script: string;
  env: Record<string, string>;
}

export const recipePath = (name: string) => join(packageRoot, "docs/recipes", name);
export const recipeText = (name: string) => readFileSync(recipePath(name), "utf8");

/** For GitHub and Gitea. Each expression is a path in `contexts`. */
export function actionsJob(workflow: string, contexts: object, env: Job["env"]): Job {
  const step = parse(workflow).jobs.review.steps.find(({ name }) => name === "Review");
  const lookUp = (_: string, path: string) => path.split(".").reduce((parent, key) => parent[key], contexts) ?? "";
  const own = Object.entries<string>(step.env).map(([name, text]) => [name, text.replace(/\$\{\{ (.+?) }}/g, lookUp)]);
  return { script: step.run, env: { ...env, ...Object.fromEntries(own) } };
}

/** Stands in for the recipes' `npm install`, which `npm run test:package` covers. */
export function install(folder: string): void {
  mkdirSync(join(folder, "node_modules/.bin"), { recursive: true });
  symlinkSync(join(packageRoot, "dist/cli.js"), join(folder, "node_modules/.bin/assay"));
}

export function runJob({ script, env }: Job, cwd: string, more: Job["env"]): Promise<CommandResult> {
  return new Promise((resolve) =>
    execFile(
      "bash",
      ["-e", "-c", script],
      { cwd, env: { ...plainEnvironment(), ...env, ...more } },
      (error, stdout, stderr) => resolve({ code: Number(error?.code ?? 0), stdout, stderr }),
    ),
  );
}
