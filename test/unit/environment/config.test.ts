import { expect, test } from "@jest/globals";
import { configForRun } from "../../../domain/config/environment.ts";
import { parseConfig } from "../../../domain/config/parse.ts";
import { exclusionMatcher } from "../../../domain/config/paths.ts";
import { withheldBy } from "../../../domain/review/withheld.ts";

const read = (text, file = ".assay.yaml") => parseConfig(file, text);
const EMPTY = { needs: [], checks: {} };

test("every key is read", () => {
  const { config, notes } = read(`environment:
  setup: npm ci
  build:
    - npm run generate
    - npm run build
  needs: ["vendor/**"]
  checks:
    test: npm test
    types: |
      cd web
      npx tsc --noEmit
`);
  expect(notes).toEqual([]);
  expect(config.environment).toEqual({
    setup: "npm ci",
    build: "set -e\nnpm run generate\nnpm run build",
    needs: ["vendor/**"],
    checks: { test: "npm test", types: "cd web\nnpx tsc --noEmit" },
  });
});

test.each([
  ["environment:\n", EMPTY],
  ["environment:\n  # setup: npm ci\nlanguage: de\n", EMPTY],
  ["environment: {}", EMPTY],
  ["environment: auto", EMPTY],
  ["environment: true", EMPTY],
  ["environment: off", undefined],
  ["environment: false", undefined],
  ["language: de", undefined],
  ["environment:\n  checks:\n    - test: npm test\n", { needs: [], checks: { test: "npm test" } }],
])("%j is read with no note", (text, environment) => {
  const { config, notes } = read(text);
  expect([config.environment, notes]).toEqual([environment, []]);
});

test.each([
  ["environment: npm ci", "line 1: environment must have keys below it (setup, build, needs, checks)"],
  ["environment:\n  install: npm ci", "line 2: environment.install is not a setting"],
  ["environment:\n  setup: true", "line 2: environment.setup must be a shell command, in quotes"],
  ["environment:\n  build:\n    - echo a: b", "line 2: environment.build must be a shell command, in quotes"],
  [`environment:\n  setup: rm -r ${"a".repeat(4000)}`, "environment.setup must be at most 4000 characters"],
  ["environment:\n  checks: [npm test]", "line 2: environment.checks.0 must give each command a name"],
  [`environment:\n  checks:\n    ${"a".repeat(500)}: b`, "line 3: environment.checks.aaa"],
  ["environment:\n  needs: [3]", "line 2: environment.needs.0 must be a glob"],
])("mistake %# is named and ignored", (text, note) => {
  const { config, notes } = read(text);
  expect([config.environment, notes]).toEqual([EMPTY, [expect.stringContaining(note)]]);
});

test("the first ten checks are kept", () => {
  const lines = Array.from({ length: 11 }, (_, index) => `    check ${index}: make\n`);
  const { config, notes } = read(`environment:\n  checks:\n${lines.join("")}`);
  expect(Object.keys(config.environment.checks)).toHaveLength(10);
  expect(notes).toEqual([expect.stringContaining("has over 10 entries")]);
});

test("CodeRabbit's file cannot turn it on", () => {
  expect(read("environment:\n  setup: make", ".coderabbit.yaml").config.environment).toBeUndefined();
});

test.each([
  [undefined, [undefined, undefined]],
  ["off", [undefined, undefined]],
  ["if configured", [undefined, { ...EMPTY, setup: "make" }]],
  ["auto", [EMPTY, { ...EMPTY, setup: "make" }]],
])("with the setting %s, a run has the key exactly when it is on", (environment, expected) => {
  const files = ["", "environment:\n  setup: make"];
  expect(files.map((text) => configForRun(read(text).config, { environment }).environment)).toEqual(expected);
});

const FILTERED = read(`path_filters: ["!vendor/**", "!private/**", "!**/*.lock", "!**/*.json", "!**/.npmrc", "!*.txt"]
environment:
  needs: ["vendor/**", "private/member/package.json", "requirements.txt", "!vendor/keys/**"]
`).config;

test.each([
  ["vendor/lib/a.go", false],
  ["Cargo.lock", false],
  ["web/package-lock.json", false],
  ["poetry.lock", true],
  ["api/Gemfile.lock", true],
  ["private/member/package.json", false],
  ["requirements.txt", false],
  ["requirements-private.txt", true],
  ["private/package.json", true],
  ["private/deep/setup.py", true],
  ["private/Cargo.lock", true],
  ["private/acme/security-requirements.txt", true],
  ["private/requirements/acme-contract.txt", true],
  ["door-lock.json", true],
  ["vendor/keys/a.pem", true],
  ["private/notes.txt", true],
  ["credentials.json", true],
  ["test/fixtures/package.json", true],
  [".npmrc", true],
])("with the environment on, %s is withheld: %s, and is still not reviewed", (path, isWithheld) => {
  const [on, off] = ["auto", "off"].map((environment) => withheldBy(configForRun(FILTERED, { environment })));
  expect([on.matches(path), off.matches(path), exclusionMatcher(FILTERED)(path)]).toEqual([isWithheld, true, true]);
  expect(on.key).not.toBe(off.key);
});

test.each([
  ['path_filters: ["!**", "src/**"]\nenvironment: {}', "package-lock.json"],
  ['path_filters: ["!**/*.lock"]\nenvironment: { setup: poetry install }', "api/poetry.lock"],
])("under %j, the set-up gets %s", (text, path) => {
  expect(withheldBy(read(text).config).matches(path)).toBe(false);
});
