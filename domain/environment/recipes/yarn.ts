import { declaredManager, nodeProject, provideIfCalled, workspaceGlobs, workspaceMatcher } from "./package-json.ts";
import type { Folder, Recipe } from "./recipe.ts";

/** For a project that names no version: the Yarn that writes each older format of the lock file. */
const VERSION_FOR_LOCK: Record<string, string> = { "4": "2", "5": "3.1", "6": "3", "8": "4.9" };

function versionFor(folder: Folder): string {
  const lock = folder.read("yarn.lock");
  const [, format] = /^__metadata:\s+version: (\d+)/m.exec(lock.slice(0, 1000)) ?? [];
  if (format) return VERSION_FOR_LOCK[format] ?? "4";
  return lock === "" && folder.has(".yarnrc.yml") ? "4" : "1";
}

export const yarn: Recipe = {
  name: "Yarn",
  toolchain: "node",
  programs: ["npm"],
  keyFiles: /(^|\/)(package\.json|yarn\.lock|\.yarnrc(\.yml)?|\.npmrc|\.yarn\/(patches|plugins|releases)\/.+)$/,
  reads: /(^|\/)(package\.json|yarn\.lock)$/,
  projectIn(folder) {
    const declared = declaredManager(folder);
    const isLocked = folder.has("yarn.lock");
    if (declared.name ? declared.name !== "yarn" : !isLocked) return undefined;
    const version = declared.version ?? versionFor(folder);
    const common = { program: "yarn", memberGlobs: workspaceGlobs(folder) };
    if (/^\D?[01]\b/.test(version)) {
      return nodeProject(folder, {
        ...common,
        source: `yarn@${version}`,
        install: `yarn install${isLocked ? " --frozen-lockfile" : ""} --non-interactive --ignore-engines`,
        buildScripts: { root: ["postinstall", "prepare"], members: ["postinstall"] },
      });
    }
    return nodeProject(folder, {
      ...common,
      // Not every release is on npm's registry. Yarn does not mind a newer patch, and runs a `yarnPath` if there is one.
      source: `@yarnpkg/cli-dist@${version.replace(/^(\d+\.\d+)\.\d+$/, "$1")}`,
      install: `yarn install --${isLocked ? "" : "no-"}immutable`,
      buildScripts: { root: ["postinstall"], members: ["postinstall"] },
    });
  },
  memberMatcher: (root) => workspaceMatcher(workspaceGlobs(root)),
  forCustomSetup: provideIfCalled("yarn", "yarn@1"),
  variables: { offline: { YARN_ENABLE_NETWORK: "false", YARN_ENABLE_TELEMETRY: "false" } },
};
