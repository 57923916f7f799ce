import { constants, statSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { UserError } from "../../../domain/errors.ts";
import { canAccess, findRealPath, isWithin } from "../../system/files.ts";
import { assayHome } from "../../system/home.ts";
import { canEnter } from "./jail-user.ts";
import { OWN_PATHS } from "./layout.ts";

export interface HostSettings {
  /** The folder that holds every jail's workspace. */
  workspaces: string;
  /** Host paths that appear read-only under the same name. */
  mounts: string[];
  /** Assay's data, which no jail may see. */
  home: string;
}

function chooseWorkspaces(env: NodeJS.ProcessEnv): string {
  const folder = [env.TMPDIR || "/tmp", "/tmp", "/var/tmp"]
    .map(findRealPath)
    .find((path) => path && statSync(path).isDirectory() && canAccess(path, constants.W_OK) && canEnter(path));
  if (folder) return folder;
  throw new UserError("The jail has no temporary folder. Set TMPDIR to a writable one that every user may enter.");
}

function checkMount(listed: string, workspaces: string): string {
  const refusal = (why: string) => new UserError(`ASSAY_JAIL_MOUNTS lists ${JSON.stringify(listed)}, which ${why}.`);
  if (!isAbsolute(listed)) throw refusal("is a relative path. Give it in full");
  const path = resolve(listed);
  const real = findRealPath(path);
  if (!real || !canAccess(real, constants.R_OK)) throw refusal("is missing or unreadable. Correct it or take it out");
  const covered = OWN_PATHS.find((own) => isWithin(own, path));
  if (covered) throw refusal(`would cover the jail's own ${covered}. List only the folders in it that are needed`);
  if (isWithin(workspaces, real))
    throw refusal("holds other jails' clones. List only the folders in it that are needed");
  return path;
}

export function readHostSettings(env: NodeJS.ProcessEnv): HostSettings {
  const workspaces = chooseWorkspaces(env);
  const listed = (env.ASSAY_JAIL_MOUNTS ?? "").split(":").filter((path) => path !== "");
  // Sorted, so that a folder is mounted before what lies in it.
  const mounts = listed.map((path) => checkMount(path, workspaces)).sort();
  return { workspaces, mounts, home: assayHome(env) };
}
