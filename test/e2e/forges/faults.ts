import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "@jest/globals";
import { eq, isNotNull } from "drizzle-orm";
import { deliveries } from "../../../infra/db/schema/connections.ts";
import { reviews } from "../../../infra/db/schema/postings.ts";
import { ADMIN, eventually } from "../../support/service.ts";
import { bodyOf, RIGHT, WRONG } from "../life-support.ts";
import { containing, untilMatches } from "./support.ts";

/** What a stand-in can be made to do wrong. `postsReview` matches the request that makes a review visible. */
export function describeFaults(on, postsReview: RegExp) {
  test("a refused review fails the check and says why, until it can be posted", async () => {
    const { repository, open, checked, get, sync } = await on.project();
    on.world.faults.inject({ on: postsReview, answer: "403" });
    const { number, sha } = await open({ "math.js": RIGHT });
    await checked(sha, "failed", "The review could not be posted");
    expect((await get(`/commits/${sha}/check-runs`)).items).toMatchObject([
      { conclusion: "failure", output: { summary: containing("403") } },
    ]);
    await untilMatches(() => get(""), { problem: containing("403") });
    await sync();
    await checked(sha, "passed");
    expect(await repository.reviews(number)).toHaveLength(1);
    await untilMatches(() => get(""), { problem: null });
  });

  test("a review that the forge fails on for ever does not leave the check pending", async () => {
    const { open, checked, sync } = await on.project();
    let isFailing = true;
    on.world.faults.inject({ on: { test: (line) => isFailing && postsReview.test(line) }, answer: "500", times: 99 });
    const { sha } = await open({ "math.js": RIGHT });
    const { db } = on.service.services;
    const postedLongAgo = () =>
      db
        .update(reviews)
        .set({ createdAt: new Date(0) })
        .where(eq(reviews.commitSha, sha));
    await untilMatches(() => postedLongAgo().returning(), [{ forgeId: null }]);
    await checked(sha, "failed", "The review could not be posted");
    isFailing = false;
    await sync();
    await checked(sha, "passed");
  });

  test.each(["502 after saving", "rate limit"])("a %s still ends in one review", async (answer) => {
    const { repository, open, checked } = await on.project();
    on.world.faults.inject({ on: postsReview, answer });
    const { number, sha } = await open();
    await checked(sha, "failed", "1 blocking, 0 not blocking findings");
    expect(await repository.reviews(number)).toHaveLength(1);
    expect(await repository.threads(number)).toHaveLength(1);
    expect(await repository.comments(number)).toHaveLength(1);
  });

  test.each(["reversed and doubled", "drop"])("deliveries end as clean ones would: %s", async (how) => {
    const { repository, open, checked, replies, runs, sync } = await on.project();
    const release = on.world.faults.holdDeliveries();
    const { number } = await open();
    const sha = await repository.push("feature", { "math.js": RIGHT });
    for (const words of ["resume", "pause", "resume"]) await repository.comment(number, "alice", `@assay ${words}`);
    await release(how);
    if (how === "drop") await sync();
    await checked(sha, "passed");
    await untilMatches(() => replies(number), [containing("Resumed"), containing("Paused"), containing("Resumed")]);
    expect(await runs()).toHaveLength(1);
    expect(await repository.reviews(number)).toHaveLength(1);
  });

  test("an override that arrives after a push does not pass the new commit", async () => {
    const { repository, open, checked, replies } = await on.project();
    const { number, sha } = await open();
    await checked(sha, "failed");
    const release = on.world.faults.holdDeliveries();
    await repository.comment(number, "root", "@assay override I have read it");
    // Forges date comments to the second.
    await sleep(1000);
    const pushed = await repository.push("feature", { "more.js": RIGHT });
    await release("in order");
    await untilMatches(() => replies(number), [containing("Nothing was overridden")]);
    await checked(pushed, "failed", "1 blocking, 0 not blocking findings");
  });

  test("a fork waits for a reviewer request, and gets a suggestion but no push", async () => {
    const { repository, checked, say } = await on.project({ autofix: true });
    const sha = await repository.push("theirs", { "math.js": WRONG }, { forkOf: "eve" });
    const number = await repository.openPull({ by: "eve", head: "theirs", fromFork: true });
    await checked(sha, "failed", "Waiting for a review request");
    await repository.requestReviewer(number, "alice");
    await checked(sha, "failed", "1 blocking, 0 not blocking findings");
    expect(await repository.threads(number)).toMatchObject([{ body: containing("```suggestion") }]);
    expect(await say("alice", "fix")).toContain("cannot push to a fork");
  });

  test("revoked credentials show on the repository until they are replaced", async () => {
    const { repository, open, checked, path, get, sync } = await on.project();
    const { number, sha } = await open();
    await checked(sha, "failed");
    const { db } = on.service.services;
    const untilActedOn = () => eventually(async () => (await db.$count(deliveries, isNotNull(deliveries.dueAt))) === 0);
    await untilActedOn();
    const admin = on.service.as(ADMIN);
    const { token, appId: app_id, privateKey: private_key } = on.world.credentials;
    const replace = () => admin.put(`/connections/${on.connection.id}/credentials`, { token, app_id, private_key });
    const restore = on.world.faults.revokeCredentials();
    const refused = await Promise.all([admin.post(`${path}/sync`), replace()]).finally(restore);
    expect(refused).toMatchObject([{ status: 422 }, { status: 422 }]);
    // Acting on this takes no call to the forge, so it proves nothing.
    const release = on.world.faults.holdDeliveries();
    await repository.comment(number, "alice", "A remark");
    await release("in order");
    await untilActedOn();
    expect((await get("")).problem).toMatch(/token|key/);
    await bodyOf(replace(), 204);
    await sync();
    await untilMatches(() => get(""), { problem: null });
  });
}
