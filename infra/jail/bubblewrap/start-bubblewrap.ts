import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir } from "node:fs/promises";
import { constants } from "node:os";
import { join } from "node:path";
import type { Duplex, Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { handOver } from "./hand-over.ts";
import { jailUser } from "./jail-user.ts";
import { HOSTNAME, INSIDE_ID, layoutArguments, type Mount, NODE_PREFIX, OVERLAY_WORK } from "./layout.ts";
import { findRealPath } from "./paths.ts";
import { SYSTEM_PATH } from "./run-tool.ts";
import { isOpenToJail, stage } from "./stage.ts";
import { systemCallFilter } from "./system-call-filter.ts";

const MAX_COMPLAINT_LENGTH = 4000;
const INFO_FD = 3;
const FILTER_FD = 4;

export interface Launch {
  program: string;
  forbidsUserNamespaces: boolean;
  mounts: Mount[];
  home: string;
  /** A folder that shows through the workspace's clone. Writes never reach it. */
  lower?: string;
}

export interface RunningJail {
  stdout: Readable;
  /** The host's id for the jail's first process, whose end is the end of all. Missing if it never came to be. */
  firstPid: Promise<number | undefined>;
  kill(): void;
  ended: Promise<{ code: number; complaint: string }>;
}

function reachableMounts(workspace: string, { mounts, home }: Launch): Promise<Mount[]> {
  return Promise.all(
    mounts.map(async (mount, index) => {
      if (mount.isOpen || (await isOpenToJail(mount.source))) return mount;
      const source = join(workspace, `mount-${index}`);
      await stage(mount.source, source, findRealPath(home));
      return { ...mount, source };
    }),
  );
}

/** Runs `script` as the jail's first process. That is bash, because it collects the orphans that pass to it. */
export async function startBubblewrap(workspace: string, launch: Launch, script: string): Promise<RunningJail> {
  if (launch.lower) {
    await mkdir(join(workspace, OVERLAY_WORK));
    await handOver(join(workspace, OVERLAY_WORK));
  }
  const filter = systemCallFilter();
  const args = [
    ...["--unshare-all", "--unshare-user", ...(launch.forbidsUserNamespaces ? ["--disable-userns"] : [])],
    ...["--die-with-parent", "--new-session", "--as-pid-1", "--cap-drop", "ALL"],
    ...["--uid", INSIDE_ID, "--gid", INSIDE_ID, "--hostname", HOSTNAME, "--info-fd", String(INFO_FD)],
    ...(filter ? ["--seccomp", String(FILTER_FD)] : []),
    ...layoutArguments(workspace, await reachableMounts(workspace, launch), launch.home, launch.lower),
    ...["/bin/bash", "-c", script],
  ];
  const child = spawn(launch.program, args, {
    ...jailUser,
    cwd: "/",
    env: { PATH: `${NODE_PREFIX}/bin:${SYSTEM_PATH}` },
    // Out of the terminal's reach: Ctrl-C must arrive as an abort, not as the command's own failure.
    detached: true,
    stdio: ["ignore", "pipe", "pipe", "pipe", filter ? "pipe" : "ignore"],
  });
  await once(child, "spawn");
  const [, stdout, stderr, info, filterInput] = child.stdio as [null, Readable, Readable, Readable, Duplex | null];
  // A bubblewrap that ends before it reads the filter says why on its standard error.
  filterInput?.on("error", () => {}).end(filter);

  let complaint = "";
  stderr.setEncoding("utf8").on("data", (more) => {
    complaint = (complaint + more).slice(0, MAX_COMPLAINT_LENGTH);
  });
  const firstPid = text(info).then((json) => Number(/"child-pid": *(\d+)/.exec(json)?.[1]) || undefined);

  return {
    stdout,
    firstPid,
    // Killing bubblewrap itself would return before the processes inside are gone.
    kill: () =>
      void firstPid
        .then((pid) => pid && child.exitCode === null && child.signalCode === null && process.kill(pid, "SIGKILL"))
        .catch(() => child.kill("SIGKILL")),
    ended: once(child, "close").then(() => ({
      code: child.signalCode === null ? (child.exitCode ?? 1) : 128 + constants.signals[child.signalCode],
      complaint: complaint.trim(),
    })),
  };
}
