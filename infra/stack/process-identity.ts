import { spawnSync } from "node:child_process";
import { readIfPresent } from "./files.ts";
import { isLinux } from "./home.ts";

interface ProcessFacts {
  state: string | undefined;
  started: string | undefined;
}

function factsFromProc(pid: number): ProcessFacts {
  const stat = readIfPresent(`/proc/${pid}/stat`) ?? "";
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return { state: fields[0], started: fields[19] };
}

/** macOS has no /proc. */
function factsFromPs(pid: number): ProcessFacts {
  const env = { PATH: "/bin:/usr/bin", LC_ALL: "C", TZ: "UTC" };
  const { stdout } = spawnSync("ps", ["-o", "stat=", "-o", "lstart=", "-p", String(pid)], { env, encoding: "utf8" });
  const [state, ...started] = (stdout ?? "").trim().split(/\s+/);
  return { state, started: started.join("-") };
}

/** Differs after each start of the machine. */
export function bootId(): string {
  return (isLinux ? readIfPresent("/proc/sys/kernel/random/boot_id")?.trim() : factsFromPs(1).started) ?? "";
}

/** Names one process for good, which a pid alone does not. Null once it has ended. */
export function identify(pid: number): string | null {
  const { state, started } = isLinux ? factsFromProc(pid) : factsFromPs(pid);
  return !state || state.startsWith("Z") ? null : `${pid} ${started} ${bootId()}`;
}

export function isAlive(identity: string): boolean {
  return identify(Number.parseInt(identity, 10)) === identity;
}
