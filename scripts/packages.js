import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { progress, root } from "./root.js";

const WANTED = join(root, "package-lock.json");
/** npm writes this when an install has finished, whoever ran it. */
const INSTALLED = join(root, "node_modules/.package-lock.json");
const CHECKED = join(root, "node_modules/.assay-checked");

const packagesIn = (lock) => JSON.parse(readFileSync(lock, "utf8")).packages;

function locksAgree() {
  const installed = packagesIn(INSTALLED);
  return Object.entries(packagesIn(WANTED)).every(
    ([path, { version, optional }]) =>
      path === "" || (installed[path] ? installed[path].version === version : optional),
  );
}

function packagesAreCurrent() {
  if (!existsSync(INSTALLED)) return false;
  // Parsing both locks is most of a warm start, so the answer is kept until either changes.
  const state = [WANTED, INSTALLED].map((file) => statSync(file).ctimeMs).join(" ");
  if (existsSync(CHECKED) && readFileSync(CHECKED, "utf8") === state) return true;
  if (!locksAgree()) return false;
  try {
    writeFileSync(CHECKED, state);
  } catch {
    // A read-only checkout is compared each time.
  }
  return true;
}

export function installPackages() {
  if (packagesAreCurrent()) return;
  progress("Installing packages…");
  // `npm install` keeps what is already right; `npm ci` would first remove it from under a running command.
  const command = existsSync(INSTALLED) ? ["install", "--no-save"] : ["ci"];
  const flags = ["--include=dev", "--include=optional", "--no-audit", "--no-fund", "--loglevel=error"];
  process.exitCode = spawnSync("npm", [...command, ...flags], { cwd: root, stdio: ["ignore", 2, 2] }).status ?? 1;
}

export function ensurePackages() {
  if (packagesAreCurrent()) return;
  const install = `import(${JSON.stringify(import.meta.url)}).then((packages) => packages.installPackages())`;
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
