import type { Recipe } from "./recipe.ts";

export const go: Recipe = {
  name: "Go",
  toolchain: "go",
  programs: ["go"],
  keyFiles: /(^|\/)go\.(mod|sum|work|work\.sum)$/,
  projectIn: (folder) =>
    folder.has("go.mod") || folder.has("go.work") ? { setup: "go mod download", test: "go test ./..." } : undefined,
  installs: (root) => root.has("go.work"),
  variables: { offline: { GOPROXY: "off" } },
};
