import { expect, test } from "@jest/globals";
import { dollars } from "../../api/web/parts/basics.tsx";
import { bodyOf, useService } from "../e2e/life-support.ts";
import { startGitLabWorld } from "../support/forges/gitlab.ts";
import { ADMIN, MODEL_KEY } from "../support/service.ts";
import { field, fill, follow, press, sees, unfold, useBrowser } from "./support.ts";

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

test("Today shows the day against its caps and only the patches that you may approve, and the audit log who did what", async () => {
  const shop = await world.project({ fix_approval: true, trusted_authors: ["reader@example.com"] });
  const prices = { [shop.name]: { input: 100, output: 100 } };
  const settings = { ...shop.settings, prices, daily_limit: 9, usd_per_day: 7, accept_terms: true };
  await bodyOf(shop.send("put", "/settings", settings), 200);
  await shop.open({}, await shop.member("reader@example.com", "read"));
  await shop.concluded("failure");
  await shop.send("post", "/pulls/1/fixes");
  await shop.runsReach(2, "waiting");
  await bodyOf(shop.send("post", "/audits"), 202);
  await shop.runsReach(3, "ready");
  const [today] = await shop.list("/usage");

  const card = (page, title: string) => page.locator("section", { has: page.getByRole("heading", { name: title }) });
  const reader = await person(world.service.url, "reader@example.com");
  await reader.goto("/");
  await sees(card(reader, "Waiting for your approval"), "No patch waits for you.");
  await sees(card(reader, "Your tasks"), "task 2");
  expect(await card(reader, "The day so far").locator(".meter").allInnerTexts()).toEqual([
    expect.stringMatching(/^Runs\s+3 of 9$/),
    expect.stringContaining(`${dollars(today.cost_usd)} of $7.00`),
  ]);

  const page = await person(world.service.url, ADMIN);
  await page.goto("/");
  await sees(card(page, "The day so far"), "All repositories");
  await sees(card(page, "Waiting for your approval"), `acme/${shop.name} · task 2`);
  await sees(card(page, "Your tasks"), `acme/${shop.name} · task 3`);
  await inspect(page, "today-day");

  const { token } = await bodyOf(world.service.as(ADMIN).post("/user/tokens", {}), 201);
  await shop.send("patch", "/pulls/1/findings/F1", { state: "dismissed", reason: `<b>Meant</b>, see ${token}` });
  await follow(page, "Audit log");
  await sees(page, "<b>Meant</b>, see [redacted]");
  await inspect(page, "audit-log");
  await fill(page, { "Repository or login": `ACME/${shop.name}` });
  await field(page, "What").selectOption("Settings changed");
  await press(page, "Filter");
  expect(await page.locator(".entry").allInnerTexts()).toEqual([
    expect.stringContaining("daily_limit: 50 → 9"),
    expect.stringContaining("enabled: false → true"),
  ]);
  const log = await bodyOf(world.service.as(ADMIN).get("/instance/events?limit=1000"), 200);
  expect(log.items[0]).toMatchObject({ actor: ADMIN, action: "finding.dismissed", target: `acme/${shop.name}#1` });
  for (const secret of [token, MODEL_KEY, "ANTHROPIC_API_KEY"]) expect(JSON.stringify(log)).not.toContain(secret);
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
