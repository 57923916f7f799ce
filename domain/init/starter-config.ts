import { posix } from "node:path";
import { stringify } from "yaml";
import { type CommitFiles, type FoundProject, findProjects } from "../environment/find-projects.ts";
import { inFolder, planEnvironment } from "../environment/plan.ts";
import { manifestOf } from "../environment/recipes/package-json.ts";
import { fieldsOf, parseObject } from "../json.ts";
import { escapeCharacter, showControls } from "../markdown/characters.ts";
import { findChecks, type SuggestedCheck } from "./find-checks.ts";

/** A first `.assay.yaml`, and what went into it. */
export interface StarterConfig {
  text: string;
  /** Such as `pnpm in web`. */
  projects: string[];
  checks: SuggestedCheck[];
  /** What the person must put right before anything can run. */
  warnings: string[];
}

const NO_PROJECT =
  "No project of npm, pnpm, Yarn, uv, pip, Go, Cargo or Maven was found. Write environment.setup and environment.checks yourself.";

const OTHER_KEYS = `
# Files to leave out of reviews. The reviewer cannot read them either.
# path_filters: ["!vendor/**", "!**/*.snap"]

# What to look for in particular files. Rules for the whole repository go in REVIEW.md.
# path_instructions:
#   - path: db/migrations
#     instructions: A migration must work while the previous release is still running.

# How much a review says about problems that do not block: quiet, balanced or thorough.
# profile: balanced
`;

/** `setup` and `build` stay comments: the defaults follow the lock files, and a build that fails would fail every check. */
export function starterConfig(files: CommitFiles): StarterConfig {
  const found = findProjects(files);
  const projects = found.map(({ recipe, folder }) => `${recipe.name} in ${folder.name || "the root folder"}`);
  const checks = findChecks(found);
  const warnings = found.length === 0 ? [NO_PROJECT] : found.flatMap(problemsOf);
  const byHand = warnings.length === 0 ? planEnvironment(files, {}).byHand : null;
  const builds = found.flatMap(buildScriptOf);
  const hasChecks = checks.some(({ flaw }) => !flaw);
  const environment = [
    ...warnings.map(comment),
    ...(byHand
      ? [
          comment(`Assay installs the dependencies by itself, with ${projects.join(", ")}.`),
          comment("A setup of your own replaces that. It is cached, and may reach package registries."),
        ]
      : [comment("Installs the dependencies. It is cached, and may reach package registries.")]),
    ...commentedOut("setup", byHand ?? "make deps"),
    "",
    comment("Runs with no network before each check and proof. Set it if the tests need compiled or generated files."),
    ...commentedOut("build", builds.join(" && ") || "make"),
    "",
    comment("Each runs on the change, with no network. The reviewer is told of those that the change breaks."),
    hasChecks ? "checks:" : "# checks:",
    ...(checks.length === 0 ? ["#   test: make test"] : checks.flatMap(checkLines).map(indent)),
  ];
  const lines = [
    "# How Assay reviews this repository. Reviews read this file from the base branch.",
    '# To try an edit before it is there, run "assay review --local-rules".',
    "",
    "# Lets reviews run the code in a jail, to reproduce findings and to test fixes.",
    "environment:",
    ...environment.map(indent),
    OTHER_KEYS,
  ];
  return { text: lines.join("\n"), projects, checks, warnings };
}

function problemsOf({ problem, recipe, folder }: FoundProject): string[] {
  if (problem) return [problem];
  const manifest = recipe.toolchain === "node" && folder.read("package.json");
  if (!manifest || parseObject(manifest)) return [];
  return [`${posix.join(folder.name, "package.json")} is not valid JSON, so its scripts were not read. Correct it.`];
}

function buildScriptOf({ recipe, folder }: FoundProject): string[] {
  const hasScript = recipe.toolchain === "node" && fieldsOf(manifestOf(folder).scripts).build;
  return hasScript ? [inFolder(folder.name, `${recipe.name.toLowerCase()} run build`)] : [];
}

function checkLines({ name, command, flaw }: SuggestedCheck): string[] {
  const line = `${scalar(name)}: ${scalar(command)}`;
  return flaw ? [comment(`Left out, since ${flaw}:`), comment(line)] : [line];
}

function commentedOut(key: string, command: string): string[] {
  const lines = command.split("\n");
  return (lines.length === 1 ? [`${key}: ${scalar(command)}`] : [`${key}: |`, ...lines.map(indent)]).map(comment);
}

const indent = (line: string) => line && `  ${line}`;
const comment = (text: string) => `# ${showControls(text)}`;

/** One line of YAML that reads back as this very text. */
function scalar(text: string): string {
  if (/^[ -~]*$/.test(text)) return stringify(text, { lineWidth: 0 }).trimEnd();
  return JSON.stringify(text).replace(/(?! )[\p{Cc}\p{Z}\p{Bidi_Control}\ufeff\ufffe\uffff]/gu, escapeCharacter);
}
