import { readIfPresent } from "../../system/files.ts";

const KERNEL_SWITCHES = [
  { name: "user.max_user_namespaces", blocking: "0", fix: "15000", cause: "User namespaces are turned off" },
  { name: "kernel.unprivileged_userns_clone", blocking: "0", fix: "1", cause: "User namespaces are only for root" },
  {
    name: "kernel.apparmor_restrict_unprivileged_userns",
    blocking: "1",
    fix: "0",
    cause: "AppArmor restricts user namespaces, and bubblewrap has no profile that grants it `userns`",
  },
];

function readKernelSwitch(name: string): string | undefined {
  return readIfPresent(`/proc/sys/${name.replace(".", "/")}`)?.trim();
}

function advice(errorOutput: string, readSwitch: typeof readKernelSwitch): string {
  const blocker = KERNEL_SWITCHES.find(({ name, blocking }) => readSwitch(name) === blocking);
  if (blocker) return `${blocker.cause}. To allow them, run: sudo sysctl -w ${blocker.name}=${blocker.fix}`;
  if (/namespace|mount|uid map|pivot_root|slave/i.test(errorOutput)) {
    return (
      "This system must let an ordinary user make user namespaces. A Docker container needs: " +
      "--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined"
    );
  }
  return "Check that bubblewrap and /bin/bash run, and that TMPDIR is on a file system that allows programs.";
}

export function explainFailure(errorOutput: string, readSwitch = readKernelSwitch): string {
  return `The jail cannot start (${errorOutput.split("\n")[0]}). ${advice(errorOutput, readSwitch)}`;
}
