import { randomInt } from "node:crypto";
import { Command, InvalidArgumentError } from "commander";

const between = (least: number, most: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
};

/** Fewer would not reach the daily limits, and more would make each repository's lists long. */
const PULLS_PER_ROUND = { least: 16, most: 400 };

/** A round's outages take minutes however fast the machine is, so a long run has fewer for its size. */
const roundsFor = (pulls: number) => Math.max(Math.min(Math.ceil(pulls / 50), 4), Math.ceil(pulls / 250));

/** What the command line asks for. */
export function readPlan() {
  const command = new Command("npm run chaos --")
    .option("--seed <number>", "decides the faults and their order", between(0, 1e9), randomInt(1e6))
    .option("--pulls <number>", "how many pull requests to open", between(PULLS_PER_ROUND.least, 10_000), 200)
    .option("--rounds <number>", "how often each fault strikes", between(1, 100))
    .option("--minutes <number>", "when to give up", between(1, 600))
    .option("--no-docker", "give both workers bubblewrap")
    .option("--no-gitea", "use only the stand-in forges")
    .parse();
  const { seed, pulls, docker, gitea, ...given } = command.opts();
  const { rounds = roundsFor(pulls), minutes = 20 + Math.ceil(pulls / 10) } = given;
  const { least, most } = PULLS_PER_ROUND;
  if (pulls < rounds * least || pulls > rounds * most)
    command.error(`A round takes ${least} to ${most} pull requests. Change --pulls or --rounds.`);
  return {
    ...{ seed, pulls, rounds, minutes },
    forges: ["GitHub", "GitLab", ...(gitea ? ["Gitea"] : [])],
    jails: ["bubblewrap", ...(docker ? ["Docker"] : [])],
    // A catch-up reads every open pull request, so large repositories get fewer.
    ...(pulls / rounds > 50 ? { catchUpSeconds: 100, sweepSeconds: 20 } : { catchUpSeconds: 10, sweepSeconds: 5 }),
    /** How many pull requests this round opens. */
    pullsIn: (round: number) => Math.floor((pulls * (round + 1)) / rounds) - Math.floor((pulls * round) / rounds),
  };
}

export type Plan = ReturnType<typeof readPlan>;
