import { PROVIDERS } from "../../domain/providers.ts";
import { answer, type ReceivedRequest, type Reply, type Turn } from "../support/provider.ts";
import type { Benchmark } from "./benchmark.ts";
import { requestsOf } from "./requests-of.ts";

const FINDING = { path: "src/0/0.js", line: 1, severity: "not_blocking", title: "Undefined", body: "No compute." };
const CALLS = [
  { name: "read_file", input: { path: "src/0/0.js" } },
  { name: "search", input: { pattern: "compute" } },
  { name: "run", input: { command: "git log --oneline" } },
];

function script({ step, prompt }: Turn): Reply {
  if (step < CALLS.length) return { text: "Looking.", calls: [CALLS[step]] };
  const isVerifier = prompt.includes('"verdicts"');
  return { text: isVerifier ? '{"verdicts": [{"id": "F1", "holds": true}]}' : answer({ findings: [FINDING] }) };
}

/** In the order in which a provider reads them. A cache mark is no part of what is cached. */
function partsOf({ body }: ReceivedRequest): string[] {
  const parts = [body.model, body.tools, body.system ?? body.instructions, ...(body.messages ?? body.input)];
  return parts.map((part) => JSON.stringify(part, (key, value) => (key === "cache_control" ? undefined : value)));
}

export const cachedPrefix: Benchmark = {
  name: "cached_prefix",
  what: "start with the whole request before",
  against: "all after an agent's first",
  unit: "requests",
  target: "exactly 1x",
  meetsTarget: ({ measured, baseline }) => measured === baseline,
  async run(context) {
    const kept: boolean[] = [];
    for (const provider of PROVIDERS) {
      const steps: number[] = [];
      const requests = await requestsOf(context, provider, (turn) => {
        steps.push(turn.step);
        return script(turn);
      });
      const parts = requests.map(partsOf);
      for (const [index, step] of steps.entries())
        if (step > 0) kept.push(parts[index - 1].every((part, at) => part === parts[index][at]));
    }
    return { measured: kept.filter(Boolean).length, baseline: kept.length };
  },
};
