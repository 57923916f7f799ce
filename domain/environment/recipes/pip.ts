import { posix } from "node:path";
import { JAIL_PATHS } from "../../jail-protocol.ts";
import { fieldsOf } from "../../json.ts";
import { isOutsideProjects } from "../outside-projects.ts";
import { shellQuote } from "../shell-quote.ts";
import {
  groupRequirements,
  normalName,
  PYTHON_MANIFESTS,
  pickForTests,
  pyprojectOf,
  readToml,
  stringsOf,
} from "./pyproject.ts";
import type { Folder, Project, Recipe } from "./recipe.ts";
import { readRequirements, requirementsFilesIn } from "./requirements.ts";

const MANIFEST =
  /(^|\/)(pyproject\.toml|Pipfile|setup\.(py|cfg)|[^/]*(requirements|constraints)[^/]*(\/[^/]+)?\.(txt|in))$/;
const MAKE_VENV = "[ -e .venv/pyvenv.cfg ] || python3 -m venv .venv";

/** In a jail, PATH does this. */
export const ACTIVATE_VENV = ". .venv/bin/activate";

const install = (...words: string[]) => `.venv/bin/python -m pip install ${words.map(shellQuote).join(" ")}`;
const manifestsIn = (path: string) => PYTHON_MANIFESTS.map((name) => posix.join(path, name));

/** What the projects of both Python recipes have in common. */
export function venvProject(folder: Folder): Pick<Project, "test" | "path" | "compiles"> {
  // Only one venv can come first on PATH.
  const python = folder.name === "" ? "python" : ".venv/bin/python";
  return { test: `${python} -m pytest`, path: [`${folder.inJail}/.venv/bin`], compiles: true };
}

/** `setup.py` is a program, so its extras are guessed from its text. pip only warns of one that does not exist. */
function extrasOf(folder: Folder): string[] {
  const declared = Object.keys(fieldsOf(pyprojectOf(folder)("project.optional-dependencies")));
  const text = `${folder.read("setup.py")}\n${folder.read("setup.cfg")}`;
  const guessed = [...text.matchAll(/\b(test|tests|testing|dev)["']? ?[:=]/g)].map(([, name = ""]) => name);
  return pickForTests([...new Set([...declared, ...guessed])]);
}

/** The repository's other packages that these requirements name, at any depth. The registry has only their releases. */
function siblingsAmong(folder: Folder, requirements: string[]): string[] {
  const packages = new Map(
    folder.others().map((other) => [normalName(String(pyprojectOf(other)("project.name") ?? "/")), other]),
  );
  const find = (lines: string[]) =>
    lines.flatMap((line) => packages.get(normalName(/^[\w.-]*/.exec(line)?.[0] ?? "")) ?? []);
  const found = new Set(find(requirements));
  for (const sibling of found) {
    for (const next of find(stringsOf(pyprojectOf(sibling)("project.dependencies")))) found.add(next);
  }
  return [...found].map(({ inJail }) => posix.relative(folder.inJail, inJail));
}

/** The tool, if any, whose list of the folder's dependencies pip cannot read. */
function otherToolOf(folder: Folder): string | undefined {
  const lists = (toml: (key: string) => unknown, ...keys: string[]) =>
    keys.some((key) => Object.keys(fieldsOf(toml(key))).some((name) => name !== "python"));
  if (lists(pyprojectOf(folder), "tool.poetry.dependencies", "tool.poetry.group")) return "Poetry";
  if (lists(readToml(folder.read("Pipfile")), "packages", "dev-packages")) return "Pipenv";
  if (/^dependencies:/m.test(folder.read("environment.yml") || folder.read("environment.yaml"))) return "conda";
  return undefined;
}

function projectIn(folder: Folder): Project | undefined {
  const pyproject = pyprojectOf(folder);
  const files = requirementsFilesIn(folder);
  const isPackage =
    folder.has("setup.py") ||
    (pyproject("build-system") !== undefined && pyproject("tool.poetry.package-mode") !== false);
  const isReadable = isPackage || files.length > 0 || stringsOf(pyproject("project.dependencies")).length > 0;
  const hasOwnCode = () => folder.files().some((path) => path.endsWith(".py") && !isOutsideProjects(path));
  const otherTool = isReadable || !hasOwnCode() ? undefined : otherToolOf(folder);
  const isProject = isReadable || otherTool || ["project", "dependency-groups", "tool.pytest"].some(pyproject);
  if (!isProject || !folder.files().some((path) => /\.pyx?$/.test(path))) return undefined;
  if (otherTool) {
    const problem = `The dependencies in ${folder.name || "the root folder"} are listed only for ${otherTool}, which Assay does not read. Write environment.setup in .assay.yaml to install them.`;
    return { ...venvProject(folder), problem, bootstrap: MAKE_VENV, setup: `echo ${shellQuote(problem)}; false` };
  }

  const required = readRequirements(folder, files);
  const extras = extrasOf(folder);
  const groups = fieldsOf(pyproject("dependency-groups"));
  const grouped = groupRequirements(groups, pickForTests(Object.keys(groups)));
  const declared = [
    ...stringsOf(pyproject("project.dependencies")),
    ...extras.flatMap((name) => stringsOf(fieldsOf(pyproject("project.optional-dependencies"))[name])),
  ];
  const siblings = siblingsAmong(folder, [...required.lines, ...grouped, ...declared]);
  const together = [
    ...siblings.flatMap((path) => ["-e", `./${path}`]),
    ...(isPackage ? ["-e", extras.length > 0 ? `.[${extras.join(",")}]` : "."] : declared),
    ...grouped,
  ];
  const steps = [
    // One at a time, since a file with hashes makes pip demand them of everything else.
    ...files.map((file) => install("-r", file)),
    // Before the project, so that no release of it that pytest needs takes its place.
    `[ -e .venv/bin/pytest ] || ${install("pytest")}`,
    together.length > 0 && install(...together),
    // With no build system, it may be an application whose folders setuptools cannot make into a package.
    !isPackage &&
      pyproject("project") &&
      `${install("--no-deps", "-e", ".")} || echo "The project itself is not installed."`,
  ];
  return {
    ...venvProject(folder),
    bootstrap: MAKE_VENV,
    setup: steps.filter(Boolean).join("\n"),
    byHand: [MAKE_VENV, ...steps, ACTIVATE_VENV].filter(Boolean).join("\n"),
    keyFiles: [
      ...required.files,
      ...required.local.filter(folder.has),
      ...[...required.local, ...siblings].flatMap(manifestsIn),
    ],
  };
}

export const pip: Recipe = {
  name: "pip",
  toolchain: "python",
  programs: ["python3"],
  keyFiles: MANIFEST,
  reads: new RegExp(`${MANIFEST.source}|(^|/)environment\\.ya?ml$`),
  projectIn,
  memberMatcher(root) {
    const { local } = readRequirements(root, requirementsFilesIn(root));
    return (member) => local.includes(member);
  },
  // The system's site-packages are read-only.
  forCustomSetup: (command) =>
    /\b(pip3?|uv|poetry|pdm|pipenv)\b/.test(command)
      ? { bootstrap: MAKE_VENV, path: [`${JAIL_PATHS.clone}/.venv/bin`] }
      : undefined,
  variables: {
    always: { PIP_DISABLE_PIP_VERSION_CHECK: "1" },
    setUp: { PIP_NO_CACHE_DIR: "1", PIP_PROGRESS_BAR: "off" },
    offline: { PIP_NO_INDEX: "1" },
  },
};
