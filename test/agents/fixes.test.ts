import { afterAll, expect, test } from "@jest/globals";
import { BUG, bodyOf, projectIn, says } from "../e2e/life-support.ts";
import { repositories } from "../support/repository.ts";
import { ADMIN, MODEL_KEY, type ServiceOptions, startService } from "../support/service.ts";
import { PROGRAMS } from "./programs.ts";

let script: ServiceOptions["script"];
const folders = repositories();
const service = await startService({ script: (turn) => script(turn) });
afterAll(async () => {
  await service.stop();
  folders.remove();
});

const BUILTIN = {
  runtime: "builtin",
  provider: "anthropic",
  shell: (command) => ({ name: "run", input: { command } }),
};
const proof = {
  files: { "proof.sh": "sh add.sh | grep -x 3 || ! echo wrong sum" },
  command: "sh proof.sh",
  expect: "wrong sum",
};
const verdicts = JSON.stringify({ verdicts: [{ id: "F1", holds: true, proof }] });
const reviewer = `if [ "$ASSAY_JOB" = verify ]; then echo '${verdicts}'; else ${says({ findings: [{ ...BUG, path: "add.sh" }] })} fi`;

test.each([BUILTIN, ...PROGRAMS])(
  "$runtime runs a proof, mends its first patch, and leaves no stray file",
  async ({ runtime, provider, shell }) => {
    const results: string[] = [];
    script = ({ step, prompt, lastUserText, toolResults }) => {
      const isSecond = `${prompt}${lastUserText}`.includes("Your first patch failed");
      const edit = isSecond ? "sed -i s/4/3/ add.sh" : "echo 'echo 4' > add.sh";
      if (step === 0) return { calls: [shell(`${edit}; cp -r .git/proofs/F1/. .; sh proof.sh; touch check.log`)] };
      results.push(toolResults[0]);
      return { text: "It adds now." };
    };
    await service.as(ADMIN).put(`/user/model-keys/${provider}`, { key: MODEL_KEY, accept_terms: true });
    const settings = { runtime: "custom", command: reviewer, verify: true, trigger: "open", environment: "auto" };
    const shop = await projectIn(service, folders, runtime, settings);
    const yaml = JSON.stringify({ environment: { setup: "true", checks: { unit: "touch check.log" } } });
    const main = shop.commit({ ".assay.yaml": yaml, "add.sh": "echo 3\n" }, "main");
    const wrong = shop.commit({ "add.sh": "echo 1\n" }, "feature", main);
    await shop.open();
    await shop.concluded("failure");
    const fixer = { runtime, trigger: "open", environment: "auto", accept_terms: true };
    await bodyOf(shop.send("put", "/settings", fixer), 200);
    await bodyOf(shop.send("post", "/pulls/1/fixes"), 202);
    expect(await shop.runsReach(2, "ready")).toMatchObject([{ tests: { status: "passed" } }]);
    expect(results.map((text) => text.includes("wrong sum"))).toEqual([true, false]);
    expect(shop.git.git("diff", "--name-only", wrong, "feature")).toBe("add.sh");
  },
);
