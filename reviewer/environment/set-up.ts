import { execFileSync } from "node:child_process";
import { JAIL_PATHS } from "../../domain/jail-protocol.ts";
import type { LayerRecord } from "./refresh.ts";

/** What a layer is made of. */
export interface KeptFiles {
  /** Absolute paths of files, links and whole folders in the clone or the home folder, or that folder itself. */
  paths: string[];
  record: LayerRecord;
}

/** Runs in a set-up jail before its command. */
export async function beforeSetUp(): Promise<void> {}

/** Runs in the same process once the command has exited with 0. */
export async function afterSetUp(): Promise<KeptFiles> {
  const options = { cwd: JAIL_PATHS.clone, env: { PATH: process.env.PATH }, maxBuffer: Infinity };
  const untracked = execFileSync("git", ["ls-files", "-z", "--others", "--directory"], options).toString().split("\0");
  const paths = untracked.filter(Boolean).map((path) => `${JAIL_PATHS.clone}/${path}`);
  return { paths: [...paths, JAIL_PATHS.home], record: {} };
}
