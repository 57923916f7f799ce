import { expect, test } from "@jest/globals";
import { BUG, gated, honestReview, RIGHT, says, useService, writes } from "../e2e/life-support.ts";
import { ADMIN } from "../support/service.ts";
import { field, fill, follow, press, sees, unfold, useBrowser } from "./support.ts";

const WHY = "Why is this not a problem?";
const WRITER = "writer@example.com";

const { person, inspect } = useBrowser();
const world = useService();

async function visit(shop, path = "/pull/1", login = ADMIN, options = {}) {
  const page = await person(world.service.url, login, options);
  await page.goto(`/acme/${shop.name}${path}`);
  return page;
}

test("a draft into master is opened, edited, reviewed, fixed and merged, and its timeline tells it all", async () => {
  const fixing = gated(() => writes("math.js", RIGHT));
  const shop = await world.project({ fix_approval: true }, { review: honestReview, fix: fixing.script });
  shop.git.git("branch", "--move", "main", "master");
  const page = await visit(shop, "/pulls/new");
  expect(await field(page, "Into").inputValue()).toBe("master");
  await fill(page, { Branch: "absent", Into: "missing", Title: "Add ad" });
  await press(page, "Open pull request");
  expect(await page.getByRole("alert").getByRole("link").allInnerTexts()).toEqual(["Branch", "Into"]);
  await fill(page, { Branch: "master", Into: "feature", Title: "Add ad" });
  await field(page, "This is a draft").check();
  await press(page, "Open pull request");
  await sees(page.locator(".error"), "feature already holds all of master");
  await fill(page, { Branch: "feature", Into: "master" });
  await press(page, "Open pull request");
  await sees(page, "A draft is reviewed once it is marked as ready");

  await unfold(page, "Edit");
  await fill(page, { Title: "Add add" });
  await shop.send("patch", "/pulls/1", { body: "Written meanwhile" });
  await press(page, "Save");
  expect(await shop.get("/pulls/1")).toMatchObject({ title: "Add add", body: "Written meanwhile" });
  await unfold(page, "Edit");
  await fill(page, { Description: "Written here" });
  await shop.send("patch", "/pulls/1", { body: "Written again" });
  await press(page, "Save");
  await sees(page.locator(".error"), "was changed meanwhile");
  expect((await shop.get("/pulls/1")).body).toBe("Written again");
  await press(page, "Mark as ready");
  await sees(page, "Agent review: 1 blocking");

  await shop.send("post", "/pulls/1/fixes");
  await sees(page, "Being fixed in task 2");
  fixing.open();
  await sees(page, "A fix of F1 waits for approval");
  const task = await page.locator("#active-fixes a").getAttribute("href");
  expect(task).toBe(`/acme/${shop.name}/tasks/2`);
  await shop.send("put", "/tasks/2/approvals/1", { approved: true, scope: "pull" });
  await shop.runsReach(2, "ready");
  await shop.concluded("success");
  await page.reload();
  await sees(page.locator("#F1"), `Fixed in ${shop.tip().slice(0, 7)}`);
  await press(page, "Withdraw the approval");
  await sees(page.locator("#timeline"), `withdrew ${ADMIN}'s approval of all later fixes`);

  const last = shop.commit({ "last.js": "export const last = 1;\n" });
  shop.git.git("branch", "--force", "master", last);
  await shop.sync();
  await sees(page, "Merged before this commit was reviewed");
  await sees(page.locator(".heading"), "merged");
  await sees(page, "last.js");
  for (const text of ["changed the title from “Add ad” to “Add add”", "asked for a fix of F1", "The fix was pushed as"])
    await sees(page.locator("#timeline"), text);
});

test("dismissals beyond the first files keep the place and both reasons, and an override ends with a warning", async () => {
  const names = Array.from({ length: 11 }, (_, index) => `part${index + 10}.js`);
  const text = Array.from({ length: 15 }, (_, index) => `step(${index + 1});\n`).join("");
  const range = { start_line: 10, line: 14, suggestion: "steps(10, 14);" };
  const findings = names.map((path) => ({ ...BUG, ...range, path, title: `${path} repeats itself` }));
  const shop = await world.project({}, { review: () => says({ findings }) });
  shop.commit(Object.fromEntries(names.map((name) => [name, text])));
  await shop.member(WRITER, "write");
  await shop.open();
  await shop.concluded("failure");

  const [page, oldTab] = await Promise.all([visit(shop), visit(shop, "/pull/1", WRITER, { javaScriptEnabled: false })]);
  await sees(page.locator("#F1"), "part10.js:10-14");
  await sees(page.locator("#F1"), "in place of lines 10 to 14");
  expect(await page.locator("#F1 del").innerText()).toBe(text.split("\n").slice(9, 14).join("\n"));
  await follow(oldTab, "part20.js repeats itself");
  await page.getByRole("link", { name: /Show more files/ }).click();
  for (const [tab, reason] of [
    [page, "It is <b>meant</b>"],
    [oldTab, "It goes next week"],
  ]) {
    await unfold(tab.locator("#F11"), "Dismiss");
    await fill(tab.locator("#F11"), { [WHY]: reason });
    await press(tab, "Dismiss F11");
    await sees(tab.locator("#F11"), `Dismissed by ${ADMIN}: It is <b>meant</b>`);
    expect(new URL(tab.url()).hash).toBe("#F11");
  }
  await page.waitForFunction(`document.querySelectorAll(".file").length === 12`);
  const { y } = await page.locator("#F11").boundingBox();
  expect(y >= 0 && y < page.viewportSize().height).toBe(true);
  await sees(oldTab.locator("#F11"), `Dismissed by ${WRITER}: It goes next week`);

  await unfold(page, "Override the check");
  await fill(page, { Reason: "A release is due" });
  await press(page, "Override");
  await sees(page.locator("#timeline"), "A release is due");
  await inspect(page, "overridden-pull");
  await press(page, "Request agent review");
  await sees(page, `will end ${ADMIN}'s override`);
  await press(page, "Review it");
  await sees(page.locator("#timeline"), "ended because a later review reached a verdict");

  await oldTab.goto(`/acme/${shop.name}/pull/1`);
  await unfold(oldTab.locator("#F1"), "Dismiss");
  await fill(oldTab.locator("#F1"), { [WHY]: "Too late" });
  shop.git.git("branch", "--force", "main", "feature");
  await shop.sync();
  await press(oldTab, "Dismiss F1");
  await sees(oldTab, "is merged, so its review is final");
  expect((await shop.check()).output.title).toBe("10 blocking, 0 not blocking findings");
});

test("of two pull requests with one head, each shows its own check and names the other's", async () => {
  const shop = await world.project();
  shop.git.git("branch", "release", "main");
  await shop.open();
  await shop.open({ base: "release" });
  await Promise.all([shop.runsReach(1, "ready"), shop.runsReach(2, "ready")]);
  await shop.send("post", "/pulls/1/override", { reason: "Urgent" });
  const page = await visit(shop);
  await sees(page, `Agent review: Overridden by ${ADMIN}`);
  await sees(page.locator("#check .notice"), "1 blocking, 0 not blocking findings (in #2)");
  await follow(page, "Pull request #2");
  await press(page, "Close pull request");
  expect((await shop.check()).conclusion).toBe("success");
  await sees(page, "Agent review: 1 blocking");
  await page.goto(`/acme/${shop.name}?state=closed`);
  await sees(page, "1 blocking");
});
