import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../../infra/system/files.ts";
import type { Benchmark } from "./benchmark.ts";

function megabytesOnDisk(paths: string[]): number {
  const lines = execFileSync("du", ["-skc", ...paths], { cwd: packageRoot, encoding: "utf8" });
  return (Number(/(\d+)\s+\S+\n$/.exec(lines)[1]) * 1024) / 1e6;
}

/** Sizes up this checkout's packages, so it needs no registry. */
export const firstInstall: Benchmark = {
  name: "first_install",
  what: "the packages that npm start installs",
  against: "with those for tests and tools",
  unit: "MB",
  target: "at most 0.5x",
  meetsTarget: ({ measured, baseline }) => measured <= 0.5 * baseline,
  async run() {
    const installed = JSON.parse(readFileSync(join(packageRoot, "node_modules/.package-lock.json"), "utf8")).packages;
    const wanted = JSON.parse(readFileSync(join(packageRoot, "package-lock.json"), "utf8")).packages;
    const product = Object.keys(installed).filter((path) => path in wanted && !wanted[path].dev);
    return { measured: megabytesOnDisk(product), baseline: megabytesOnDisk(["node_modules"]) };
  },
};
