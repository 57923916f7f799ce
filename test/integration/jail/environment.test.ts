import { afterAll, expect, test } from "@jest/globals";
import { openJail } from "../../../infra/jail/open-jail.ts";
import { runJailed } from "../../support/jail-behaviour.ts";
import { repositories } from "../../support/repository.ts";
import { ANTHROPIC, call, inOrder, makeClone, useAgent } from "../agent/harness.ts";

const repos = repositories();
const runAgent = useAgent();
afterAll(() => repos.remove());

test("the built-in agent's commands get the environment, while its own programs and its patch are free of it", async () => {
  const layer = repos.folder();
  const install = `mkdir -p node_modules/.bin; echo broken[ > ~/.gitconfig; echo installed > ~/note
    for name in node git bash; do printf '#!/bin/sh\\necho replaced\\n' > node_modules/.bin/$name; done
    chmod +x node_modules/.bin/*`;
  const setUp = await runJailed(await openJail(() => {}), install, { checkout: makeClone, keepLayerIn: layer });
  expect(setUp.code).toBe(0);

  const command = "node; cat ~/note; echo $NODE_OPTIONS; touch node_modules/new proof.js fix.js";
  const script = inOrder(
    { calls: [call("run", { command }), call("search", { pattern: "a - b" })] },
    { text: "Done." },
  );
  const variables = { NODE_OPTIONS: "--require=/missing" };
  const environment = { toolchains: [], layer, variables, path: ["/repo/node_modules/.bin"] };
  const run = await runAgent(ANTHROPIC, script, { job: "fix", spec: { environment, leaveOutOfPatch: ["proof.js"] } });

  expect(script.turns[1].toolResults).toEqual([
    "replaced\ninstalled\n--require=/missing\n[Exit status 0.]",
    expect.stringContaining("src/math.js"),
  ]);
  expect(run.patch.toString().match(/^diff.*/gm)).toEqual(["diff --git a/fix.js b/fix.js"]);
});
