const CONFIGURATION = [
  /^(package\.json|(ts|js)config(\..+)?\.json|deno\.jsonc?|bunfig\.toml|\.(npm|yarn)rc(\.yml)?|pnpm-workspace\.yaml)$/,
  /^(jest|vitest|vite|ava|karma|playwright|cypress|babel|jasmine|wdio)[.-](config|conf|setup|workspace)\b/,
  /^(\.(mocha|babel|swc|nyc|c8|tap)rc|setupTests\.|test[-_.]?setup\.)/,
  /^(conftest\.py|noxfile\.py|sitecustomize\.py|setup\.(py|cfg)|pyproject\.toml|\.?pytest\.(ini|toml)|tox\.ini)$/,
  /^(Cargo\.toml|go\.(mod|work)|pom\.xml|(build|settings)\.gradle(\.kts)?|junit-platform\.properties|testng\.xml)$/,
  /^((GNUm|M|m)akefile|[Jj]ustfile|Taskfile\.ya?ml|CMakeLists\.txt|Rakefile|\.rspec|phpunit\.xml(\.dist)?)$/,
];
const CONFIGURATION_FOLDER = /(^|\/)\.(cargo|mvn)\//;

const TEST_FOLDER = /(^|\/)(tests?|specs?|testdata|__tests__|__mocks__|__snapshots__)\//;
const TEST_NAME = /^tests?[._-]|[._-](test|spec)\.\w+$|Tests?\.(java|kt|cs)$/;

const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);

/** Whether the file says which tests run, or how. */
export function isTestConfiguration(path: string): boolean {
  return CONFIGURATION_FOLDER.test(path) || CONFIGURATION.some((pattern) => pattern.test(nameOf(path)));
}

/** Whether the file is a test, or a test's helper or data, by the usual layouts. */
export function isTestFile(path: string): boolean {
  return TEST_FOLDER.test(path) || TEST_NAME.test(nameOf(path));
}
