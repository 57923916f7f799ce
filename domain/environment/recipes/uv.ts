import { posix } from "node:path";
import { globMatcher } from "../../config/paths.ts";
import { JAIL_PATHS } from "../../jail-protocol.ts";
import { fieldsOf } from "../../json.ts";
import { shellQuote } from "../shell-quote.ts";
import { ACTIVATE_VENV, venvProject } from "./pip.ts";
import { PYTHON_MANIFESTS, pickForTests, pyprojectOf, stringsOf } from "./pyproject.ts";
import type { Folder, Project, Recipe } from "./recipe.ts";

/** Where uv goes if the jail has none. The venv that fetches it is not kept. */
const UV_FOLDER = `${JAIL_PATHS.home}/.local/bin`;

function ensureUv(version: unknown = ""): string {
  const requirement = shellQuote(`uv${String(version).replace(/^\d/, "==$&")}`);
  return [
    "if ! command -v uv >/dev/null; then",
    "python3 -m venv /tmp/get-uv",
    `/tmp/get-uv/bin/python -m pip install ${requirement}`,
    `mkdir -p ${UV_FOLDER}`,
    `mv /tmp/get-uv/bin/uv /tmp/get-uv/bin/uvx ${UV_FOLDER}`,
    "fi",
  ].join("\n");
}

function membersOf(root: Folder): string[] {
  const pyproject = pyprojectOf(root);
  const matcher = (key: string) =>
    globMatcher(stringsOf(pyproject(`tool.uv.workspace.${key}`)).map((glob) => posix.join(glob, "pyproject.toml")));
  const [isMember, isExcluded] = [matcher("members"), matcher("exclude")];
  const manifests = root.files().filter((path) => path.endsWith("/pyproject.toml"));
  return manifests.filter((path) => isMember(path) && !isExcluded(path)).map(posix.dirname);
}

/** The folders and archives that the workspace's packages depend on by path. */
function pathSourcesOf(root: Folder): string[] {
  return ["", ...membersOf(root)].flatMap((member) => {
    const sources = Object.values(fieldsOf(pyprojectOf(root, member)("tool.uv.sources"))).flat();
    return stringsOf(sources.map((source) => fieldsOf(source).path)).map((path) => posix.join(member, path, "."));
  });
}

function projectIn(folder: Folder): Project | undefined {
  const pyproject = pyprojectOf(folder);
  const isLocked = folder.has("uv.lock");
  if (!isLocked && !["tool.uv.workspace", "tool.uv.sources"].some(pyproject)) return undefined;
  const pyprojects = ["", ...membersOf(folder)].map((member) => pyprojectOf(folder, member));
  const options = (option: string, key: string) =>
    [...new Set(pyprojects.flatMap((each) => pickForTests(Object.keys(fieldsOf(each(key))))))].flatMap((name) => [
      option,
      name,
    ]);
  const sync = [
    ...["uv", "sync", ...(isLocked ? ["--frozen"] : []), "--all-packages"],
    ...options("--group", "dependency-groups"),
    ...options("--extra", "project.optional-dependencies"),
  ];
  const setup = `${sync.map(shellQuote).join(" ")}\n[ -e .venv/bin/pytest ] || uv pip install --python .venv pytest`;
  const sources = pathSourcesOf(folder);
  const { path = [], ...common } = venvProject(folder);
  return {
    ...common,
    bootstrap: ensureUv(pyproject("tool.uv.required-version")),
    setup,
    byHand: `${setup}\n${ACTIVATE_VENV}`,
    path: [...path, UV_FOLDER],
    keyFiles: [
      ...sources.filter(folder.has),
      ...sources.flatMap((source) => PYTHON_MANIFESTS.map((name) => posix.join(source, name))),
    ],
  };
}

export const uv: Recipe = {
  name: "uv",
  toolchain: "python",
  programs: ["python3"],
  keyFiles: /(^|\/)(pyproject\.toml|setup\.(py|cfg)|uv\.lock|uv\.toml)$/,
  reads: /(^|\/)pyproject\.toml$/,
  projectIn,
  memberMatcher(root) {
    const installed = new Set([...membersOf(root), ...pathSourcesOf(root)]);
    return (member) => installed.has(member);
  },
  forCustomSetup: (command) => (/\buvx?\b/.test(command) ? { bootstrap: ensureUv(), path: [UV_FOLDER] } : undefined),
  variables: {
    // No other Python can be downloaded, so the jail's serves whatever `.python-version` prefers.
    always: { UV_PYTHON: "python3", UV_PYTHON_DOWNLOADS: "never" },
    // With the cache in /tmp, the layer holds each file once.
    setUp: { UV_CACHE_DIR: "/tmp/uv-cache", UV_LINK_MODE: "copy", UV_VENV_CLEAR: "1" },
    offline: { UV_OFFLINE: "1", UV_NO_SYNC: "1" },
  },
};
