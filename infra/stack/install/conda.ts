import { join } from "node:path";
import { findExecutables } from "../../system/files.ts";
import type { Installer, InstallJob } from "./installer.ts";

async function createEnvironment(tool: string, spec: string, { folder, run }: InstallJob): Promise<string> {
  const prefix = join(folder, "env");
  await run(tool, ["create", "--yes", "--quiet", "--prefix", prefix, "-c", "conda-forge", "--override-channels", spec]);
  return join(prefix, "bin");
}

async function installWithPixi(tool: string, spec: string, { folder, run }: InstallJob): Promise<string> {
  await run(tool, ["global", "install", "--environment", "env", "-c", "conda-forge", spec], {
    env: { PIXI_HOME: folder },
  });
  return join(folder, "envs/env/bin");
}

/** One installer for each conda client on this machine. */
export function condaInstallers(spec: string): Installer[] {
  return ["micromamba", "mamba", "conda", "pixi"].flatMap((name) => {
    const [tool] = findExecutables(name);
    if (!tool) return [];
    const install = name === "pixi" ? installWithPixi : createEnvironment;
    return [{ source: `from conda-forge with ${name}`, install: (job) => install(tool, spec, job) }];
  });
}
