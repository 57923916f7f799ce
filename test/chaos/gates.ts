import { randomUUID } from "node:crypto";
import { procFile } from "../support/command.ts";
import { killIfAlive } from "./backend.ts";
import { allPids } from "./jails.ts";

/** The steps at which a pull request's jail can be held. Only a greedy agent waits in its `review`. */
export type GatedStep = "set-up" | "proof" | "fix-test" | "review";

/** Only branches with this prefix stop at gates. */
export const GATED = "gated-";
const POLL_MS = 400;

/**
 * A set-up or a proof is over too soon for a fault to find it by chance. So each starts a process that waits until it is
 * killed, which happens once its gate is open. A shared folder would not do: Docker's jail gets only a copy.
 */
export function openGates() {
  const mark = `gate-${randomUUID()}`;
  const closed = new Set<string>();
  let waiting: { pid: number; gate: string }[] = [];
  const timer = setInterval(() => {
    waiting = allPids().flatMap((pid) => {
      const [, , , name, step, branch] = procFile(pid, "cmdline").split("\0");
      return name === mark ? { pid, gate: `${step} ${branch}` } : [];
    });
    for (const { pid, gate } of waiting) if (!closed.has(gate)) killIfAlive(pid);
  }, POLL_MS);

  return {
    /** A shell script that takes a step's name, and is run at the root of a clone. */
    script: `exec > /dev/null 2>&1
read -r slug branch < pull
case $branch in ${GATED}*) sh -c 'while :; do sleep 1; done' ${mark} "$1" "$branch" ;; esac
exit 0
`,
    waitingAt: (step: GatedStep, branch: string) =>
      waiting.filter(({ gate }) => gate === `${step} ${branch}`).map(({ pid }) => pid),
    close: (step: GatedStep, branch: string) => void closed.add(`${step} ${branch}`),
    open: (step: GatedStep, branch: string) => void closed.delete(`${step} ${branch}`),
    stop: () => clearInterval(timer),
  };
}
