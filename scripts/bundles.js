import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { progress, root } from "./root.js";
import { PRODUCT, TOOLS } from "./targets.js";

const TARGETS = { ...PRODUCT, ...TOOLS };
const COMMON_INPUTS = [
  "package-lock.json",
  "tsconfig.json",
  "scripts/targets.js",
  "scripts/esbuild.js",
  "scripts/jail-programs.js",
];
const CHUNKS = join(root, "dist/chunks");
const DAY_MS = 86_400_000;

const stampFile = (name) => join(root, "dist/.build", `${name}.json`);
const statOf = (path) => statSync(resolve(root, path), { throwIfNoEntry: false });

function fingerprint(path) {
  const stat = statOf(path);
  return stat ? `${stat.size} ${stat.mtimeMs}` : "missing";
}

/** A stamp holds the fingerprint of each file that a build read or wrote. */
function isCurrent(name) {
  try {
    const stamp = JSON.parse(readFileSync(stampFile(name), "utf8"));
    return Object.entries(stamp).every(([path, print]) => fingerprint(path) === print);
  } catch {
    return false;
  }
}

/** Replaces a file in one step, readable by the jail's uid whatever the umask. Returns its fingerprint. */
function publish(path, text) {
  if (mkdirSync(dirname(path), { recursive: true })) {
    for (const folder of [join(root, "dist"), dirname(path)]) chmodSync(folder, 0o755);
  }
  const draft = `${path}.${process.pid}.draft`;
  writeFileSync(draft, text);
  chmodSync(draft, text.slice(0, 2) === "#!" ? 0o755 : 0o644);
  const print = fingerprint(draft);
  renameSync(draft, path);
  return print;
}

/** Replaced chunks stay for a day: a running command may not have imported them yet. */
function pruneChunks() {
  for (const name of existsSync(CHUNKS) ? readdirSync(CHUNKS) : []) {
    const path = join(CHUNKS, name);
    if (statOf(path)?.mtimeMs < Date.now() - DAY_MS) rmSync(path, { force: true });
  }
}

async function buildTarget(name) {
  const target = TARGETS[name];
  const started = Date.now();
  const { files, inputs } = await target.bundle(target);
  const stamp = {};
  for (const path of [...COMMON_INPUTS, ...inputs.filter((input) => !input.includes("node_modules/"))]) {
    stamp[path] = statOf(path)?.ctimeMs > started ? "changed during the build" : fingerprint(path);
  }
  // Entry files go last, once everything that they import is in place.
  const isEntry = ({ path }) => Number(dirname(path) !== CHUNKS);
  for (const { path, text } of files.sort((a, b) => isEntry(a) - isEntry(b))) {
    const unchanged = dirname(path) === CHUNKS && statOf(path)?.mtimeMs > started - DAY_MS / 2;
    stamp[relative(root, path)] = unchanged ? fingerprint(path) : publish(path, text);
  }
  publish(stampFile(name), JSON.stringify(stamp));
  if (name === "cli") pruneChunks();
}

/** Builds whichever of the named targets are out of date. */
export async function build(names = Object.keys(PRODUCT)) {
  const unknown = names.find((name) => !Object.hasOwn(TARGETS, name));
  if (unknown) throw new Error(`There is no target "${unknown}". Choose from: ${Object.keys(TARGETS).join(", ")}.`);
  const stale = names.filter((name) => !isCurrent(name));
  if (stale.length === 0) return;
  progress(`Building ${stale.join(", ")}…`);
  const failure = (await Promise.allSettled(stale.map(buildTarget))).find(({ status }) => status === "rejected");
  if (failure) throw failure.reason;
}

export function importBuilt(name) {
  return import(new URL(`../${TARGETS[name].output}`, import.meta.url).href);
}
