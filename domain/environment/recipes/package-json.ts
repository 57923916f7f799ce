import { posix } from "node:path";
import { globMatcher } from "../../config/paths.ts";
import { JAIL_PATHS } from "../../jail-protocol.ts";
import { fieldsOf, isObject, type JsonObject, parseObject } from "../../json.ts";
import { shellQuote } from "../shell-quote.ts";
import type { Folder, Project, Recipe } from "./recipe.ts";

/** A project's own package, or one of its workspace. */
interface Package {
  /** From the project's folder, for which it is empty. */
  path: string;
  manifest: JsonObject;
}

interface PackageManager {
  program: string;
  /** The package to get the program from, with a version or a range. Unset, the jail has the program. */
  source?: string;
  install: string;
  memberGlobs: unknown;
  /** The scripts that `install` runs and that may build something. */
  buildScripts: Record<"root" | "members", string[]>;
}

/** Steps of a script that build nothing: they set git's hooks up, or install or patch dependencies. */
const NO_BUILD =
  /\b(husky|simple-git-hooks|lefthook|is-ci|patch-package|git config)\b|^[\s(]*(true\b.*|exit 0|echo\b.*|cd \S+)?\s*$/;
const INSTALLS = /\b(npm|pnpm|yarn|playwright|cypress)\b[^&|;]*\s(install|ci|i)([\s)]|$)/;
const BUILDS = /^[\s(]*(tsc\b|(npm|pnpm|yarn) (run )?(build|compile))/;
const STEP = /(?:>&|[^&|;\n])+/g;

/** Empty where it is malformed, which the package manager will report. */
export function manifestOf(folder: Folder, path = ""): JsonObject {
  return parseObject(folder.read(posix.join(path, "package.json")).replace(/^\uFEFF/, "")) ?? {};
}

/** The package manager that `packageManager` or `devEngines` names, with its version or range if that is well formed. */
export function declaredManager(folder: Folder): { name?: string; version?: string } {
  const { packageManager, devEngines } = manifestOf(folder);
  const engine = fieldsOf([fieldsOf(devEngines).packageManager].flat()[0]);
  const declared = typeof packageManager === "string" ? packageManager : `${engine.name}@${engine.version}`;
  const [, name, version] = /^(npm|pnpm|yarn)@(?:([~^]?\d[\w.-]{0,40})(?:\+.*)?$)?/.exec(declared) ?? [];
  return { name, version };
}

export function workspaceGlobs(folder: Folder): unknown {
  const { workspaces } = manifestOf(folder);
  return isObject(workspaces) ? workspaces.packages : workspaces;
}

function manifestMatcher(globs: unknown): (path: string) => boolean {
  const texts = Array.isArray(globs) ? globs.filter((glob) => typeof glob === "string") : [];
  if (texts.every((glob) => glob.startsWith("!"))) return () => false;
  return globMatcher(texts.map((glob) => `${glob.replace(/\/$/, "")}/package.json`));
}

export function workspaceMatcher(globs: unknown): (member: string) => boolean {
  const matches = manifestMatcher(globs);
  return (member) => matches(`${member}/package.json`);
}

function membersOf(folder: Folder, globs: unknown): Package[] {
  const isMember = manifestMatcher(globs);
  return folder
    .files()
    .filter((path) => path.endsWith("/package.json") && !/(^|\/)node_modules\//.test(path) && isMember(path))
    .map((path) => ({ path: posix.dirname(path), manifest: manifestOf(folder, posix.dirname(path)) }));
}

function dependenciesOf({ manifest }: Package): [string, unknown][] {
  const kinds = [manifest.dependencies, manifest.devDependencies, manifest.optionalDependencies];
  return kinds.flatMap((kind) => Object.entries(fieldsOf(kind)));
}

/** Each after those that it depends on, as far as cycles allow. */
function inBuildOrder(packages: Package[]): Package[] {
  const byName = new Map(packages.map((each) => [each.manifest.name, each]));
  const [seen, ordered] = [new Set<Package>(), new Set<Package>()];
  const pending = packages.toReversed();
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (seen.has(next)) ordered.add(next);
    else {
      seen.add(next);
      const needed = dependenciesOf(next).flatMap(([name]) => byName.get(name) ?? []);
      pending.push(next, ...needed.filter((each) => !seen.has(each)));
    }
  }
  return [...ordered];
}

/** A step that installs would fail with no network. It becomes the arguments of `true`, which keeps the script's syntax. */
function withoutInstalls(script: string): string {
  return script.replace(STEP, (step) => (INSTALLS.test(step) ? step.replace(/^[\s(]*/, "$&true ") : step));
}

function buildCommands(program: string, names: string[], { path, manifest }: Package): string[] {
  const commands = names.flatMap((name) => {
    const script = fieldsOf(manifest.scripts)[name];
    if (typeof script !== "string" || script.length >= 2000) return [];
    const offline = withoutInstalls(script);
    const steps = (offline.match(STEP) ?? []).filter((step) => !NO_BUILD.test(step));
    if (steps.length === 0) return [];
    if (offline === script) return `${program} run ${name}`;
    // Any other step beside an install may belong to it, as `rm -rf node_modules` does.
    if (!steps.every((step) => BUILDS.test(step))) return [];
    return `${program} exec ${program === "npm" ? "-c" : "-- sh -c"} ${shellQuote(offline)}`;
  });
  return path === "" ? commands : commands.map((command) => `(cd ${shellQuote(`./${path}`)} && ${command})`);
}

/** Archives in the repository that a package depends on. */
function archivesOf(each: Package): string[] {
  const archives = dependenciesOf(each).map(([, range]) => String(range).replace(/^file:/, ""));
  return archives.filter((path) => /^[^:]+\.t(ar\.)?gz$/.test(path)).map((path) => posix.join(each.path, path));
}

/** Each version has a folder of its own, since two projects of one repository may need different ones. */
function managerFrom(source: string): { install: string; bin: string } {
  const prefix = `${JAIL_PATHS.home}/.local/share/assay/${source.replace(/[^\w.]+/g, "-").replace(/^-/, "")}`;
  // `--global` makes npm ignore the project's .npmrc.
  const options = `--global --prefix ${prefix} --cache /tmp/npm-cache --allow-scripts=${source.replace(/@[^@]*$/, "")}`;
  return { install: `npm install ${options} ${shellQuote(source)}`, bin: `${prefix}/bin` };
}

/** For a repository's own `setup` that calls a program which neither the jail nor any project provides. */
export function provideIfCalled(program: string, source: string): Recipe["forCustomSetup"] {
  const { install, bin } = managerFrom(source);
  const provided = { bootstrap: `command -v ${program} > /dev/null || ${install}`, path: [bin] };
  return (command) => (command.split(/[^\w.-]+/).includes(program) ? provided : undefined);
}

/** What npm, pnpm and Yarn have in common. */
export function nodeProject(folder: Folder, manager: PackageManager): Project {
  const { program, source, install, memberGlobs, buildScripts } = manager;
  const root = { path: "", manifest: manifestOf(folder) };
  const members = inBuildOrder(membersOf(folder, memberGlobs));
  const own = source ? managerFrom(source) : undefined;
  const withManager = (command: string) => (own ? `export PATH=${own.bin}:$PATH\n${command}` : command);
  // What these scripts built in the set-up is the base's, so later jails drop it.
  const build = [
    ...members.flatMap((member) => buildCommands(program, buildScripts.members, member)),
    ...buildCommands(program, buildScripts.root, root),
  ].join("\n");
  return {
    bootstrap: own && `test -d ${own.bin} || ${own.install}`,
    setup: withManager(install),
    byHand: install.replace(/ --\S+ \/tmp\/\S+/, ""),
    build: build ? withManager(build) : undefined,
    test: fieldsOf(root.manifest.scripts).test ? `${program} test` : undefined,
    compiles: [root, ...members].some(({ path }) => folder.has(posix.join(path, "binding.gyp"))),
    keyFiles: ["patches", ...[root, ...members].flatMap(archivesOf)],
    path: [...(own ? [own.bin] : []), `${folder.inJail}/node_modules/.bin`],
  };
}
