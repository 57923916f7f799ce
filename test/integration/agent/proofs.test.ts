import { once } from "node:events";
import { expect, test } from "@jest/globals";
import { parseVerdicts } from "../../../domain/review/verification.ts";
import { ANTHROPIC, call, inOrder, OPENAI, OPENROUTER, useAgent } from "./harness.ts";

const runAgent = useAgent();

const proof = (command) => ({ files: { "test/a.test.js": '"```json"\n' }, command, expect: "got 0" });
const trying = (id, command) => call("try_proof", { id, proof: proof(command) });
const holding = (ids, more = {}) => ({
  text: JSON.stringify({ verdicts: ids.map((id) => ({ id, holds: true, reason: "Seen." })), ...more }),
});
/** Each proof's command names its result. */
const tryProof = async ({ proof }) => ({ result: proof.command, text: `It was ${proof.command}.` });
const verifier = (proxy, more = {}) => ({
  job: "verify",
  proxy,
  env: { ASSAY_PROOF_TRIALS: "1", ...(proxy.checkpoints && { ASSAY_CHECKPOINTS: "1" }) },
  ...more,
});

test("a verdict gets the proof that was tried, in a jail that resumes and is then cut short", async () => {
  const entries = [];
  const proxy = { tryProof, checkpoints: { entries, add: async (entry) => void entries.push(entry) } };
  const calls = [
    trying("f1", "reproduced"),
    trying("F1", "untested"),
    trying("F2", "failed"),
    trying("F3", "untested"),
  ];
  const lost = inOrder({ calls }, { calls: [call("list_files")] }, { status: 400, message: "Gone" });
  expect(await runAgent(OPENROUTER, lost, verifier(proxy))).toMatchObject({ code: 1, violations: [] });
  expect(lost.turns[1].toolResults[0]).toBe("It was reproduced.");

  const ids = ["F1", "F2", "F3"];
  const script = inOrder(holding(ids, { finished: ids }));
  const run = await runAgent(OPENROUTER, script, verifier(proxy, { limits: { requests: 2 } }));
  expect(run.lines).toContain("resuming at turn 2");
  expect(parseVerdicts(run.stdout).map((verdict) => [verdict.proof, verdict.isHurried])).toEqual([
    [proof("reproduced"), true],
    [undefined, true],
    [proof("untested"), true],
  ]);
});

test("a trial ends with the agent's jail", async () => {
  const stop = new AbortController();
  let hasEnded = false;
  async function endless(_request, signal) {
    stop.abort();
    await once(signal, "abort");
    await new Promise(setImmediate);
    hasEnded = true;
    return { result: "untested", text: "" };
  }
  const options = verifier({ tryProof: endless }, { spec: { signal: stop.signal } });
  const run = await runAgent(OPENAI, inOrder({ calls: [trying("F1", "sleep 600")] }), options);
  expect([run.end, hasEnded]).toEqual(["stopped", true]);
});

test("an answer that the output cap cut inside a proof is asked for again, with more room", async () => {
  const verdicts = [{ id: "F1", holds: true, reason: "Seen.", proof: proof("node test/a.test.js") }];
  const text = `\`\`\`json\n${JSON.stringify({ verdicts })}\n\`\`\``;
  const script = inOrder({ text: text.slice(0, -40), cutOff: "length" }, { text });
  const run = await runAgent(ANTHROPIC, script, verifier({ tryProof }));
  expect(parseVerdicts(run.stdout)).toEqual(verdicts);
  expect(script.turns[1].outputCap).toBeGreaterThan(script.turns[0].outputCap);
});
