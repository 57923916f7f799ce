import type { Recipe } from "./recipe.ts";

export const uv: Recipe = {
  name: "uv",
  toolchain: "python",
  programs: ["python3"],
  keyFiles: /(^|\/)(pyproject\.toml|uv\.lock|uv\.toml|\.python-version)$/,
  projectIn: (folder) =>
    folder.has("uv.lock")
      ? { setup: "uv sync --frozen --all-packages", test: "pytest", path: [`${folder.inJail}/.venv/bin`] }
      : undefined,
  installs: (root, member) => !root.has(`${member}/uv.lock`),
  variables: { offline: { UV_OFFLINE: "1", UV_NO_SYNC: "1" } },
};
