// Enforces the import rules of docs/internals/architecture.md. Imports of types count.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { root } from "./root.js";

/** A layer of its own, so that code can start and signal a workflow without importing it. */
const CONTRACTS = "workflows/contracts.ts";

/** What each layer may import, besides itself and `domain`. */
const LAYERS = {
  domain: [],
  reviewer: [],
  infra: [],
  [CONTRACTS]: [],
  app: ["infra", CONTRACTS],
  api: ["app", "infra", CONTRACTS],
  activities: ["app", "infra", CONTRACTS],
  workflows: ["activities/types.ts", CONTRACTS],
  worker: ["activities", "app", "infra", CONTRACTS],
  cli: ["api", "worker", "app", "infra", CONTRACTS],
};

const { devDependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

/** Packages, and whether a file may import them. */
const PACKAGES = [
  // `npm start` builds and runs the product without these.
  [new RegExp(`^(${Object.keys(devDependencies).join("|")})(/|$)`), () => false],
  [/^drizzle-orm/, (file) => /^(infra\/db|app)\//.test(file)],
  [/^node:(fs|child_process|net|http)/, (file) => !file.startsWith("domain/")],
  [/^node:/, (file) => !file.startsWith("workflows/")],
];

const partsOf = (file) => (file === CONTRACTS ? [file] : file.split("/"));

function isAllowed(file, target) {
  const [from, to] = [partsOf(file)[0], partsOf(target)[0]];
  return [from, "domain", ...LAYERS[from]].some((allowed) => allowed === to || allowed === target);
}

/** The files or folders, in one folder, that hold each end of an import. Every cycle shows as a cycle of these. */
function siblingsOf(file, target) {
  const ends = [partsOf(file), partsOf(target)];
  const depth = ends[0].findIndex((part, index) => part !== ends[1][index]);
  return ends.map((parts) => parts.slice(0, depth + 1).join("/"));
}

/** `graph` maps a sibling to the siblings that it imports, each with the imports that do so. */
function findCycles(graph) {
  const cycles = [];
  const done = new Set();
  function visit(path) {
    const node = path.at(-1);
    if (done.has(node)) return;
    for (const next of graph.get(node)?.keys() ?? []) {
      if (path.includes(next)) cycles.push([...path.slice(path.indexOf(next)), next]);
      else visit([...path, next]);
    }
    done.add(node);
  }
  for (const node of graph.keys()) visit([node]);
  return cycles.map((cycle) => {
    const steps = cycle.slice(1).map((next, index) => graph.get(cycle[index]).get(next));
    const examples = steps.map(([first, ...rest]) => `\n  ${first}${rest.length ? `, and ${rest.length} more` : ""}`);
    return `Cycle: ${cycle.join(" -> ")}${examples.join("")}`;
  });
}

/** `sources` maps each file's path from the root to its text. */
export function findImportProblems(sources) {
  const problems = [];
  const graph = new Map();
  for (const [file, text] of Object.entries(sources)) {
    for (const [, name] of text.matchAll(/(?:^(?:import|export|\})[^"\n]*\bfrom |^import |\bimport\()"([^"]+)"/gm)) {
      if (!name.startsWith(".")) {
        if (PACKAGES.some(([pattern, mayImport]) => pattern.test(name) && !mayImport(file)))
          problems.push(`${file} may not import ${name}`);
        continue;
      }
      const target = join(dirname(file), name);
      if (!isAllowed(file, target)) problems.push(`${file} may not import ${target}`);
      const [from, to] = siblingsOf(file, target);
      const edges = graph.get(from) ?? new Map();
      graph.set(from, edges.set(to, [...(edges.get(to) ?? []), `${file} imports ${target}`]));
    }
    if (dirname(file) === "infra") problems.push(`${file} belongs in one of the folders of infra/`);
  }
  return [...problems, ...findCycles(graph)];
}

function readSources() {
  const files = Object.keys(LAYERS)
    .filter((layer) => layer !== CONTRACTS)
    .flatMap((folder) => readdirSync(join(root, folder), { recursive: true }).map((name) => join(root, folder, name)))
    .filter((path) => /\.tsx?$/.test(path));
  return Object.fromEntries(files.map((path) => [relative(root, path), readFileSync(path, "utf8")]));
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) {
  const problems = findImportProblems(readSources());
  if (problems.length > 0) {
    console.error(`${problems.join("\n")}\n\nThe rules are in docs/internals/architecture.md, under "Layout".`);
    process.exitCode = 1;
  }
}
