import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { parseConfig } from "../../../domain/config/parse.ts";
import { inFolder } from "../../../domain/environment/plan.ts";
import { starterConfig } from "../../../domain/init/starter-config.ts";

function starterFor(files: Record<string, unknown>) {
  const textOf = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));
  const texts = new Map(Object.entries(files).map(([path, value]) => [path, textOf(value)]));
  return starterConfig({ paths: [...texts.keys()], texts });
}

/** The checks as Assay's own parser reads them back, with no note. */
function checksOf(files: Record<string, unknown>) {
  const parsed = parseConfig(".assay.yaml", starterFor(files).text);
  expect(parsed).toMatchObject({ notes: [], config: { environment: { needs: [] } } });
  return parsed.config.environment.checks;
}

const withScripts = (scripts: object, rest = {}) => ({ "package.json": { scripts, ...rest } });

test.each([
  ["npm", {}],
  ["pnpm", { "pnpm-lock.yaml": "" }],
  ["yarn", { "yarn.lock": "" }],
])("scripts run with %s where the recipes install with it", (program, lock) => {
  expect(checksOf({ ...withScripts({ lint: "eslint .", test: "jest", typecheck: "tsc" }), ...lock })).toEqual({
    test: `${program} run test`,
    types: `${program} run typecheck`,
    lint: `${program} run lint`,
  });
});

test.each([
  [{ test: 'echo "Error: no test specified" && exit 1' }, undefined],
  [{ test: "jest --watchAll" }, "it watches for changes"],
  [{ test: "vitest --coverage --ui" }, "it watches for changes"],
  [{ lint: "prettier -w ." }, "it rewrites files"],
  [{ test: "jest -u" }, "it rewrites files"],
  [{ lint: "run-p lint:*", "lint:js": "eslint --fix ." }, "it rewrites files"],
  [{ test: "mocha", pretest: "npm run style", style: "prettier --write ." }, "it rewrites files"],
  [{ test: "playwright test" }, "it needs a browser"],
  [{ test: "tap && npm audit" }, "it needs the network"],
  [{ lint: "npx standard" }, "it needs the network"],
  [{ test: "docker compose run tests" }, "it needs a program that the jail lacks"],
])("%j is no check", (scripts, flaw) => {
  expect(checksOf(withScripts(scripts))).toEqual({});
  expect(starterFor(withScripts(scripts)).checks.map((check) => check.flaw)).toEqual(flaw ? [flaw] : []);
});

test.each([
  [{ test: "jest --watch", "test:ci": "jest --watchAll=false" }, "npm run test:ci"],
  [{ test: "mocha --ui tdd" }, "npm run test"],
  [{ test: "jest -w 2" }, "npm run test"],
  [{ test: "vitest" }, "CI=true npm run test"],
  [{ test: "react-scripts test" }, "CI=true npm run test"],
  [{ test: "npx tsc && vitest run && npm test" }, "npm run test"],
])("%j is tested by %s", (scripts, command) => {
  const files = withScripts(scripts, { devDependencies: { typescript: "5" } });
  expect(checksOf(files)).toEqual({ test: command });
});

test("a workspace's members stand in where the root has no script that can serve", () => {
  const files = {
    ...withScripts({ lint: "npm run lint --workspaces" }, { workspaces: ["packages/*"] }),
    "packages/a/package.json": `\uFEFF${JSON.stringify({ scripts: { test: "jest", lint: "eslint --fix" } })}`,
    "packages/b/package.json": { scripts: { lint: "eslint" } },
    "examples/c/package.json": { scripts: { test: "jest" } },
  };
  expect(checksOf(files)).toEqual({
    "test packages/a": "(cd packages/a || exit; npm run test)",
    "lint packages/b": "(cd packages/b || exit; npm run lint)",
  });
});

test("each toolchain's project gets its own checks, in its own folder", () => {
  const files = {
    "Cargo.toml": "",
    "go.mod": "",
    "a_test.go": "",
    "api/requirements.txt": "flask",
    "api/tests/test_app.py": "",
    "site/requirements.txt": "django",
    "site/manage.py": "",
    "site/shop/tests.py": "",
    "tool/requirements.txt": "",
    "tool/untested.py": "",
    "jvm/pom.xml": "",
  };
  expect(checksOf(files)).toEqual({
    test: "go test ./...",
    "test (Cargo)": "cargo test --workspace",
    "test api": "(cd api || exit; .venv/bin/python -m pytest)",
    "test site": "(cd site || exit; .venv/bin/python manage.py test)",
    "test jvm": "(cd jvm || exit; mvn -B -o test)",
    lint: "go vet ./...",
  });
});

test("the members of a uv workspace are tested in their own folders, with the workspace's Python", () => {
  const files = {
    "py/pyproject.toml": '[tool.uv.workspace]\nmembers = ["libs/*"]',
    "py/libs/a/pyproject.toml": "",
    "py/libs/a/tests/test_a.py": "",
  };
  expect(checksOf(files)).toEqual({ "test py/libs/a": "(cd py/libs/a || exit; ../../.venv/bin/python -m pytest)" });
});

test.each([
  [{ Gemfile: "" }, /^No project/],
  [{ "package.json": '{ "scripts": { "test": "jest", } }' }, /^package.json is not valid JSON/],
  [{ "pyproject.toml": '[tool.poetry.dependencies]\nflask = "*"', "app.py": "", "test_app.py": "" }, /only for Poetry/],
])("what the recipes cannot install gets a warning and no check", (files, warning) => {
  expect(checksOf(files)).toEqual({});
  expect(starterFor(files).warnings).toEqual([expect.stringMatching(warning)]);
});

test("checks past the limit become comments, and long names stay distinct", () => {
  const files = Object.fromEntries(Array.from({ length: 12 }, (_, n) => [`${"long".repeat(30)}${n}/Cargo.toml`, ""]));
  expect(Object.keys(checksOf(files))).toHaveLength(10);
  expect(starterFor(files).text.match(/Left out, since only 10 checks can run/g)).toHaveLength(2);
});

test("any folder's name reads back as it was", () => {
  const unit = fc.constantFrom(..."a -:#'\"\\*!&$`|>%{[,\n\r\t\u001b\u0085\u00a0\u2028\u202e\ufeffé😀");
  fc.assert(
    fc.property(fc.string({ unit, minLength: 1 }), (name) => {
      expect(Object.values(checksOf({ [`${name}/pom.xml`]: "" }))).toEqual([inFolder(name, "mvn -B -o test")]);
    }),
    { numRuns: Number(process.env.FUZZ_RUNS ?? 200) },
  );
});

test("every example in the comments is valid once uncommented", () => {
  const { text } = starterFor({ ...withScripts({ build: "tsc" }), "uv.lock": "" });
  const parsed = parseConfig(".assay.yaml", text.replace(/^( *)# (?![A-Z])/gm, "$1"));
  expect(parsed).toMatchObject({ notes: [], config: { profile: "balanced", environment: { build: "npm run build" } } });
});
