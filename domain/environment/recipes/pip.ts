import type { Recipe } from "./recipe.ts";

export const pip: Recipe = {
  name: "pip",
  toolchain: "python",
  programs: ["python3"],
  keyFiles:
    /(^|\/)(pyproject\.toml|setup\.(py|cfg)|[^/]*(requirements|constraints)[^/]*\.txt|requirements\/[^/]+\.txt)$/,
  projectIn(folder) {
    const targets = [
      ...(folder.has("requirements.txt") ? ["-r requirements.txt"] : []),
      ...(folder.has("pyproject.toml") || folder.has("setup.py") ? ["-e ."] : []),
    ];
    if (targets.length === 0) return undefined;
    return {
      bootstrap: "python3 -m venv .venv",
      setup: `.venv/bin/pip install ${targets.join(" ")}`,
      test: "pytest",
      path: [`${folder.inJail}/.venv/bin`],
    };
  },
  installs: () => false,
  variables: { offline: { PIP_NO_INDEX: "1" } },
};
