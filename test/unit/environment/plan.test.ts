import { execFileSync, spawnSync } from "node:child_process";
import { expect, test } from "@jest/globals";
import { findProjects } from "../../../domain/environment/find-projects.ts";
import { chooseSources, digestsOf, layerKey, planSide } from "../../../domain/environment/key.ts";
import { planEnvironment, setUpScript } from "../../../domain/environment/plan.ts";
import { shellQuote } from "../../../domain/environment/shell-quote.ts";
import { TOOLCHAINS } from "../../../domain/environment/types.ts";

const commit = (files) => ({ paths: Object.keys(files), texts: new Map(Object.entries(files)) });
const named = (...paths) => Object.fromEntries(paths.map((path) => [path, ""]));
const inNpm = (folder) => ({ [`${folder}package.json`]: "{}", [`${folder}package-lock.json`]: "{}" });
const projectsOf = (files) =>
  findProjects(commit(files)).map(({ recipe, folder }) => `${recipe.name} ${folder.name}`.trim());
const digest = (files, config = {}, withheld = "") =>
  digestsOf(planEnvironment(commit(files), config), (path) => files[path], withheld).digest;

const WORKSPACE = {
  "package.json": '{ "workspaces": ["packages/*", "examples/shop"] }',
  "package-lock.json": "{}",
  "packages/a/package.json": "{}",
  "packages/a/index.js": "",
  "examples/shop/package.json": "{}",
  "test/fixtures/broken/package.json": "{",
  "scripts/deps.sh": "",
  "scripts/other.sh": "",
  Makefile: "",
};

test("several ecosystems and folders are found, those nearest the root first", () => {
  expect(projectsOf({ ...inNpm("apps/web/"), ...named("api/go.mod", "Cargo.toml"), ...inNpm("") })).toEqual([
    "npm",
    "Cargo",
    "Go api",
    "npm apps/web",
  ]);
});

test("a workspace counts once, and a folder has one package manager for each language", () => {
  expect(projectsOf({ ...WORKSPACE, ...inNpm("packages/b/") })).toEqual(["npm"]);
  expect(projectsOf({ ...inNpm(""), ...named("pnpm-lock.yaml") })).toEqual(["pnpm"]);
});

test.each(["test/fixtures/a/", "examples/", "vendor/a/", "third_party/a/", "src/testdata/", ".github/a/", "docs/"])(
  "%s holds no project",
  (folder) => expect(projectsOf(inNpm(folder))).toEqual([]),
);

test("a repository with no manifest has nothing to install", () => {
  expect(planEnvironment(commit(named("a.py")), {})).toMatchObject({ setup: null, laterToolchains: TOOLCHAINS });
});

test("a repository's own set-up replaces the command, keeps the rest, and gets every toolchain", () => {
  const [usual, own] = [{}, { setup: "make deps" }].map((config) => planEnvironment(commit(WORKSPACE), config));
  expect(usual.toolchains).toEqual(["node"]);
  expect(own).toMatchObject({
    setup: "make deps",
    toolchains: TOOLCHAINS,
    path: usual.path,
    variables: usual.variables,
  });
});

test("a project that cannot be prepared does not fail a repository's own set-up", () => {
  const files = commit(named("scripts/requirements.txt", "scripts/a.py", "tool/uv.lock", "web/yarn.lock"));
  const script = setUpScript(planEnvironment(files, { setup: "echo installed; false; echo ignored" }));
  // With no folders and no programs, each of its steps fails.
  const { stdout, status } = spawnSync("bash", ["-c", `PATH=/missing\n${script}`], { encoding: "utf8" });
  expect([stdout.endsWith("\ninstalled\n"), status]).toEqual([true, 1]);
});

test("the set-up that a person is shown holds nothing of the jail's", () => {
  const files = { ...inNpm(""), ...named("api/go.mod", "cli/Cargo.toml", "web/package.json", "web/pnpm-lock.yaml") };
  expect(planEnvironment(commit(files), {}).byHand.split("\n")).toEqual([
    "npm ci",
    "(cd api || exit; go mod download)",
    "(cd cli || exit; cargo fetch)",
    "(cd web || exit; pnpm install --frozen-lockfile)",
  ]);
});

test("a folder's name stays text in a command", () => {
  const name = `a b'$(echo c)"\n;`;
  expect(execFileSync("bash", ["-c", `printf %s ${shellQuote(name)}`], { encoding: "utf8" })).toBe(name);
  expect(planEnvironment(commit(inNpm(`${name}/`)), {}).setup).toContain(`cd ${shellQuote(name)} `);
});

