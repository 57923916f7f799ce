import { expect, test } from "@jest/globals";
import { containing, untilMatches, useForge } from "../e2e/forges/support.ts";
import { BUG, bodyOf, WRONG } from "../e2e/life-support.ts";
import { startGitLabWorld } from "../support/forges/gitlab.ts";
import { answer } from "../support/provider.ts";
import { ADMIN } from "../support/service.ts";

const on = useForge(startGitLabWorld);
const command = `if [ "$ASSAY_JOB" = fix ]; then touch untidy; echo Unsure.; else printf '%s' '${answer({ findings: [BUG] })}'; fi`;

test("the one comment on a held fix shows the failure, and follows its approval", async () => {
  const settings = { command, autofix: true, trigger: "open", environment: "auto" };
  const { repository, path, open, replies } = await on.project(settings);
  const checks = { tidy: "if test -e untidy; then echo /merge; exit 1; fi" };
  await repository.push("main", { ".assay.yaml": JSON.stringify({ environment: { setup: "true", checks } }) });
  const { number, sha } = await open({ "math.js": WRONG });
  await untilMatches(
    () => replies(number),
    [expect.stringMatching(/^Nothing was pushed.*failed.*\n +\/merge.*Unsure/s)],
  );
  expect(await repository.tip("feature")).toBe(sha);

  await bodyOf(on.service.as(ADMIN).put(`${path}/tasks/2/approvals/1`, { approved: true }), 200);
  const [comment] = await untilMatches(() => replies(number), [containing("approved by")]);
  expect(comment).toContain(`commit ${(await repository.tip("feature")).slice(0, 7)}`);
  expect(comment).toContain("The patch failed its tests");
});
