import { execFile } from "node:child_process";
import { lstatSync, statSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { UserError } from "../../domain/errors.ts";
import { isRoot } from "../system/home.ts";

interface Owner {
  uid: number;
  gid: number;
}

const ROOT: Owner = { uid: 0, gid: 0 };

/** As root, gives a file or a whole folder to `owner`, unless it is theirs already. No link is followed. */
export async function ensureOwner(path: string, { uid, gid }: Owner): Promise<void> {
  if ((lstatSync(path, { throwIfNoEntry: false })?.uid ?? uid) === uid) return;
  // chown changes a folder after its contents, so an interrupted run is repeated next time.
  await promisify(execFile)("chown", ["-RhP", `${uid}:${gid}`, path], { env: { PATH: "/usr/bin:/bin:/usr/sbin" } });
}

/** As root, takes over the files that `tar` or `cp` brought from another user's home with their owners. */
export async function adoptHome(home: string): Promise<void> {
  if (!isRoot) return;
  for (const name of ["master-key", "mirrors", "service"]) await ensureOwner(join(home, name), ROOT);
}

/** Throws if root is on another user's home. A short command such as `login` must not take that home over. */
export function checkOwnHome(home: string): void {
  const [uid, inner] = [home, join(home, "service")].map((path) => statSync(path, { throwIfNoEntry: false })?.uid);
  if (!isRoot || !uid || uid !== inner) return;
  throw new UserError(`${home} belongs to another user. Run this as that user: sudo -u '#${uid}' assay …`);
}
