import { setTimeout as sleep } from "node:timers/promises";
import { answer, type Reply, startProvider } from "../support/provider.ts";
import type { Dice } from "./dice.ts";
import { COUNT_INSTALLED, PROOF } from "./environment.ts";
import { DOCKER_MARK } from "./jails.ts";

export const MODEL = "chaos";
export const COMPANY_KEY = "sk-made-up-key-of-the-company";
export const PRICE = { input: 1, output: 100 };
export const [WRONG, RIGHT] = ["a - b", "a + b"];
/** A fix that the agent takes for a good one, and that only a test shows to be wrong. */
export const CARELESS = "a * b";
export const mathWith = (sum: string) => `export const add = (a, b) => ${sum};`;

/** In tokens. The model writes as many as it is asked for. */
export const [SHORT_ANSWER, LONG_ANSWER] = [1000, 12_000];
const BUG = {
  path: "math.js",
  line: 1,
  severity: "blocking",
  title: "add subtracts",
  body: "add(2, 1) is 1.",
  suggestion: mathWith(RIGHT),
};
/** Of these, only the answer that breaks off is billed. */
export const FAILURES: Reply[] = [
  { status: 500, message: "Internal server error" },
  { status: 529, message: "Overloaded" },
  { status: 429, message: "Rate limited" },
  { text: "Half an", cutOff: "reset" },
];

const says = (review: object) => `echo '${answer({ summary: `Read '$commit'.`, ...review })}'`;

const VERDICTS = JSON.stringify({ verdicts: [{ id: "F1", holds: true, reason: "It subtracts.", proof: PROOF }] });

/**
 * Needs two answers, except to verify, and names its job in each request. Where there is a file `greedy`, it asks for
 * answers of that many tokens until a cap stops it. Where there is a file `careless`, its first fix is wrong.
 */
export const AGENT = `
if [ "$ASSAY_JOB" = verify ]; then cat <<'END'\n${VERDICTS}\nEND
exit; fi
commit=$(git rev-parse HEAD)
# A second attempt at a fix has the first as its last commit.
if grep -qF '${CARELESS}' math.js && [ "$ASSAY_JOB" = fix ]; then commit=$(git rev-parse HEAD^); fi
jail=bubblewrap
if [ -e ${DOCKER_MARK} ]; then jail=Docker; fi
ask() {
  until curl -sf -o /dev/null "$ANTHROPIC_BASE_URL/v1/messages" -H 'anthropic-version: 2023-06-01' -H 'content-type: application/json' \\
    -d '{"model": "${MODEL}", "max_tokens": '$1', "messages": [{"role": "user", "content": "'"$(cat pull) $commit $ASSAY_JOB $jail ${COUNT_INSTALLED}"'"}]}'
  do sleep 1; done
}
ask ${SHORT_ANSWER}; ask ${SHORT_ANSWER}
if [ -e greedy ]; then
  ask $(cat greedy)
  sh gate.sh review
  while :; do ask $(cat greedy); done
fi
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
  jail: string;
  /** How many files of the environment its jail had. */
  installed: number;
  /** Whether it asked for a long answer, as only an agent does that never finishes. */
  isLong: boolean;
  tokens: number;
  usd: number;
  hasFailed: boolean;
}

export async function startModel(dice: Dice) {
  const bill: Billed[] = [];
  const failuresDue: Reply[] = [];
  let answering = 0;
  const provider = await startProvider({
    async script({ prompt, bytes, outputCap }) {
      const [repository, branch, commit, job, jail, installed] = prompt.split(" ");
      const failure = failuresDue.shift();
      const isFree = failure && "status" in failure;
      const usage = isFree ? { input: 0, output: 0 } : { input: Math.ceil(bytes / 4), output: outputCap };
      bill.push({
        ...{ repository, branch, commit, job, jail },
        installed: Number(installed),
        isLong: outputCap === LONG_ANSWER,
        tokens: usage.input + usage.output,
        usd: (usage.input * PRICE.input + usage.output * PRICE.output) / 1e6,
        hasFailed: failure !== undefined,
      });
      answering++;
      await sleep(200 + dice.below(800));
      answering--;
      return { text: "Go on.", usage, ...failure };
    },
  });
  return {
    ...provider,
    bill,
    isAnswering: () => answering > 0,
    failNext: (failures: Reply[]) => void failuresDue.push(...failures),
  };
}