test.each([
  ["package-lock.json", undefined, true],
  ["packages/a/package.json", undefined, true],
  ["packages/new/package.json", undefined, true],
  ["examples/shop/package.json", undefined, true],
  [".npmrc", undefined, true],
  ["patches/left-pad+1.0.0.patch", undefined, true],
  ["packages/a/index.js", undefined, false],
  ["test/fixtures/broken/package.json", undefined, false],
  ["scripts/deps.sh", undefined, false],
  ["scripts/deps.sh", "./scripts/deps.sh --quiet", true],
  ["scripts/deps.sh", "cd scripts && sh 'deps.sh'", true],
  ["scripts/other.sh", "./scripts/deps.sh", false],
  ["Makefile", "make deps", true],
  ["examples/shop/package.json", "make deps", true],
  ["tools/go.mod", "make deps", true],
  ["docs/package.json", "npm ci --prefix docs/", true],
  ["docs/package.json", "npm ci", false],
  ["poetry.lock", "pip install poetry && poetry install", true],
  ["api/Pipfile.lock", "make deps", true],
  ["bun.lockb", "make deps", true],
  ["gradle.lockfile", "make deps", true],
  ["test/fixtures/Gemfile.lock", "make deps", false],
  ["src/file.lock.ts", "make deps", false],
])("an edit of %s under the set-up %s changes the key: %s", (path, setup, changes) => {
  expect(digest({ ...WORKSPACE, [path]: "edited" }, { setup }) !== digest(WORKSPACE, { setup })).toBe(changes);
});

test("the command and the filters are in the key, and the build and the checks are not", () => {
  const others = [digest(WORKSPACE, { setup: "a" }), digest(WORKSPACE, { setup: "b" }), digest(WORKSPACE, {}, "!a")];
  expect(new Set([digest(WORKSPACE), ...others]).size).toBe(4);
  expect(digest(WORKSPACE, { build: "make", checks: { test: "make test" } })).toBe(digest(WORKSPACE));
});

test("a layer's name depends on its owner and the versions, in whatever order those come", () => {
  const key = (owner, versions) => layerKey({ owner, digest: "d" }, versions);
  const usual = key(["r", "main"], { node: "20", npm: "10" });
  expect(key(["r", "main"], { npm: "10", node: "20" })).toBe(usual);
  expect(key(["r", "main"], { node: "22", npm: "10" })).not.toBe(usual);
  expect(key(["r", "stacked"], { node: "20", npm: "10" })).not.toBe(usual);
});

test.each([
  ["nothing is edited", "a", "a", "a", ["tip", "tip", true]],
  ["the base branch has moved on", "b", "a", "a", ["mergeBase", "mergeBase", true]],
  ["the change edits a key file", "a", "a", "b", ["tip", "head", false]],
  ["both have", "b", "a", "c", ["mergeBase", "head", false]],
  ["the base branch has the same edit", "b", "a", "b", ["mergeBase", "tip", true]],
])("what is set up when %s", (_, tip, mergeBase, head, expected) => {
  const commits = Object.entries({ tip, mergeBase, head }).map(([commit, digest]) => [commit, { commit, digest }]);
  const sources = chooseSources(Object.fromEntries(commits));
  expect([sources.base.commit, sources.head.commit, sources.isHeadShared]).toEqual(expected);
});

function planned(name, files) {
  const plan = planEnvironment(commit(files), {});
  return { commit: name, plan, ...digestsOf(plan, (path) => files[path]) };
}

test.each([
  ["setup.py", "src/fast.c", true],
  ["uv.lock", "vendor/lib/fast.pyx", true],
  ["package.json binding.gyp", "src/addon.cc", true],
  ["setup.py", "src/slow.py", false],
  ["api/setup.py", "firmware/main.c", false],
  ["package.json", "ios/App.h", false],
  ["Cargo.toml", "src/main.rs", false],
])("with %s, an edit of %s on the base branch makes a new layer: %s", (manifests, path, isNew) => {
  const [before, after] = ["old", "new"].map((text) =>
    planned(text, { ...named(...manifests.split(" ")), [path]: text }),
  );
  expect(planSide(before, []).order.digest !== planSide(after, []).order.digest).toBe(isNew);
});

test.each([
  ["is from before the base branch's edit", "b", "a", "a", "mergeBase"],
  ["is from after it", "b", "b", "b", "tip"],
  ["makes an edit of its own", "a", "a", "b", "tip"],
])("with a C extension, a change that %s shares a layer", (_, tip, mergeBase, head, expected) => {
  const commits = Object.entries({ tip, mergeBase, head }).map(([name, text]) => [
    name,
    planned(name, { "setup.py": "", "fast.c": text }),
  ]);
  expect(chooseSources(Object.fromEntries(commits))).toMatchObject({ head: { commit: expected }, isHeadShared: true });
});
