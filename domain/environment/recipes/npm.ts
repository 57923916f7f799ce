import { isWorkspaceMember, nodeProject } from "./package-json.ts";
import type { Recipe } from "./recipe.ts";

export const npm: Recipe = {
  name: "npm",
  toolchain: "node",
  programs: ["npm"],
  keyFiles: /(^|\/)(package\.json|package-lock\.json|npm-shrinkwrap\.json|\.npmrc)$/,
  reads: /(^|\/)package\.json$/,
  projectIn(folder) {
    const isLocked = folder.has("package-lock.json") || folder.has("npm-shrinkwrap.json");
    if (!folder.has("package.json") || (!isLocked && folder.name !== "")) return undefined;
    return nodeProject(folder, "npm", isLocked ? "npm ci" : "npm install --no-package-lock");
  },
  installs: isWorkspaceMember,
  variables: { offline: { npm_config_offline: "true" } },
};
