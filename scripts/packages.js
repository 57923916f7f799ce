import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { progress, root } from "./root.js";

const WANTED = join(root, "package-lock.json");
/** npm writes this when an install has finished, whoever ran it. */
const INSTALLED = join(root, "node_modules/.package-lock.json");
const CHECKED = join(root, "node_modules/.assay-checked");

const packagesIn = (lock) => JSON.parse(readFileSync(lock, "utf8")).packages;

function locksAgree(withDev) {
  const installed = packagesIn(INSTALLED);
  return Object.entries(packagesIn(WANTED)).every(
    ([path, { version, optional, dev, devOptional }]) =>
      path === "" ||
      (dev && !withDev) ||
      (installed[path] ? installed[path].version === version : optional || (devOptional && !withDev)),
  );
}

function packagesAreCurrent(withDev) {
  if (!existsSync(INSTALLED)) return false;
  // Parsing both locks is most of a warm start, so the answer is kept until either changes.
  const state = [WANTED, INSTALLED].map((file) => statSync(file).ctimeMs).join(" ");
  const checked = `${CHECKED}${withDev ? "-dev" : ""}`;
  if (existsSync(checked) && readFileSync(checked, "utf8") === state) return true;
  if (!locksAgree(withDev)) return false;
  try {
    writeFileSync(checked, state);
  } catch {
    // A read-only checkout is compared each time.
  }
  return true;
}

export function installPackages(withDev) {
  if (packagesAreCurrent(withDev)) return;
  progress(withDev ? "Installing packages, with those for tests and tools…" : "Installing packages…");
  const isFirst = !existsSync(INSTALLED);
  // `npm install` keeps what is already right; `npm ci` would first remove it from under a running command.
  const command = isFirst ? ["ci"] : ["install", "--no-save"];
  // npm removes what it is told to omit, so a checkout that has the dev packages keeps them.
  const hasDev = !isFirst && Object.values(packagesIn(INSTALLED)).some(({ dev }) => dev);
  const scope = withDev || hasDev ? "--include=dev" : "--omit=dev";
  const flags = [scope, "--include=optional", "--no-audit", "--no-fund", "--loglevel=error"];
  process.exitCode = spawnSync("npm", [...command, ...flags], { cwd: root, stdio: ["ignore", 2, 2] }).status ?? 1;
}

/** The dev packages are most of the download, so they wait until a command asks for them. */
export function ensurePackages(withDev) {
  if (packagesAreCurrent(withDev)) return;
  const install = `import(${JSON.stringify(import.meta.url)}).then((packages) => packages.installPackages(${withDev}))`;
  // Two commands at once take turns, where there is a flock program.
  const [program, ...args] = [
    ...(process.platform === "linux" ? ["flock", root] : []),
    process.execPath,
    "--eval",
    install,
  ];
  const { status, error } = spawnSync(program, args, { stdio: ["ignore", 2, 2] });
  if (error) throw new Error("Assay needs the flock program. Install the util-linux package.");
  if (status !== 0) throw new Error(`The packages could not be installed. In ${root}, run: npm ci --loglevel=warn`);
}
