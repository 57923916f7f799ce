import { isWorkspaceMember, nodeProject } from "./package-json.ts";
import type { Recipe } from "./recipe.ts";

export const yarn: Recipe = {
  name: "Yarn",
  toolchain: "node",
  programs: ["npm"],
  keyFiles: /(^|\/)(package\.json|yarn\.lock|\.yarnrc(\.yml)?|\.npmrc|\.yarn\/(patches|plugins|releases)\/.+)$/,
  reads: /(^|\/)package\.json$/,
  projectIn: (folder) =>
    folder.has("yarn.lock") ? nodeProject(folder, "yarn", "yarn install --frozen-lockfile") : undefined,
  installs: isWorkspaceMember,
};
