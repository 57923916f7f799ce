import type { FoundProject } from "../environment/find-projects.ts";
import { manifestOf } from "../environment/recipes/package-json.ts";
import { fieldsOf } from "../json.ts";
import { type Candidate, KINDS } from "./candidate.ts";

interface Package {
  path: string;
  scripts: Map<string, string>;
  /** Its own, and the root's. */
  dependencies: string[];
}

/** The usual names of each kind of script, best first. */
const NAMES = {
  test: ["test", "test:unit", "test-unit", "unit", "test:run", "test:ci", "test-ci"],
  types: ["typecheck", "type-check", "check-types", "check:types", "test:types", "types:check", "lint:types", "tsc"],
  lint: ["lint", "lint:check", "lint:ci", "check:lint", "test:lint"],
};

/** A step of a script that checks nothing, as in the `test` that `npm init` writes. */
const IDLE_STEP = /^(echo\b.*|exit \d+|true|:)?$/;
const NEEDS_BROWSER = "it needs a browser";
const NEEDS_NETWORK = "it needs the network";
const FLAWS: [RegExp, string][] = [
  [
    /--watch(All)?(?![\w-]|[= ]false)|\b(tsc|mocha|vitest|ava)\b[^&|;]* -w\b|\bvitest( watch| dev|\b[^&|;]* --ui)\b|\bnodemon\b/,
    "it watches for changes",
  ],
  [
    /--(fix|write|apply(-unsafe)?|update-?[sS]napshots?)(?![\w-]|[= ]false)|\b((jest|vitest)\b[^&|;]* -u|prettier\b[^&|;]* -w)\b/,
    "it rewrites files",
  ],
  [/\b(playwright|cypress|karma|wdio|testcafe|ng test|web-test-runner)(\s|$)|--browser\b/, NEEDS_BROWSER],
  [/\b(curl|wget|codecov|coveralls|dlx)(\s|$)|\b(npm|pnpm|yarn) (audit|install|ci|i)(\s|$)|@latest\b/, NEEDS_NETWORK],
  [/(^|[\s(])(docker|docker-compose|bunx?|deno)\s/, "it needs a program that the jail lacks"],
];

/** These watch for changes unless `CI` is set. */
const WATCHES_BY_DEFAULT = /\bvitest(?![\w.-]| (--)?run\b)|\b(react-scripts|craco|react-app-rewired) test\b/;
const RUNS_SCRIPTS = /\b(npm|pnpm|yarn|run-[sp]|npm-run-all2?|concurrently|turbo|lerna|nx|node --run)\b/;
const RUNS_IN_MEMBERS = /\b(turbo|lerna|nx|workspaces?)\b|\s(-r|-ws?|-F|--recursive|--filter)\b/;
const MAX_SCRIPT_LENGTH = 2000;

/** For each kind, the root's script, or else those of the workspace's members. */
export function scriptCandidates({ folder, recipe, isMember }: FoundProject): Candidate[] {
  const dependenciesOf = (path: string) => {
    const { dependencies, devDependencies } = manifestOf(folder, path);
    return Object.keys({ ...fieldsOf(dependencies), ...fieldsOf(devDependencies) });
  };
  const shared = dependenciesOf("");
  const open = (path: string): Package => {
    const scripts = Object.entries(fieldsOf(manifestOf(folder, path).scripts));
    return {
      path,
      dependencies: [...shared, ...dependenciesOf(path)],
      scripts: new Map(scripts.map(([name, text]) => [name, String(text).slice(0, MAX_SCRIPT_LENGTH)])),
    };
  };
  const members = folder
    .files()
    .flatMap((file) => /^(.+)\/package\.json$/s.exec(file)?.[1] ?? [])
    .filter((path) => !/(^|\/)node_modules\//.test(path) && isMember(path))
    .map(open);
  const program = recipe.name.toLowerCase();
  return KINDS.flatMap((kind) => {
    const own = candidatesIn(open(""), members, kind, program);
    if (own.some(({ flaw }) => !flaw)) return own;
    return [...own, ...members.flatMap((member) => candidatesIn(member, [], kind, program))];
  });
}

/** The best script that can serve, or else the best that cannot. */
function candidatesIn(owner: Package, members: Package[], kind: Candidate["kind"], program: string): Candidate[] {
  const isIdle = (text = "") => text.split(/[&|;]/).every((step) => IDLE_STEP.test(step.trim()));
  const names = NAMES[kind].filter((name) => !isIdle(owner.scripts.get(name)));
  const candidates = names.map((name): Candidate => {
    const text = scriptsRunBy(owner, name, members).join(" ; ");
    const command = `${WATCHES_BY_DEFAULT.test(text) ? "CI=true " : ""}${program} run ${name}`;
    return { kind, path: owner.path, command, flaw: flawOf(text, [owner, ...members]) };
  });
  const fit = candidates.filter(({ flaw }) => !flaw);
  return (fit.length > 0 ? fit : candidates).slice(0, 1);
}

function flawOf(text: string, packages: Package[]): string | undefined {
  const has = (name: string) => packages.some(({ dependencies }) => dependencies.some((each) => each.includes(name)));
  if (/\bvitest\b/.test(text) && has("@vitest/browser")) return NEEDS_BROWSER;
  const called = [...text.matchAll(/\bnpx (?:-\S+ )*(@?[\w./-]+)/g)].map(([, name = ""]) => name);
  // npx downloads what is not installed.
  if (called.some((name) => !has(name === "tsc" ? "typescript" : name))) return NEEDS_NETWORK;
  return FLAWS.find(([pattern]) => pattern.test(text))?.[1];
}

/** The text of a script, of its `pre` and `post` scripts, and of those that they call, at any depth. */
function scriptsRunBy(owner: Package, name: string, members: Package[], seen = new Set<string>()): string[] {
  return [`pre${name}`, name, `post${name}`].flatMap((each) => {
    const [text, id] = [owner.scripts.get(each), `${owner.path}\0${each}`];
    if (text === undefined || seen.has(id)) return [];
    seen.add(id);
    const steps = text.split(/[&|;]/).filter((step) => RUNS_SCRIPTS.test(step));
    const called = steps.flatMap((step) =>
      (RUNS_IN_MEMBERS.test(step) ? members : [owner]).flatMap((target) =>
        namesIn(step, target).flatMap((next) => scriptsRunBy(target, next, target === owner ? members : [], seen)),
      ),
    );
    return [text, ...called];
  });
}

/** The package's scripts that a step names, also as `lint:*` or `npm:lint`. */
function namesIn(step: string, { scripts }: Package): string[] {
  const words = step.split(/[\s"'=]+/).map((word) => word.replace(/^(npm|pnpm|yarn):/, ""));
  const prefixes = words.flatMap((word) => /^([^*]+)\*/.exec(word)?.[1] ?? []);
  return [...scripts.keys()].filter((name) => words.includes(name) || prefixes.some((start) => name.startsWith(start)));
}
