import { expect, test } from "@jest/globals";
import { planEnvironment } from "../../../domain/environment/plan.ts";

/** An object stands for its JSON. */
function plan(files, config = {}) {
  const texts = Object.entries(files).map(([path, text]) => [
    path,
    typeof text === "string" ? text : JSON.stringify(text),
  ]);
  return planEnvironment({ paths: Object.keys(files), texts: new Map(texts) }, config);
}
const berryLock = (version) => ({ "yarn.lock": `# Generated\n\n__metadata:\n  version: ${version}\n` });

test.each([
  [{}, {}, undefined, "npm install --no-package-lock"],
  [{ packageManager: "npm@10.0.0" }, { "package-lock.json": "", "yarn.lock": "" }, undefined, "npm ci"],
  [{}, { "pnpm-lock.yaml": "lockfileVersion: '6.0'" }, "pnpm@8", "pnpm install --frozen-lockfile"],
  [{}, { "pnpm-workspace.yaml": "" }, "pnpm@10", "pnpm install --no-frozen-lockfile"],
  [{ packageManager: "pnpm@9.1.0+sha512.ab" }, { "yarn.lock": "" }, "pnpm@9.1.0", "pnpm install"],
  [{ devEngines: { packageManager: { name: "pnpm", version: "^11.2.0" } } }, {}, "'@pnpm/exe@^11.2.0'", "pnpm install"],
  [{ packageManager: "pnpm@9; touch x" }, {}, "pnpm@10", "pnpm install"],
  [{ packageManager: "yarn@https://example.test/yarn.js" }, { "yarn.lock": "" }, "yarn@1", "--frozen-lockfile"],
  [{}, berryLock(6), "@yarnpkg/cli-dist@3", "yarn install --immutable"],
  [{ packageManager: "yarn@4.5.1" }, {}, "@yarnpkg/cli-dist@4.5", "yarn install --no-immutable"],
])("%j with %j gets %s", (manifest, files, source, command) => {
  const { bootstrap, setup } = plan({ "package.json": manifest, ...files });
  expect(bootstrap?.split(" ").at(-1)).toBe(source);
  expect(setup).toContain(command);
});

test("the build reruns the scripts that built something, dependencies first", () => {
  const member = (name, needs, scripts) => ({
    name,
    dependencies: Object.fromEntries(needs.map((each) => [each, "*"])),
    scripts,
  });
  const { build } = plan({
    "package.json": { workspaces: ["./packages/*", "!packages/out"], scripts: { prepare: "husky && tsc" } },
    "packages/a/package.json": member("a", ["b c"], { prepare: "tsc" }),
    "packages/b c/package.json": member("b c", ["a", "d"], { postinstall: "prisma generate" }),
    "packages/d/package.json": member("d", [], { prepare: "husky install || true", postinstall: "cd x && npm ci" }),
    "packages/out/package.json": member("out", [], { prepare: "tsc" }),
  });
  expect(build.split("\n").slice(1, -1)).toEqual([
    "(cd './packages/b c' && npm run postinstall)",
    "(cd ./packages/a && npm run prepare)",
    "npm run prepare",
  ]);
  expect(plan({ "package.json": { scripts: { prepare: "husky", build: "tsc" } } }).build).toBeNull();
});

test.each([
  [
    "npm run build && npx playwright install chromium",
    "npm exec -c 'npm run build && true npx playwright install chromium'",
  ],
  ["(cd web && npm ci) && tsc", "npm exec -c '(cd web && true npm ci) && tsc'"],
  ["if test -d a; then npm i 2>&1; fi; tsc", null],
  ["rm -rf client/node_modules && npm ci --prefix client", null],
  ["cd client && npm install && cd ../server && yarn", null],
  ["husky && npx playwright install || true", null],
])("the build of the script %j installs nothing", (prepare, build) => {
  expect(plan({ "package.json": { scripts: { prepare } } }).build).toBe(build);
});

test.each([
  ["onlyBuiltDependencies: [esbuild]", true],
  ["packages: [apps/*]", true],
  ["packages: [apps/*, functions]", false],
])("beside the pnpm workspace %j, a folder with its own lock file is set up apart: %s", (workspace, isApart) => {
  const files = { "package.json": {}, "functions/package.json": {}, "functions/package-lock.json": "" };
  expect(plan({ ...files, "pnpm-workspace.yaml": workspace }).setup.includes("npm ci")).toBe(isApart);
});

test("an archive that a package depends on is a key file", () => {
  const files = {
    "package.json": { dependencies: { a: "file:vendor/a.tgz" } },
    "vendor/a.tgz": "",
    "vendor/b.tgz": "",
  };
  expect(plan(files).keyFiles).toEqual(["package.json", "vendor/a.tgz"]);
});

test("a repository's own set-up gets the package manager that it calls, after any that a project names", () => {
  expect(plan({}, { setup: "cd docs && yarn" }).bootstrap).toMatch(/command -v yarn .* yarn@1;/);
  const { bootstrap, path } = plan({ "package.json": { packageManager: "pnpm@9.1.0" } }, { setup: "pnpm i" });
  expect(bootstrap).toMatch(/ pnpm@9.1.0;.*\n.*command -v pnpm /);
  expect(path[0]).toContain("pnpm-9.1.0");
});
