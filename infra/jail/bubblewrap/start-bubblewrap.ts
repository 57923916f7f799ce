import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { Duplex, Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { exitStatus } from "../../../domain/exit-status.ts";
import { findRealPath } from "../../system/files.ts";
import { SYSTEM_PATH } from "../../system/processes.ts";
import type { JailExit } from "../collect-output.ts";
import { copyReadable, isOpenToJail } from "./copy-readable.ts";
import { chownToJailUser, jailUser } from "./jail-user.ts";
import {
  type FolderOptions,
  HOSTNAME,
  INSIDE_ID,
  layoutArguments,
  type Mount,
  NODE_PREFIX,
  overlayWork,
} from "./layout.ts";
import { systemCallFilter } from "./system-call-filter.ts";

const MAX_ERROR_LENGTH = 4000;
const INFO_FD = 3;
const FILTER_FD = 4;

/** Starts every script. Node and bubblewrap both pass on descriptors that Assay itself inherited, and those lead to the host. */
export const CLOSE_INHERITED = "cd /proc/self/fd && for fd in *; do ((fd < 3)) || exec {fd}>&-; done; cd /";

export interface Launch extends FolderOptions {
  program: string;
  forbidsUserNamespaces: boolean;
  mounts: Mount[];
  home: string;
}

export interface RunningJail {
  stdout: Readable;
  /** The host's pid of the jail's init process. Killing it kills all the others. Undefined if it never started. */
  initPid: Promise<number | undefined>;
  kill(): void;
  ended: Promise<JailExit>;
}

/** Replaces each mount that the jail's user cannot read with a readable copy. */
function reachableMounts(workspace: string, { mounts, home }: Launch): Promise<Mount[]> {
  return Promise.all(
    mounts.map(async (mount, index) => {
      if (mount.isOpen || (await isOpenToJail(mount.source))) return mount;
      const source = join(workspace, `mount-${index}`);
      // The jails that unpack a layer share the job's workspace and mounts.
      if (!existsSync(source)) await copyReadable(mount.source, source, findRealPath(home));
      return { ...mount, source };
    }),
  );
}

/** Runs `script` as the jail's first process. That is bash, because it collects the orphans that pass to it. */
export async function startBubblewrap(
  workspace: string,
  launch: Launch,
  script: string,
  openInput?: () => Readable,
): Promise<RunningJail> {
  const { overlays = {} } = launch;
  for (const [name, lowers] of Object.entries(overlays)) {
    if (lowers.length === 0) continue;
    await mkdir(overlayWork(workspace, name));
    await chownToJailUser(overlayWork(workspace, name));
  }
  const filter = systemCallFilter();
  const args = [
    ...["--unshare-all", "--unshare-user", ...(launch.forbidsUserNamespaces ? ["--disable-userns"] : [])],
    ...["--die-with-parent", "--new-session", "--as-pid-1", "--cap-drop", "ALL"],
    ...["--uid", INSIDE_ID, "--gid", INSIDE_ID, "--hostname", HOSTNAME, "--info-fd", String(INFO_FD)],
    ...(filter ? ["--seccomp", String(FILTER_FD)] : []),
    ...layoutArguments(workspace, await reachableMounts(workspace, launch), launch.home, launch),
    ...["/bin/bash", "-c", script],
  ];
  const child = spawn(launch.program, args, {
    ...jailUser,
    cwd: "/",
    env: { PATH: `${NODE_PREFIX}/bin:${SYSTEM_PATH}` },
    // Out of the terminal's reach: Ctrl-C must arrive as an abort, not as the command's own failure.
    detached: true,
    stdio: [openInput ? "pipe" : "ignore", "pipe", "pipe", "pipe", filter ? "pipe" : "ignore"],
  });
  await once(child, "spawn");
  const [, stdout, stderr, info, filterInput] = child.stdio as [null, Readable, Readable, Readable, Duplex | null];
  // A bubblewrap that ends before it reads the filter says why on its standard error.
  filterInput?.on("error", () => {}).end(filter);
  let inputError: Error | undefined;
  if (openInput && child.stdin) {
    const input = openInput().on("error", (error) => {
      inputError = error;
      child.stdin?.end();
    });
    input.pipe(child.stdin.on("error", () => {}).on("close", () => input.destroy()));
  }

  let errorOutput = "";
  stderr.setEncoding("utf8").on("data", (more) => {
    errorOutput = (errorOutput + more).slice(0, MAX_ERROR_LENGTH);
  });
  const initPid = text(info).then((json) => Number(/"child-pid": *(\d+)/.exec(json)?.[1]) || undefined);

  return {
    stdout,
    initPid,
    // Killing bubblewrap itself would return before the processes inside are gone.
    kill: () =>
      void initPid
        .then((pid) => pid && child.exitCode === null && child.signalCode === null && process.kill(pid, "SIGKILL"))
        .catch(() => child.kill("SIGKILL")),
    ended: once(child, "close").then(() => {
      if (inputError) throw inputError;
      return { code: exitStatus(child), errorOutput: errorOutput.trim() };
    }),
  };
}
