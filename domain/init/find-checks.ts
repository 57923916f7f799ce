import { posix } from "node:path";
import { LIMITS } from "../config/schema.ts";
import { covers, type FoundProject, pathBelow } from "../environment/find-projects.ts";
import { inFolder } from "../environment/plan.ts";
import type { Toolchain } from "../environment/types.ts";
import { shorten } from "../markdown/characters.ts";
import { type Candidate, KINDS } from "./candidate.ts";
import { pythonCandidates } from "./python-checks.ts";
import { scriptCandidates } from "./script-checks.ts";

export interface SuggestedCheck extends Pick<Candidate, "command" | "flaw"> {
  name: string;
}

/** `files` are the project's own, without those of the projects inside it. */
const CANDIDATES: Record<Toolchain, (project: FoundProject, files: string[]) => Candidate[]> = {
  node: scriptCandidates,
  python: pythonCandidates,
  go: ({ test }, files) => [
    ...atRoot("test", files.some((path) => path.endsWith("_test.go")) && test),
    ...atRoot("lint", files.some((path) => path.endsWith(".go")) && test?.replace("go test", "go vet")),
  ],
  // These compile the code, which is a check even where there are no tests.
  rust: ({ test }) => atRoot("test", test),
  java: ({ test }) => atRoot("test", test),
};

function atRoot(kind: Candidate["kind"], command: string | false | undefined): Candidate[] {
  return command ? [{ kind, path: "", command }] : [];
}

/** The checks that a repository's projects offer, tests first. Those with a `flaw` are not to be run. */
export function findChecks(projects: FoundProject[]): SuggestedCheck[] {
  const found = projects
    .filter(({ problem }) => !problem)
    .flatMap((project) =>
      CANDIDATES[project.recipe.toolchain](project, ownFiles(project, projects)).map((candidate) => {
        const folder = posix.join(project.folder.name, candidate.path).replace(/^\.$/, "");
        return { ...candidate, folder, label: `${candidate.kind} ${folder}`.trim(), tool: project.recipe.name };
      }),
    )
    .sort((a, b) => Number(Boolean(a.flaw)) - Number(Boolean(b.flaw)) || KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
  const taken = new Set<string>();
  let room = LIMITS.environmentChecks;
  return found.map(({ label, tool, folder, ...candidate }, index) => {
    const short = shorten(label, LIMITS.name - 10).trim();
    const name = [short, `${short} (${tool})`].find((each) => !taken.has(each)) ?? `${short} (${index + 1})`;
    taken.add(name);
    const command = inFolder(folder, candidate.command);
    let flaw = candidate.flaw ?? (command.length > LIMITS.command ? "it is too long" : undefined);
    if (!flaw && room-- <= 0) flaw = `only ${LIMITS.environmentChecks} checks can run`;
    return { name, command, flaw };
  });
}

function ownFiles(project: FoundProject, projects: FoundProject[]): string[] {
  const inner = projects
    .filter((other) => other.recipe.toolchain === project.recipe.toolchain && !covers(project, other.folder.name))
    .flatMap((other) => pathBelow(project.folder.name, other.folder.name) ?? []);
  return project.folder.files().filter((path) => !inner.some((name) => pathBelow(name, path)));
}
