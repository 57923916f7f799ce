import { readYaml } from "../../config/yaml.ts";
import { fieldsOf } from "../../json.ts";
import { declaredManager, nodeProject, provideIfCalled, workspaceMatcher } from "./package-json.ts";
import type { Folder, Recipe } from "./recipe.ts";

const BUILD_SCRIPTS = ["postinstall", "prepare"];
/** For a project that names no version: the pnpm that reads each older format of the lock file. */
const VERSION_FOR_LOCK: Record<string, string> = { "5.3": "6", "5.4": "7", "6.0": "8", "6.1": "8" };
/** The newest that both runs on Node 20 and is written in JavaScript. */
const DEFAULT_VERSION = "10";

/** Version 11 needs Node 22, so its standalone build is taken. Later ones are native programs. */
const sourceOf = (version: string) => `${/^\D?11\b/.test(version) ? "@pnpm/exe" : "pnpm"}@${version}`;

function memberGlobs(folder: Folder): unknown {
  const yaml = readYaml(folder.read("pnpm-workspace.yaml"));
  return "value" in yaml ? fieldsOf(yaml.value).packages : undefined;
}

export const pnpm: Recipe = {
  name: "pnpm",
  toolchain: "node",
  programs: ["npm"],
  keyFiles: /(^|\/)(package\.json|pnpm-lock\.yaml|pnpm-workspace\.yaml|\.pnpmfile\.[cm]js|\.npmrc)$/,
  reads: /(^|\/)(package\.json|pnpm-lock\.yaml|pnpm-workspace\.yaml)$/,
  projectIn(folder) {
    const { name, version } = declaredManager(folder);
    const isLocked = folder.has("pnpm-lock.yaml");
    if (name ? name !== "pnpm" : !isLocked && !folder.has("pnpm-workspace.yaml")) return undefined;
    const [, format = ""] = /^lockfileVersion: ['"]?([\d.]+)/.exec(folder.read("pnpm-lock.yaml")) ?? [];
    return nodeProject(folder, {
      program: "pnpm",
      source: sourceOf(version ?? VERSION_FOR_LOCK[format] ?? DEFAULT_VERSION),
      // Later jails need no store, and by default it would be made in the clone.
      install: `pnpm install --${isLocked ? "" : "no-"}frozen-lockfile --store-dir /tmp/pnpm-store`,
      memberGlobs: memberGlobs(folder),
      buildScripts: { root: BUILD_SCRIPTS, members: BUILD_SCRIPTS },
    });
  },
  memberMatcher(root) {
    const isListed = workspaceMatcher(memberGlobs(root));
    return (member) => isListed(member) && !root.has(`${member}/pnpm-lock.yaml`);
  },
  forCustomSetup: provideIfCalled("pnpm", sourceOf(DEFAULT_VERSION)),
  // From version 11, pnpm reads these in place of npm's, and installs before it runs a script if any file looks newer.
  variables: { offline: { pnpm_config_offline: "true", pnpm_config_verify_deps_before_run: "false" } },
};
