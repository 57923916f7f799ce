import { expect, test } from "@jest/globals";
import { ADMIN } from "../../support/service.ts";
import { RIGHT, WRONG } from "../life-support.ts";
import { containing, NOTE, untilMatches } from "./support.ts";

/** What is read from a forge that cannot send a delivery again. `loseDeliveries` returns a function that ends the loss. */
export function describePolling(on, loseDeliveries: (repository) => Promise<() => unknown>) {
  test("a lost reviewer request, resolved thread and override are each found once", async () => {
    const { repository, open, checked, runs, sync, replies, get } = await on.project({ trigger: "request" });
    const { number, sha } = await open({ "math.js": WRONG + NOTE });
    await untilMatches(() => get("/pulls"), { items: [{ number }] });
    const restore = await loseDeliveries(repository);
    for (const remark of "abcd") await repository.comment(number, "alice", remark);
    await repository.requestReviewer(number, "alice");
    await sync();
    await checked(sha, "failed", "1 blocking, 1 not blocking findings");

    for (const { id } of await repository.threads(number)) await repository.resolveThread(number, id, "alice");
    await sync();
    await checked(sha, "failed", "1 blocking, 0 not blocking findings");
    expect(JSON.stringify(await repository.threads(number)).match(/Dismissed by alice/g)).toHaveLength(1);

    await repository.comment(number, "root", "@assay override a release is due");
    await sync();
    await checked(sha, "passed", "Overridden by root");
    await sync();
    expect(await replies(number)).toEqual([containing("is overridden")]);
    expect(await runs()).toHaveLength(1);
    await restore();
  });

  test("a request is about a push whose delivery was lost, and a merge is told from a closing", async () => {
    const { repository, open, checked, path, get, sync } = await on.project({ trigger: "request" });
    const { number } = await open();
    await untilMatches(() => get("/pulls"), { items: [{ number }] });
    const restore = await loseDeliveries(repository);
    const sha = await repository.push("feature", { "math.js": RIGHT });
    expect((await on.service.as(ADMIN).post(`${path}/pulls/${number}/agent-review`)).status).toBe(202);
    await checked(sha, "passed");
    await repository.push("feature", { "mine.js": "mine\n" });
    const fix = await on.service.as(ADMIN).post(`${path}/pulls/${number}/fixes`, { instructions: "Write tests" });
    const { runs } = await untilMatches(() => get(`/tasks/${fix.body.number}`), { state: "ready" });
    expect(await repository.tip("feature")).toBe(runs[0].commit);
    expect(await repository.read("feature", "mine.js")).toContain("mine");
    await checked(runs[0].commit, "passed");
    await repository.merge(number);
    await sync();
    expect(await get(`/pulls/${number}`)).toMatchObject({ state: "closed", merged: true });
    const last = (await get(`/pulls/${number}/timeline`)).items.at(-1);
    expect(last).toMatchObject({ action: "pull.merged", actor: { login: expect.any(String) } });
    await restore();
  });

  test("a delivered reviewer request is not found again, and a renaming is followed", async () => {
    const { repository, open, checked, runs, sync, path, say } = await on.project({ trigger: "request" });
    const { number, sha } = await open({ "math.js": RIGHT });
    await repository.requestReviewer(number, "alice");
    await checked(sha, "passed");
    await sync();
    // Commands run in order, so this answer comes after whatever the catch-up found.
    await say("alice", "status");
    expect(await runs()).toHaveLength(1);

    await repository.rename("renamed");
    await sync();
    const admin = on.service.as(ADMIN);
    expect((await admin.get(path)).status).toBe(404);
    expect((await admin.get(`${path.replace(/[^/]+$/, "renamed")}/pulls/${number}`)).status).toBe(200);
  });
}
