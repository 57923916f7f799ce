import { setTimeout as sleep } from "node:timers/promises";
import { answer, type Reply, startProvider } from "../support/provider.ts";
import type { Dice } from "./dice.ts";
import { COUNT_INSTALLED, PROOF } from "./environment.ts";

export const MODEL = "chaos";
export const PRICE = { input: 1, output: 100 };
export const [WRONG, RIGHT] = ["a - b", "a + b"];
/** A fix that the agent takes for a good one, and that only a test shows to be wrong. */
export const CARELESS = "a * b";
export const mathWith = (sum: string) => `export const add = (a, b) => ${sum};`;

const USAGE = { input: 100, output: 1000 };
const USD_PER_ANSWER = (USAGE.input * PRICE.input + USAGE.output * PRICE.output) / 1e6;
const BUG = {
  path: "math.js",
  line: 1,
  severity: "blocking",
  title: "add subtracts",
  body: "add(2, 1) is 1.",
  suggestion: mathWith(RIGHT),
};
const FAILURES: Reply[] = [
  { status: 500, message: "Internal server error" },
  { status: 529, message: "Overloaded" },
  { status: 429, message: "Rate limited" },
  { text: "Half an", usage: USAGE, cutOff: "reset" },
];

const says = (review: object) =>
  `sed "s/COMMIT/$commit/" <<'END'\n${answer({ summary: "Read COMMIT.", ...review })}\nEND`;

const VERDICTS = JSON.stringify({ verdicts: [{ id: "F1", holds: true, reason: "It subtracts.", proof: PROOF }] });

/**
 * Needs two answers, except to verify, and names its job in each request. Where there is a file `greedy`, only a cap
 * stops it. Where there is a file `careless`, its first fix is wrong.
 */
export const AGENT = `
if [ "$ASSAY_JOB" = verify ]; then cat <<'END'\n${VERDICTS}\nEND
exit; fi
commit=$(git rev-parse HEAD)
# A second attempt at a fix has the first as its last commit.
if grep -qF '${CARELESS}' math.js && [ "$ASSAY_JOB" = fix ]; then commit=$(git rev-parse HEAD^); fi
ask() {
  until curl -sf -o /dev/null "$ANTHROPIC_BASE_URL/v1/messages" -H 'anthropic-version: 2023-06-01' -H 'content-type: application/json' \\
    -d '{"model": "${MODEL}", "max_tokens": ${USAGE.output}, "messages": [{"role": "user", "content": "'"$(cat pull) $commit $ASSAY_JOB ${COUNT_INSTALLED}"'"}]}'
  do sleep 1; done
}
ask; ask
while [ -e greedy ]; do ask; done
if [ "$ASSAY_JOB" = fix ] && [ -e careless ] && grep -q '${WRONG}' math.js; then echo '${mathWith(CARELESS)}' > math.js
elif [ "$ASSAY_JOB" = fix ]; then echo '${mathWith(RIGHT)}' > math.js
elif grep -q '${WRONG}' math.js; then ${says({ findings: [BUG] })}
elif grep -q '^- F1:' "$ASSAY_PROMPT_FILE"; then ${says({ fixed: ["F1"] })}
else ${says({})}
fi`;

/** One line of the provider's own bill. */
export interface Billed {
  repository: string;
  branch: string;
  commit: string;
  job: string;
  /** How many files of the environment its jail had. */
  installed: number;
  usd: number;
  hasFailed: boolean;
}

export async function startModel(dice: Dice) {
  const bill: Billed[] = [];
  let failuresDue = 0;
  let answering = 0;
  const provider = await startProvider({
    async script({ prompt }) {
      const [repository, branch, commit, job, installed] = prompt.split(" ");
      const hasFailed = failuresDue > 0;
      if (hasFailed) failuresDue--;
      const reply = hasFailed ? dice.pick(FAILURES) : { text: "Go on.", usage: USAGE };
      bill.push({
        repository,
        branch,
        commit,
        job,
        installed: Number(installed),
        hasFailed,
        usd: "status" in reply ? 0 : USD_PER_ANSWER,
      });
      answering++;
      await sleep(200 + dice.below(800));
      answering--;
      return reply;
    },
  });
  return {
    ...provider,
    bill,
    isAnswering: () => answering > 0,
    failNext(requests: number) {
      failuresDue += requests;
    },
  };
}
