import { existsSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { UserError } from "../../domain/errors.ts";
import { ensureProgram } from "../stack/install/ensure-program.ts";
import type { Installer, OnProgress } from "../stack/install/installer.ts";
import { findExecutables } from "../system/files.ts";

/** A native program that its makers publish on npm. */
export interface AgentPackage {
  name: string;
  title: string;
  version: string;
  /** The package that holds the build for Linux on this processor, with its version. */
  spec: string;
  /** The program's path in that package. */
  program: string;
}

/** Returns the folder of the unpacked package. A copy that is on the machine already is never used: its version is unknown. */
export function ensureAgent(agent: AgentPackage, progress: OnProgress, signal?: AbortSignal): Promise<string> {
  if (process.arch !== "x64" && process.arch !== "arm64")
    throw new UserError(`${agent.title} has no build for ${process.arch} processors. Use the builtin runtime.`);
  const key = `${agent.name}-${agent.version}-${process.arch}`;
  const isInstall = (folder: string) => basename(dirname(folder)) === key && existsSync(join(folder, agent.program));
  return ensureProgram(
    {
      title: `${agent.title} ${agent.version}`,
      key,
      // If the jail's user cannot read the cache, the jail makes a readable copy.
      dropsRoot: false,
      find: async (cached) => cached.filter(isInstall).map((folder) => realpathSync(folder))[0],
      installers: () =>
        findExecutables("npm")
          .slice(0, 1)
          .map((npm) => npmInstaller(npm, agent.spec)),
      fix: () => `It needs npm, tar and access to your npm registry. To see what fails, run: npm pack ${agent.spec}`,
    },
    progress,
    signal,
  );
}

/** Only the archive is fetched, so no script runs and no other package comes along. */
function npmInstaller(npm: string, spec: string): Installer {
  return {
    source: "from npm",
    async install({ folder, run }) {
      const archive = (await run(npm, ["pack", "--ignore-scripts", "--loglevel=error", "--no-json", spec])).trim();
      await run("tar", ["-xzf", archive, "--no-same-owner"]);
      await rm(join(folder, archive));
      return join(folder, "package");
    },
  };
}
