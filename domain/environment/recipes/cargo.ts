import type { Recipe } from "./recipe.ts";

export const cargo: Recipe = {
  name: "Cargo",
  toolchain: "rust",
  programs: ["cargo"],
  keyFiles: /(^|\/)(Cargo\.(toml|lock)|rust-toolchain(\.toml)?|\.cargo\/config(\.toml)?)$/,
  projectIn: (folder) =>
    folder.has("Cargo.toml") ? { setup: "cargo fetch", test: "cargo test --workspace" } : undefined,
  installs: (root, member) => !root.has(`${member}/Cargo.lock`),
  variables: { offline: { CARGO_NET_OFFLINE: "true" } },
};
