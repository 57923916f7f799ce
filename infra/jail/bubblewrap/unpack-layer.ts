import { join } from "node:path";
import { LAYER_PARTS } from "../../../domain/environment/layer.ts";
import { DEFAULT_JAIL_LIMITS, JAIL_PROGRAMS, type JailStop } from "../jail.ts";
import { readArchive, roomForLayer } from "../layer-files.ts";
import { DiskGauge } from "./disk-gauge.ts";
import { CLOSE_INHERITED, type Launch, startBubblewrap } from "./start-bubblewrap.ts";
import { watchLimits } from "./watch-limits.ts";

const UNPACK_SECONDS = 600;

/**
 * Adds a layer to a workspace's clone and home, which take up `bytesBefore`, in jails that do nothing else.
 * Returns what went wrong, if the layer is at fault or `signal` aborted.
 */
export async function unpackLayer(
  workspace: string,
  launch: Launch,
  { layer, bytesBefore, signal }: { layer: string; bytesBefore: number; signal: AbortSignal },
): Promise<string | undefined> {
  const limits = { ...DEFAULT_JAIL_LIMITS, seconds: UNPACK_SECONDS, diskBytes: roomForLayer(layer) };
  const disk = new DiskGauge(join(workspace, "writable"), bytesBefore, limits.diskBytes);
  for (const part of LAYER_PARTS) {
    const script = `${CLOSE_INHERITED}\numask 022\nnode ${JAIL_PROGRAMS}/unpack-layer.cjs ${part}`;
    const jail = await startBubblewrap(workspace, launch, script, () => readArchive(layer, part));
    let reason: JailStop | undefined;
    const stop = (why: JailStop) => {
      reason ??= why;
      jail.kill();
    };
    const abort = () => stop("aborted");
    signal.addEventListener("abort", abort);
    if (signal.aborted) abort();
    jail.stdout.resume();
    const watching = jail.initPid.then((pid) => (pid ? watchLimits(pid, limits, disk, stop) : undefined));
    const { code, errorOutput } = await jail.ended.finally(async () => {
      signal.removeEventListener("abort", abort);
      await (await watching)?.();
    });
    if (!reason && disk.isDue() && (await disk.isOver([]))) reason = "disk";
    if (reason) return `The environment could not be unpacked: it was stopped (${reason}).`;
    if (code !== 0) return errorOutput || `The environment could not be unpacked (status ${code}).`;
  }
  return undefined;
}
