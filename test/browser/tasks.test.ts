import { expect, test } from "@jest/globals";
import { BUG, gated, RIGHT, says, useService, writes } from "../e2e/life-support.ts";
import { queryOnce } from "../support/database.ts";
import { ADMIN, eventually } from "../support/service.ts";
import { fill, follow, press, sees, unfold, useBrowser } from "./support.ts";

const OTHER = "other@example.com";
const FEEDBACK = "What should change?";

const { person, inspect } = useBrowser();
const world = useService();

async function reviewed(settings, scripts = {}) {
  const shop = await world.project({ fix_approval: true, trigger: "open", ...settings }, scripts);
  await shop.open();
  await shop.concluded("failure");
  await shop.member(OTHER, "write");
  return { ...shop, home: `/acme/${shop.name}` };
}

/** Without script, so that the page stays as it was loaded. */
async function staleTab(login: string, address: string) {
  const page = await person(world.service.url, login, { javaScriptEnabled: false });
  await page.goto(address);
  return page;
}

test("a patch says what it is for and where it goes, and a standing approval shows until it is withdrawn", async () => {
  const fix = () => `${writes("math.js", RIGHT)}git mv README.md NOTES.md`;
  const shop = await reviewed({ fix_delivery: "pull_request" }, { fix });
  const page = await person(world.service.url, ADMIN);
  await page.goto(`${shop.home}/tasks/new?pull=1`);
  await press(page, "Start the fix");
  await shop.runsReach(2, "waiting");
  await page.goBack();
  await press(page, "Start the fix");
  await sees(page, "Start this fix again?");
  expect(await shop.list("/tasks?kind=fix")).toHaveLength(1);
  await follow(page, "Task 2");
  expect(await page.getByRole("link", { name: BUG.title }).getAttribute("href")).toMatch(/pull\/1\?finding=F1#F1$/);
  await sees(page, "one commit on the new branch assay/fix-1-2.1");
  expect(await page.locator(".file .path").allInnerTexts()).toEqual(["NOTES.md", "math.js"]);
  await sees(page, "Was README.md");
  await inspect(page, "waiting-patch");

  const late = await staleTab(OTHER, page.url());
  await page.getByLabel("Also approve later fixes").check();
  await press(page, "Approve");
  await press(late, "Approve");
  await sees(late.getByRole("alert"), `${ADMIN} has already approved this patch.`);
  await shop.runsReach(2, "ready");
  shop.model.fix = () => writes("note.txt", "Adds");
  await shop.send("post", "/tasks/2/messages", { message: "Add a note" });
  await shop.runsReach(2, "ready", "ready");
  await page.reload();
  await sees(page, `Nobody looked at this patch: ${ADMIN}`);
  const delivered = page.locator("#destination").getByRole("link", { name: "pull request #2" });
  expect(await delivered.getAttribute("href")).toBe(`${shop.home}/pull/2`);
  await sees(page, "Later fixes are approved");
  await follow(page, "pull request #1");
  await sees(page.locator("#standing-approval"), `${ADMIN} approved this pull request's later fixes`);
  await page.goBack();
  await press(page, "Withdraw the approval");
  expect(await shop.get("/pulls/1/standing-approval")).toEqual({ approved_by: null });
  expect(await page.locator("#standing-approval").count()).toBe(0);

  shop.model.fix = () => "true";
  await shop.send("post", "/tasks/2/messages", { message: "Look again" });
  await shop.runsReach(2, "ready", "ready", "ready");
  await page.reload();
  await sees(page.locator("#state"), "no change");
  await sees(page.locator("#runs"), /In all: .*3 runs with no price · 3 requests/);
});

test("of two rejections the second keeps its text, and a retry that the limit refuses can be made later", async () => {
  const shop = await reviewed({ daily_limit: 2 });
  await shop.send("post", "/pulls/1/fixes");
  await shop.runsReach(2, "waiting");
  const address = `${shop.home}/tasks/2`;
  const [page, late] = [await person(world.service.url, ADMIN), await staleTab(OTHER, address)];
  await page.goto(address);
  for (const [each, text] of [
    [page, "Keep the name.\nAdd a test."],
    [late, "Use a class."],
  ]) {
    await unfold(each, "Reject");
    await fill(each, { [FEEDBACK]: text });
    await press(each, "Reject the patch");
  }
  await sees(late.getByRole("alert"), `${ADMIN} has already rejected this patch.`);
  expect(await late.content()).toContain("Use a class.");

  await sees(page, /No further attempt was started\..*limit/);
  expect(await page.locator("#patch blockquote").innerText()).toBe("Keep the name.\nAdd a test.");
  await shop.send("put", "/settings", { ...shop.settings, daily_limit: 3, accept_terms: true });
  await press(page, "Try again with the feedback");
  await shop.runsReach(2, "cancelled", "waiting");
  expect(shop.prompts.fix[1]).toContain("Keep the name.\nAdd a test.");

  await shop.push({ "theirs.js": "1;\n" });
  await sees(page, "feature has moved since the fix began");
  await page.getByRole("button", { name: "Try again", exact: true }).waitFor();
  expect(await page.getByRole("button", { name: "Approve" }).count()).toBe(0);
});

test("an audit is named for its subject, shows a cancelled run's report, and takes a share holder's comments", async () => {
  const held = gated(() => says());
  const review = (prompt: string) => (prompt.includes("=== a/one.js") ? says({ findings: [] }) : held.script(prompt));
  const shop = await world.project({ trigger: "request" }, { review });
  const parts = "audit:\n  parts:\n    first: [a]\n    second: [b]\n";
  const sha = shop.commit({ ".assay.yaml": parts, "a/one.js": "PRIVATE one\n", "b/two.js": "two\n" }, "main");
  await shop.send("post", "/audits", { ref: "main", models: [shop.name], brief: "Look for races" });
  await shop.send("put", "/tasks/1/permissions", { user_id: OTHER, level: 2 });
  const page = await person(world.service.url, OTHER);
  await page.goto(`/acme/${shop.name}/tasks/1`);
  await sees(page.locator("h1"), `Audit: main at ${sha.slice(0, 7)} · Look for races`);
  await eventually(async () => (await answeredParts(shop.name)) === 1);
  await shop.send("post", "/tasks/1/cancel");
  await sees(page.locator("#summary"), "b/two.js");
  held.open();

  const note = { path: "a/one.js", start_index: 0, end_index: 0 };
  for (let count = 1; count <= 100; count++)
    await shop.send("post", "/tasks/1/comments", { ...note, body: `${count}` });
  await unfold(page, "Add a comment");
  await fill(page, { File: "no/such.js", Lines: "1", Comment: "Is it safe?\nI doubt it." });
  await press(page, "Save comment");
  await sees(page.locator(".error"), "This task is not about such a file.");
  await fill(page, { File: "a/one.js" });
  await press(page, "Save comment");
  const saved = await page.locator("#comments li").last().innerText();
  expect(saved).toMatch(/a\/one\.js, line 1.*Is it safe\?\nI doubt it\./s);
  expect(saved).not.toContain("PRIVATE");
  await follow(page, "Earlier comments");
  expect(await page.locator("#comments li").count()).toBe(1);
});

async function answeredParts(name: string): Promise<number> {
  const answered = `select 1 from outcomes o join runs r on r.id = o.run_id
    where r.workflow_id like '%/${name}/audit/%' and o.part like 'audit/%'`;
  return (await queryOnce(world.service.databaseUrl, answered)).length;
}
