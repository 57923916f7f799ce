import { setTimeout as sleep } from "node:timers/promises";
import type { Dice } from "./dice.ts";
import { mathWith, RIGHT, WRONG } from "./model.ts";

/** Dealt in turn in each repository, so that even a short run has the first few. */
const KINDS = [
  { hasBug: true },
  { isPushedTo: true },
  { hasBug: true, isProtected: true },
  { isGreedy: true },
  { hasBug: true, isPushedTo: true },
  {},
  { hasBug: true },
  {},
];

/** Opens a pull request that needs a set-up of its own, has a bug, and takes two attempts to fix. */
export async function openDemandingPull(projects, head: string): Promise<void> {
  const { slug, repository } = projects.find(({ settings }) => settings.environment && settings.autofix);
  const files = { pull: `${slug} ${head}`, "math.js": `${mathWith(WRONG)}\n`, "deps.txt": head, careless: "yes\n" };
  await repository.push(head, files);
  await repository.openPull({ by: "alice", head });
}

/** What people do to the pull request with this index: open it, and perhaps push while it is under review. */
export async function contribute(projects, index: number, dice: Dice): Promise<void> {
  const { slug, repository } = projects[index % projects.length];
  const { hasBug, isPushedTo, isProtected, isGreedy } = KINDS[Math.floor(index / projects.length) % KINDS.length];
  const head = `change-${index}`;
  await sleep(dice.below(3000));
  await repository.push(head, {
    pull: `${slug} ${head}`,
    "math.js": `${mathWith(hasBug ? WRONG : RIGHT)}\n`,
    ...(isGreedy && { greedy: "yes\n" }),
  });
  // A fix for a protected branch comes as a pull request of its own.
  if (isProtected) await repository.protect(head);
  await repository.openPull({ by: "alice", head });
  if (!isPushedTo) return;
  await sleep(dice.below(12_000));
  await repository.push(head, { "more.js": `export const index = ${index};\n` });
}
