import { nodeProject } from "./package-json.ts";
import type { Recipe } from "./recipe.ts";

export const pnpm: Recipe = {
  name: "pnpm",
  toolchain: "node",
  programs: ["npm"],
  keyFiles: /(^|\/)(package\.json|pnpm-lock\.yaml|pnpm-workspace\.yaml|\.pnpmfile\.[cm]js|\.npmrc)$/,
  reads: /(^|\/)package\.json$/,
  projectIn: (folder) =>
    folder.has("pnpm-lock.yaml") ? nodeProject(folder, "pnpm", "pnpm install --frozen-lockfile") : undefined,
  installs: (root, member) => root.has("pnpm-workspace.yaml") && !root.has(`${member}/pnpm-lock.yaml`),
};
