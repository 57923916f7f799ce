import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** The steps at which a pull request's jail can be held, in the order in which they come. */
export const GATED_STEPS = ["set-up", "proof", "fix-test"] as const;
export type GatedStep = (typeof GATED_STEPS)[number];

/**
 * A set-up or a proof is over too soon for a fault to find it by chance. So each waits while a file with its name is
 * in this folder, which every jail can read.
 */
export function openGates(folder: string) {
  const pathOf = (step: GatedStep, branch: string) => join(folder, `${step}-${branch}`);
  const script = join(folder, "wait");
  mkdirSync(folder);
  // The waiting process is known by the gate's path among its arguments.
  const gate = `"${folder}/$1-$(cut -s -d ' ' -f 2 pull 2> /dev/null)"`;
  writeFileSync(script, `exec sh -c 'while [ -e "$0" ]; do sleep 0.2; done' ${gate}\n`);
  return {
    folder,
    /** A shell script that takes a step's name, and is run at the root of a clone. */
    script,
    pathOf,
    close: (step: GatedStep, branch: string) => writeFileSync(pathOf(step, branch), ""),
    open: (step: GatedStep, branch: string) => rmSync(pathOf(step, branch)),
  };
}
