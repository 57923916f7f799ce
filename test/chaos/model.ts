import { setTimeout as sleep } from "node:timers/promises";
import { answer, type Reply, startProvider } from "../support/provider.ts";
import type { Dice } from "./dice.ts";

export const MODEL = "chaos";
export const PRICE = { input: 1, output: 100 };
export const [WRONG, RIGHT] = ["a - b", "a + b"];

const USAGE = { input: 100, output: 1000 };
const USD_PER_ANSWER = (USAGE.input * PRICE.input + USAGE.output * PRICE.output) / 1e6;
const BUG = { path: "math.js", line: 1, severity: "blocking", title: "add subtracts", body: "add(2, 1) is 1." };
const FAILURES: Reply[] = [
  { status: 500, message: "Internal server error" },
  { status: 529, message: "Overloaded" },
  { status: 429, message: "Rate limited" },
  { text: "Half an", usage: USAGE, cutOff: "reset" },
];

const says = (review: object) =>
  `sed "s/COMMIT/$commit/" <<'END'\n${answer({ summary: "Read COMMIT.", ...review })}\nEND`;

/** Needs two answers, and names its job in each request. Where there is a file `greedy`, only a cap stops it. */
export const AGENT = `
commit=$(git rev-parse HEAD)
ask() {
  until curl -sf -o /dev/null "$ANTHROPIC_BASE_URL/v1/messages" -H 'anthropic-version: 2023-06-01' -H 'content-type: application/json' \\
    -d '{"model": "${MODEL}", "max_tokens": ${USAGE.output}, "messages": [{"role": "user", "content": "'"$(cat pull) $commit $ASSAY_JOB"'"}]}'
  do sleep 1; done
}
ask; ask
while [ -e greedy ]; do ask; done
if [ "$ASSAY_JOB" = fix ]; then sed -i 's/${WRONG}/${RIGHT}/' math.js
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
  usd: number;
  hasFailed: boolean;
}

export async function startModel(dice: Dice) {
  const bill: Billed[] = [];
  let failuresDue = 0;
  let answering = 0;
  const provider = await startProvider({
    async script({ prompt }) {
      const [repository, branch, commit, job] = prompt.split(" ");
      const hasFailed = failuresDue > 0;
      if (hasFailed) failuresDue--;
      const reply = hasFailed ? dice.pick(FAILURES) : { text: "Go on.", usage: USAGE };
      bill.push({ repository, branch, commit, job, hasFailed, usd: "status" in reply ? 0 : USD_PER_ANSWER });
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
