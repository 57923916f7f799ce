import { expect, test } from "@jest/globals";
import { useService } from "../e2e/life-support.ts";
import { startGitLabWorld } from "../support/forges/gitlab.ts";
import { ADMIN } from "../support/service.ts";
import { fill, press, sees, unfold, useBrowser } from "./support.ts";

const { person, inspect } = useBrowser();
const world = useService();

test("an admin asks for a review, rejects a patch with feedback, and sends a follow-up", async () => {
  const shop = await world.project({ trigger: "request", fix_approval: true });
  await shop.open();
  const page = await person(world.service.url, ADMIN);
  await page.goto(`/acme/${shop.name}/pull/1`);
  await unfold(page, "Review with instructions");
  await fill(page, { Instructions: "Mind the signs." });
  await press(page, "Start the review");
  await shop.concluded("failure");
  expect((await shop.get("/tasks/1")).runs).toMatchObject([{ instructions: "Mind the signs." }]);

  await shop.send("post", "/pulls/1/fixes");
  await shop.runsReach(2, "waiting");
  await page.goto(`/acme/${shop.name}/tasks/2`);
  await unfold(page, "Reject");
  await fill(page, { "What should change?": "Keep the name." });
  await press(page, "Reject the patch");
  await shop.runsReach(2, "cancelled", "waiting");
  expect(shop.prompts.fix[1]).toContain("Keep the name.");

  await shop.send("put", "/tasks/2/approvals/2", { approved: true });
  await shop.runsReach(2, "cancelled", "ready");
  await page.goto(`/acme/${shop.name}/tasks/2`);
  await unfold(page, "Ask for a follow-up");
  await fill(page, { "What should the agent do next?": "Add a comment." });
  await press(page, "Send");
  await shop.runsReach(2, "cancelled", "ready", "ready");
  expect(shop.prompts.fix[2]).toContain("Add a comment.");
});

test("an admin connects a forge and adds one of its repositories", async () => {
  const gitlab = await startGitLabWorld();
  try {
    const { owner, name } = await gitlab.addRepository();
    const page = await person(world.service.url, ADMIN);
    await page.goto("/setup");
    await unfold(page, "Connect GitLab");
    await fill(page, { "GitLab's address": gitlab.url, "Access token": "glpat-made-up" });
    await press(page, "Connect");
    expect(await page.getByRole("alert").getByRole("link").innerText()).toBe("Access token");
    await fill(page, { "Access token": gitlab.credentials.token });
    await press(page, "Connect");
    await unfold(page, "Add a repository from a forge");
    await fill(page, { Owner: owner, Name: name });
    await press(page, "Add from the forge");
    await page.goto(`/${encodeURIComponent(owner)}/${name}`);
    await sees(page, `${owner}/${name}`);
    await inspect(page, "hosted-repository");
  } finally {
    await gitlab.close();
  }
});

test("a person makes an agent, gives it a second token, and revokes the first", async () => {
  const page = await person(world.service.url, "maker@example.com");
  const shownToken = async () => world.service.withToken(await page.getByRole("status").locator("pre").innerText());
  await page.goto("/account");
  await unfold(page, "New agent");
  await fill(page, { Login: "assay", "Display name": "Helper" });
  await press(page, "Create agent");
  await sees(page.locator(".error"), "is taken");
  await fill(page, { Login: "helper" });
  await press(page, "Create agent");
  const first = await shownToken();
  expect((await first.get("/user")).body).toMatchObject({ login: "helper", kind: "agent" });
  await unfold(page, "New token for helper");
  await fill(page, { "Token name": "Nightly" });
  await press(page, "Create token");
  const second = await shownToken();
  await inspect(page, "agents");
  await press(page.locator("li", { hasText: "Helper" }), "Revoke");
  expect([(await first.get("/user")).status, (await second.get("/user")).status]).toEqual([401, 200]);
});
