import { setTimeout as sleep } from "node:timers/promises";
import type { Dice } from "./dice.ts";
import { LONG_ANSWER, mathWith, RIGHT, SHORT_ANSWER, WRONG } from "./model.ts";
import type { Project } from "./projects.ts";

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
const PUSH_TRIES = 4;

const changeOf = ({ slug }: Project, head: string, sum: string) => ({
  pull: `${slug} ${head}\n`,
  "math.js": `${mathWith(sum)}\n`,
});
/** Long answers use up a token cap, and short ones a cap on requests or dollars. */
const greedIn = ({ policy }: Project) => ({ greedy: `${policy === "tokenCap" ? LONG_ANSWER : SHORT_ANSWER}\n` });

/** A push that a fix has just overtaken is refused. A person then pulls, and pushes again. */
async function pushAgain({ repository }: Project, head: string, files: Record<string, string>): Promise<void> {
  for (let tries = 1; ; tries++) {
    try {
      return void (await repository.push(head, files));
    } catch (error) {
      if (tries === PUSH_TRIES) throw error;
    }
  }
}

/** Opens a pull request that needs a set-up of its own, has a bug, and takes two attempts to fix. */
export async function openDemandingPull(project: Project, head: string): Promise<void> {
  await project.repository.push(head, { ...changeOf(project, head, WRONG), "deps.txt": head, careless: "yes\n" });
  await project.repository.openPull({ by: "alice", head });
}

/** Opens a pull request with no bug, whose agent never finishes. */
export async function openGreedyPull(project: Project, head: string): Promise<void> {
  await project.repository.push(head, { ...changeOf(project, head, RIGHT), ...greedIn(project) });
  await project.repository.openPull({ by: "alice", head });
}

/** What people do to a repository's next pull request: open it, and perhaps push while it is under review. */
export async function contribute(project: Project, dice: Dice): Promise<void> {
  const { repository } = project;
  const index = project.dealt++;
  const { hasBug, isPushedTo, isProtected, isGreedy } = KINDS[index % KINDS.length];
  const head = `change-${index}`;
  await sleep(dice.below(3000));
  await repository.push(head, {
    ...changeOf(project, head, hasBug ? WRONG : RIGHT),
    ...(isGreedy && greedIn(project)),
  });
  // A fix for a protected branch comes as a pull request of its own.
  if (isProtected) await repository.protect(head);
  await repository.openPull({ by: "alice", head });
  if (!isPushedTo) return;
  await sleep(dice.below(12_000));
  await pushAgain(project, head, { "more.js": `export const index = ${index};\n` });
}
