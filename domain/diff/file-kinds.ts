import { posix } from "node:path";

const words = (list: string) => new Set(list.trim().split(/\s+/));

const LOCK_FILES = words(`
  package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb deno.lock
  Cargo.lock go.sum go.work.sum Gemfile.lock composer.lock poetry.lock Pipfile.lock uv.lock pdm.lock pixi.lock
  conda-lock.yml mix.lock pubspec.lock Podfile.lock Package.resolved packages.lock.json paket.lock gradle.lockfile
  flake.lock .terraform.lock.hcl Chart.lock MODULE.bazel.lock renv.lock stack.yaml.lock`);

/** What a compiler, an interpreter or a CI system may read even when it holds bytes that are not text. */
const SOURCE_EXTENSIONS = words(`
  js mjs cjs jsx ts mts cts tsx vue svelte astro coffee py pyi pyx rb rake erb php phtml inc pl pm cgi lua tcl r jl
  sh bash zsh ksh fish ps1 psm1 bat cmd vbs awk c h cc cpp cxx hh hpp hxx cu m mm s asm cs fs vb java kt kts scala groovy
  gradle clj cljs go rs swift dart zig nim ex exs erl hs ml elm lisp el scm pas f90 sol sql graphql proto tf hcl nix bzl
  cmake mk html htm jsp asp aspx cshtml ejs twig j2 css scss sass less svg xml json ipynb yaml yml toml ini cfg conf env
  properties md txt`);
const SOURCE_NAME = /^((docker|container|make|rake|gem|jenkins|vagrant|proc|just)file|\.git(attributes|modules))$/i;

const LFS_POINTER =
  /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\n(ext-\d-\w+ sha256:[0-9a-f]{64}\r?\n)*oid sha256:[0-9a-f]{64}\r?\nsize \d+\r?\n?$/;
export const MAX_LFS_POINTER_BYTES = 320;

const MIN_MINIFIED_LINE = 250;

export function isLockFile(path: string): boolean {
  return LOCK_FILES.has(posix.basename(path));
}

export function hasSourceName(path: string): boolean {
  return SOURCE_EXTENSIONS.has(posix.extname(path).slice(1).toLowerCase()) || SOURCE_NAME.test(posix.basename(path));
}

/** The whole file must be the pointer, so that no code can hide after it. */
export function isLfsPointer(bytes: Buffer): boolean {
  return bytes.length <= MAX_LFS_POINTER_BYTES && LFS_POINTER.test(bytes.toString("latin1"));
}

export function hasBuiltName(path: string): boolean {
  return /[.-]min\.([cm]?js|css)$|\.map$/i.test(path);
}

/** A minified script or style sheet, or a source map, by both its name and its content. */
export function isBuildOutput(path: string, bytes: Buffer): boolean {
  if (!hasBuiltName(path)) return false;
  if (/\.map$/i.test(path)) {
    const text = bytes.toString("latin1");
    return /^\s*\{\s*"\w+"\s*:/.test(text) && /"version"\s*:\s*3\b/.test(text) && /"(mappings|sources)"\s*:/.test(text);
  }
  const code = withoutBanners(bytes.toString("latin1"));
  const inLongLines = code.split("\n").reduce((sum, { length }) => sum + (length < MIN_MINIFIED_LINE ? 0 : length), 0);
  return inLongLines > code.length * 0.9;
}

/** Whether a patch to a built file adds code in short lines only, which a rebuild never does. */
export function isHandEdit(patch: Buffer): boolean {
  const lines = patch.toString("latin1").split("\n");
  // The first is the patch's own header.
  const [, ...added] = lines.filter((line) => line.startsWith("+")).map((line) => line.slice(1));
  const code = withoutBanners(added.join("\n"));
  return code.trim() !== "" && code.split("\n").every(({ length }) => length < MIN_MINIFIED_LINE);
}

/** A minifier leaves the licences, and the address of the source map, in short lines. */
function withoutBanners(code: string): string {
  return code.replace(/^\/\*[\s\S]*?(\*\/|(?![\s\S]))|^\/\/.*/gm, "");
}
