import { createHash } from "node:crypto";
import { existsSync, readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";

export const OWNER_LABEL = "assay.owner";
export const DEADLINE_LABEL = "assay.deadline";

/** What a container gets besides its own time, for filling volumes and taking in the clone. */
export const SET_UP_SECONDS = 900;

/** A hash of the host, the boot and the pid namespace. Pids can be compared only within one. */
function pidNamespaceId(): string {
  const boot = "/proc/sys/kernel/random/boot_id";
  const linux = existsSync(boot) ? [readFileSync(boot, "utf8"), readlinkSync("/proc/self/ns/pid")] : [];
  return createHash("sha256")
    .update([hostname(), ...linux].join("\n"))
    .digest("hex")
    .slice(0, 16);
}

const space = pidNamespaceId();
export const thisOwner = `${space}-${process.pid}`;

/** An owner on another machine or in another container cannot be looked up, and never counts as dead. */
export function isDead(owner: string): boolean {
  const [itsSpace, pid] = owner.split("-");
  if (itsSpace !== space) return false;
  try {
    return !process.kill(Number(pid), 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}

export function ownerLabels(seconds: number): Record<string, string> {
  const deadline = new Date(Date.now() + (seconds + SET_UP_SECONDS) * 1000);
  return { [OWNER_LABEL]: thisOwner, [DEADLINE_LABEL]: deadline.toISOString() };
}
