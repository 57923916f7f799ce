import { ifTimeAllows } from "./if-time-allows.ts";
import type { Recipe } from "./recipe.ts";

/** `-p NAME` for each package that comes from a folder. With none, `cargo clean` removes everything. */
const OWN_PACKAGES = "$(cargo tree --workspace --prefix none | awk '/ \\(\\//{print \"-p\", $1}' | sort -u)";

/** Compiles the dependencies once for all jails. Cargo judges a folder's package by file times, so those are removed. */
const SETUP = [
  "cargo fetch",
  ifTimeAllows("cargo test --quiet --workspace --no-run"),
  `cargo clean --quiet ${OWN_PACKAGES} || cargo clean`,
];

export const cargo: Recipe = {
  name: "Cargo",
  toolchain: "rust",
  programs: ["cargo", "rustc", "cc"],
  keyFiles: /(^|\/)(Cargo\.(toml|lock)|rust-toolchain(\.toml)?|\.cargo\/config(\.toml)?)$/,
  projectIn: (folder) =>
    folder.has("Cargo.toml")
      ? { setup: SETUP.join("\n"), byHand: "cargo fetch", test: "cargo test --workspace" }
      : undefined,
  memberMatcher: (root) => (member) => !root.has(`${member}/Cargo.lock`),
  variables: {
    always: {
      // Debugging data and incremental state are most of `target`, and a jail uses neither.
      CARGO_INCREMENTAL: "0",
      CARGO_PROFILE_DEV_DEBUG: "0",
      // Without a lock file, prefer versions that this compiler can build.
      CARGO_RESOLVER_INCOMPATIBLE_RUST_VERSIONS: "fallback",
    },
    offline: { CARGO_NET_OFFLINE: "true" },
  },
};
