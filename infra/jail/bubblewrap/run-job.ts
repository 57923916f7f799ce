import { release } from "node:os";
import { basename, join } from "node:path";
import { JAIL_PATHS, socketPath } from "../../../domain/jail-protocol.ts";
import { collectOutput, exitResult } from "../collect-output.ts";
import {
  JAIL_PROGRAMS,
  type JailLimits,
  type JailResult,
  type JailSpec,
  type JailStop,
  jobFiles,
  socketsOf,
} from "../jail.ts";
import type { LowerLayer } from "./checkout-cache.ts";
import { DiskGauge, diskUsage } from "./disk-gauge.ts";
import { chownToJailUser } from "./jail-user.ts";
import { openSocket } from "./open-socket.ts";
import type { SpareClones } from "./spare-clones.ts";
import { CLOSE_INHERITED, type Launch, type RunningJail, startBubblewrap } from "./start-bubblewrap.ts";
import { unpackLayer } from "./unpack-layer.ts";
import { watchLimits } from "./watch-limits.ts";
import { writeOpenFile } from "./workspace.ts";

/** The kernel's limits are a little above the job's, so that `watchLimits` sees one exceeded and can name it. */
const SPARE_PROCESSES = 32;
const SPARE_FILE_KIB = 1024;

/** Older kernels count all of a user's processes against the limit, those outside the jail too. */
const countsProcessesPerJail = release().localeCompare("5.14", "en", { numeric: true }) >= 0;

/** What this process has cached for a jail to mount under its writable folders. */
export interface Cached {
  lower?: LowerLayer;
  /** The environment's layer, as the folders `clone` and `home`. */
  unpacked?: string;
  spares: SpareClones;
}

function withOverlays(launch: Launch, { lower, unpacked }: Cached): Launch {
  const layer = (name: string) => (unpacked ? [join(unpacked, name)] : []);
  const shown = lower ? layer("clone").map((source) => ({ source, target: JAIL_PATHS.layer, isOpen: true })) : [];
  // The commit's files lie above the layer's, so they win.
  const overlays = { clone: [...layer("clone"), ...(lower ? [lower.folder] : [])], home: layer("home") };
  return { ...launch, mounts: [...launch.mounts, ...shown], overlays };
}

function startScript({ processes, diskBytes }: JailLimits, { lower, unpacked }: Cached): string {
  return [
    CLOSE_INHERITED,
    // `ulimit` fails only where the host's own limit is lower still.
    `ulimit -c 0; ulimit -f ${Math.ceil(diskBytes / 1024) + SPARE_FILE_KIB}`,
    countsProcessesPerJail ? `ulimit -u ${Math.ceil(processes) + SPARE_PROCESSES}` : "",
    "echo 1000 > /proc/self/oom_score_adj",
    "umask 022",
    // The overlay exists only inside the jail, so the files are updated to the head here. Nothing of the change has run yet.
    lower ? `git -C ${JAIL_PATHS.clone} read-tree --reset -u ${lower.commit} HEAD >&2 || exit` : "",
    `node ${JAIL_PROGRAMS}/entry.cjs ${lower && unpacked ? lower.commit : ""}`,
    // Without a last line, bash would exec Node, and no longer be the init process.
    "exit $?",
  ].join("\n");
}

async function supervise(jail: RunningJail, spec: JailSpec, disk: DiskGauge): Promise<JailResult> {
  let reason: JailStop | undefined;
  const stop = (why: JailStop) => {
    if (reason === undefined) jail.kill();
    reason ??= why;
  };
  const abort = () => stop("aborted");
  spec.signal.addEventListener("abort", abort);
  if (spec.signal.aborted) abort();
  const output = collectOutput(spec, stop);
  const watching = jail.initPid.then((pid) => (pid ? watchLimits(pid, spec.limits, disk, stop) : undefined));
  try {
    for await (const chunk of jail.stdout) output.write(chunk);
  } catch (error) {
    jail.kill();
    throw error;
  } finally {
    await jail.ended;
    spec.signal.removeEventListener("abort", abort);
    await (await watching)?.();
  }

  const exit = await jail.ended;
  const collected = output.end();
  if (reason !== undefined) return { end: "stopped", reason };
  const mayBeOverDisk = collected.started && (exit.code !== 0 || disk.isDue());
  if (mayBeOverDisk && (await disk.isOver([]))) return { end: "stopped", reason: "disk" };
  return exitResult(spec, exit, collected);
}

/** Gives the jail's user the clone, and returns the bytes that it takes up. */
async function fillClone(clone: string, spec: JailSpec, { lower, spares }: Cached): Promise<number> {
  const spareBytes = !lower && spec.cloneKey ? await spares.take(spec.cloneKey, clone) : undefined;
  if (spareBytes !== undefined) return spareBytes;
  await (lower && spec.layers ? spec.layers.writeUpper(clone, lower) : spec.checkout(clone, spec.signal));
  return chownToJailUser(clone);
}

export async function runJob(workspace: string, launch: Launch, spec: JailSpec, cached: Cached): Promise<JailResult> {
  const { lower, unpacked } = cached;
  const layer = unpacked ? undefined : spec.environment?.layer;
  const writable = join(workspace, "writable");
  const clone = join(writable, "clone");
  let bytesBefore: number;
  let cloneBytes: number;
  let failure: string | undefined;
  try {
    spec.signal.throwIfAborted();
    cloneBytes = await fillClone(clone, spec, cached);
    bytesBefore = cloneBytes + (await chownToJailUser(writable, clone));
    if (layer) {
      failure = await unpackLayer(workspace, launch, { layer, bytesBefore, signal: spec.signal });
      bytesBefore = (await diskUsage(writable)).bytes;
    }
    await spec.beforeStart?.();
    spec.signal.throwIfAborted();
  } catch (error) {
    if (spec.signal.aborted) return { end: "stopped", reason: "aborted" };
    throw error;
  }
  if (failure) {
    spec.onOutput("stderr", `${failure}\n`);
    return { end: "exited", code: 1, stdout: "", patch: null };
  }

  const onHost = (path: string) => join(workspace, "run", basename(path));
  for (const [name, text] of Object.entries(jobFiles(spec))) await writeOpenFile(onHost(name), text);
  const disk = new DiskGauge(writable, bytesBefore, spec.limits.diskBytes);
  const closers: (() => Promise<void>)[] = [];
  try {
    for (const [name, accept] of socketsOf(spec)) closers.push(await openSocket(onHost(socketPath(name)), accept));
    const isCloneReadOnly = spec.onlyReadsClone && !lower && !spec.environment;
    const jail = await startBubblewrap(
      workspace,
      { ...withOverlays(launch, cached), isCloneReadOnly },
      startScript(spec.limits, cached),
    );
    const result = await supervise(jail, spec, disk);
    if (isCloneReadOnly && spec.cloneKey && !spec.signal.aborted)
      await cached.spares.keep(spec.cloneKey, clone, cloneBytes);
    return result;
  } finally {
    for (const close of closers) await close();
  }
}
