import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { NO_DOWNLOADS } from "../../../domain/environment/toolchains.ts";
import { findExecutables, findRealPath, isWithin } from "../../system/files.ts";

const ANSWER_TIMEOUT_MS = 30_000;

/** Variables that make a program load other code, or look in the folder that Assay was started in. */
const LEFT_OUT = ["NODE_OPTIONS", "PYENV_DIR", "OLDPWD", "INIT_CWD"];

/** The programs on the host's `PATH`. */
export interface Host {
  env: NodeJS.ProcessEnv;
  /** The real paths of the programs of this name, in the order of `PATH`. */
  find(name: string): string[];
  /** Runs a program in `/`, where no repository can choose a version. Undefined if it is missing or fails. */
  ask(program: string, args: string[]): Promise<{ stdout: string; stderr: string } | undefined>;
}

/** The git work tree that holds this folder. One that holds the home folder keeps dotfiles, and does not count. */
function findWorkTree(folder: string): string | undefined {
  if (isWithin(homedir(), folder)) return undefined;
  return existsSync(join(folder, ".git")) ? folder : findWorkTree(dirname(folder));
}

/** `npx`, direnv and virtual environments put folders of the repository under review on `PATH`. Those are left out. */
export function openHost(hostEnv: NodeJS.ProcessEnv, workingFolder = process.cwd()): Host {
  const workTree = findWorkTree(workingFolder);
  const isInRepository = (folder: string) =>
    folder.endsWith("/node_modules/.bin") ||
    (workTree !== undefined && [folder, findRealPath(folder) ?? folder].some((path) => isWithin(path, workTree)));
  const folders = (hostEnv.PATH ?? "").split(delimiter).filter((path) => isAbsolute(path) && !isInRepository(path));
  const env: NodeJS.ProcessEnv = { ...hostEnv, ...NO_DOWNLOADS, PATH: folders.join(delimiter), PWD: "/" };
  for (const name of LEFT_OUT) delete env[name];
  return {
    env,
    find: (name) => findExecutables(name, folders),
    ask: (program, args) =>
      new Promise((resolve) => {
        // An empty `PATH` would mean the working folder.
        if (folders.length === 0 && !isAbsolute(program)) return resolve(undefined);
        execFile(program, args, { cwd: "/", env, timeout: ANSWER_TIMEOUT_MS }, (error, stdout, stderr) =>
          resolve(error ? undefined : { stdout: stdout.trim(), stderr }),
        );
      }),
  };
}
