import { describe, expect, test } from "@jest/globals";
import { isReadByRecipes } from "../../../domain/environment/find-projects.ts";
import { planEnvironment } from "../../../domain/environment/plan.ts";

function plan(files, config = {}) {
  const texts = new Map(Object.entries(files).filter(([path]) => isReadByRecipes(path)));
  return planEnvironment({ paths: Object.keys(files), texts }, config);
}
/** What each line of the set-up gives to pip, without the one that adds pytest. */
const installs = (files) =>
  [...plan(files).setup.matchAll(/pip install (.*?)(?= \|\||\)?$)/gm)]
    .map(([, words]) => words)
    .filter((words) => words !== "pytest");
const BUILT = '[build-system]\nrequires = ["hatchling"]\n';

describe("The pip recipe", () => {
  test("takes the requirements for tests, and follows their includes into the key", () => {
    const files = {
      "app.py": "",
      "requirements.txt": "-r pins/all.txt\r-e ./examples/lib[fast]\n./wheels/a.whl",
      "requirements-dev.txt": "sphinx",
      "tests/requirements.txt": "--requirement=../requirements.txt\n-c limits.txt\n-r requirements.txt",
      "tests/limits.txt": "",
      "pins/all.txt": "",
      "examples/lib/setup.py": "",
      "examples/lib/lib.py": "",
      "wheels/a.whl": "",
    };
    expect(installs(files)).toEqual(["-r requirements.txt", "-r tests/requirements.txt"]);
    expect(Object.keys(files).filter((path) => !plan(files).keyFiles.includes(path))).toEqual([
      "app.py",
      "examples/lib/lib.py",
    ]);
    expect(installs({ "app.py": "", "requirements/base.txt": "", "requirements/dev.txt": "" })).toEqual([
      "-r requirements/base.txt",
      "-r requirements/dev.txt",
    ]);
  });

  test("installs a package editable, with its extras and groups for tests", () => {
    const pyproject = `${BUILT}[project]\nname = "a"\noptional-dependencies = { docs = [], dev = [], tests = [] }
      [dependency-groups]\nTest = ["mock>=5; os_name=='posix'", { include-group = "Co_v" }]\nco-v = ["coverage", { include-group = "test" }]\nlint = ["ruff"]`;
    expect(installs({ "a.py": "", "pyproject.toml": pyproject })).toEqual([
      `-e '.[tests]' 'mock>=5; os_name=='\\''posix'\\''' coverage`,
    ]);
    expect(installs({ "setup.py": "setup(extras_require={'testing': []})" })).toEqual(["-e '.[testing]'"]);
  });

  test("installs an application's dependencies, even if it is no package", () => {
    const files = { "app.py": "", "pyproject.toml": '[project]\nname = "app"\ndependencies = ["flask"]' };
    expect(installs(files)).toEqual(["flask", "--no-deps -e ."]);
  });

  test("gives each sub-folder a venv, with its siblings from the clone and not from the registry", () => {
    const project = (name, needs = "") => ({
      [`libs/${name}/pyproject.toml`]: `${BUILT}[project]\nname = "acme_${name}"\ndependencies = [${needs}]`,
      [`libs/${name}/code.py`]: "",
    });
    const files = { ...project("a", '"Acme-B>=1"'), ...project("b", '"acme.c", "six"'), ...project("c") };
    expect(installs(files)).toEqual(["-e ./../b -e ./../c -e .", "-e ./../c -e .", "-e ."]);
    expect(plan(files).testCommands[1]).toBe("(cd libs/b || exit; .venv/bin/python -m pytest)");
  });

  test.each([
    [{ "tool.py": "", "pyproject.toml": "[tool.ruff]" }],
    [{ "tool.py": "", "pyproject.toml": "[not toml" }],
    [{ "requirements.txt": "mkdocs" }],
  ])("finds no project in %j", (files) => {
    expect(plan(files).setup).toBeNull();
  });

  const POETRY = `${BUILT}[tool.poetry]\npackage-mode = false\ndependencies = { python = "^3.9", flask = "*" }`;

  test.each([
    ["Poetry", { "pyproject.toml": `${POETRY}\n[tool.pytest.ini_options]` }],
    ["Poetry", { "pyproject.toml": '[project]\nname = "a"\n[tool.poetry.dependencies]\nflask = "*"' }],
    ["Pipenv", { Pipfile: '[packages]\nflask = "*"' }],
    ["conda", { "environment.yml": "dependencies:\n  - numpy" }],
  ])("fails and names the fix where only %s lists the dependencies", (tool, files) => {
    expect(plan({ "app.py": "", ...files }).setup).toMatch(new RegExp(`^echo .*${tool}.*environment.setup.*; false$`));
    expect(installs({ "app.py": "", ...files, "requirements.txt": "" })[0]).toBe("-r requirements.txt");
  });

  test("a conda file for the manual alone is no project", () => {
    expect(plan({ "docs/conf.py": "", "environment.yml": "dependencies:\n  - sphinx" }).setup).toBeNull();
  });

  test("installs a Poetry package, whose build gives pip the dependencies", () => {
    expect(installs({ "a.py": "", "pyproject.toml": POETRY.replace("false", "true") })).toEqual(["-e ."]);
  });

  test("gives a repository's own command a venv, and uv if it names it", () => {
    expect(plan({}, { setup: "pip install six" })).toMatchObject({
      bootstrap: expect.stringMatching(/^[^\n]*venv \.venv[^\n]*$/),
      path: ["/repo/.venv/bin"],
    });
    expect(plan({}, { setup: "uv pip install six" }).bootstrap).toContain("pip install uv");
    expect(plan({}, { setup: "npm ci" }).bootstrap).toBeNull();
  });
});

describe("The uv recipe", () => {
  test("syncs a workspace once, with what its members need for tests", () => {
    const { setup, bootstrap, keyFiles } = plan({
      "uv.lock": "",
      "pyproject.toml": `[dependency-groups]\ntest = []\ndocs = []
        [tool.uv]\nrequired-version = "0.8.1"\nworkspace = { members = ["libs/*"], exclude = ["libs/apart"] }`,
      "libs/a/pyproject.toml":
        '[project.optional-dependencies]\ntesting = []\n[tool.uv.sources]\nv = { path = "../../vendor/v" }',
      "libs/a/a.py": "",
      "libs/apart/pyproject.toml": BUILT,
      "libs/apart/apart.py": "",
      "vendor/v/setup.py": "",
    });
    expect(setup.match(/uv sync.*|\(cd \S+/g)).toEqual([
      "uv sync --frozen --all-packages --group test --extra testing",
      "(cd libs/apart",
    ]);
    expect(bootstrap).toContain("pip install uv==0.8.1");
    expect(keyFiles).toEqual(expect.arrayContaining(["uv.lock", "libs/a/pyproject.toml", "vendor/v/setup.py"]));
  });

  test("takes a workspace with no lock file, which pip could not install", () => {
    expect(plan({ "pyproject.toml": "[tool.uv.workspace]" }).setup).toMatch(/^uv sync --all-packages\n/);
  });
});
