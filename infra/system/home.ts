import { mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { messageOf, UserError } from "../../domain/errors.ts";

export const isRoot = process.getuid?.() === 0;
export const isLinux = process.platform === "linux";

const SHARED_CACHE = "/var/cache/assay";

function xdgFolder(env: NodeJS.ProcessEnv, variable: string, fallback: string): string {
  const folder = env[variable];
  return join(folder && isAbsolute(folder) ? folder : join(env.HOME || homedir(), fallback), "assay");
}

/** Where the data is kept. Creates nothing. */
export function assayHome(env: NodeJS.ProcessEnv = process.env): string {
  if (env.ASSAY_HOME) return resolve(env.ASSAY_HOME);
  return isRoot ? "/var/lib/assay" : xdgFolder(env, "XDG_DATA_HOME", ".local/share");
}

/** Where installed programs are looked for. New ones go in the first. */
export function programCaches(env: NodeJS.ProcessEnv = process.env): [string, ...string[]] {
  if (env.ASSAY_CACHE) return [resolve(env.ASSAY_CACHE)];
  return isRoot ? [SHARED_CACHE] : [xdgFolder(env, "XDG_CACHE_HOME", ".cache"), SHARED_CACHE];
}

/** Makes a folder inside the home that only its owner can enter. Folders that exist keep their mode. */
export function ensurePrivateFolder(home: string, ...names: string[]): string {
  const folder = join(home, ...names);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new UserError(`Cannot keep data in ${home} (${messageOf(error)}). Set ASSAY_HOME to a folder you can write.`);
  }
  return folder;
}
