import { spawnSync } from "node:child_process";
import { expect, test } from "@jest/globals";
import { agentReviewView } from "../../../api/views/pulls.ts";
import { repositories } from "../../support/repository.ts";
import { parse } from "../../unit/markdown/inert.ts";
import { EVIDENCE_SETTINGS } from "../evidence-support.ts";
import { WRONG } from "../life-support.ts";
import { containing } from "./support.ts";

export function describeEvidence(on) {
  test("a reproduced finding's comment has a script that reproduces it in a checkout", async () => {
    const { repository, open, checked, get } = await on.project(EVIDENCE_SETTINGS);
    const { number, sha } = await open();
    await checked(sha, "failed", "2 blocking, 0 not blocking findings");
    const [{ body }] = await repository.threads(number);
    expect(body).toMatch(/F2 · 🧪 reproduced.*suggestion is tested.*<summary>Proof.*outside the jail/s);
    expect(await repository.reviews(number)).toMatchObject([{ body: containing("F1 · not reproduced") }]);
    expect(await repository.comments(number)).toMatchObject([{ body: containing("F1 does not fail the check") }]);
    const review = await get(`/pulls/${number}/agent-review`);
    expect(agentReviewView.parse(review)).toEqual(review);
    expect(review.findings).toMatchObject([
      { id: "F2", blocks: true },
      { id: "F1", blocks: false },
    ]);

    const script = parse(body).children.find(({ type, value }) => type === "code" && value.startsWith("(\n")).value;
    const checkouts = repositories();
    const checkout = checkouts.create();
    checkout.commit({ "math.js": WRONG });
    const ran = spawnSync("sh", { input: script, cwd: checkout.folder, encoding: "utf8" });
    checkouts.remove();
    expect(ran).toMatchObject({ status: 1, stdout: containing("got 1") });
  });
}
