import { nodeProject, workspaceGlobs, workspaceMatcher } from "./package-json.ts";
import type { Recipe } from "./recipe.ts";

const BUILD_SCRIPTS = ["postinstall", "prepare"];

export const npm: Recipe = {
  name: "npm",
  toolchain: "node",
  programs: ["npm"],
  keyFiles: /(^|\/)(package\.json|package-lock\.json|npm-shrinkwrap\.json|\.npmrc)$/,
  reads: /(^|\/)package\.json$/,
  projectIn(folder) {
    const isLocked = folder.has("package-lock.json") || folder.has("npm-shrinkwrap.json");
    if (!folder.has("package.json") || (!isLocked && folder.name !== "")) return undefined;
    return nodeProject(folder, {
      program: "npm",
      // Later jails need no cache, so it stays out of the layer.
      install: `npm ${isLocked ? "ci" : "install --no-package-lock"} --cache /tmp/npm-cache`,
      memberGlobs: workspaceGlobs(folder),
      buildScripts: { root: BUILD_SCRIPTS, members: BUILD_SCRIPTS },
    });
  },
  memberMatcher: (root) => workspaceMatcher(workspaceGlobs(root)),
  variables: {
    // Corepack would add `packageManager` to package.json.
    always: { COREPACK_ENABLE_AUTO_PIN: "0", npm_config_fund: "false" },
    // These packages fail to install when they cannot download a browser, which no registry has.
    setUp: {
      PUPPETEER_SKIP_DOWNLOAD: "true",
      PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD: "1",
      CYPRESS_INSTALL_BINARY: "0",
      ELECTRON_SKIP_BINARY_DOWNLOAD: "1",
    },
    offline: { npm_config_offline: "true", npm_config_update_notifier: "false", COREPACK_ENABLE_NETWORK: "0" },
  },
};
