import { expect, test } from "@jest/globals";
import { gated, RIGHT, says, useService, WRONG } from "../e2e/life-support.ts";
import { ADMIN } from "../support/service.ts";
import { field, fill, press, sees, unfold, useBrowser } from "./support.ts";

const WHY = "Why is this not a problem?";
const PARTS = Object.fromEntries(Array.from({ length: 24 }, (_, index) => [`part${index + 10}.txt`, "A part\n"]));

const { person, inspect } = useBrowser();
const world = useService();

/** A pull request of 25 files that has passed. */
async function passed() {
  const shop = await world.project();
  shop.commit({ ...PARTS, "math.js": RIGHT });
  await shop.open();
  await shop.concluded("success");
  return { ...shop, address: `/acme/${shop.name}` };
}

test("a green page follows each push, and keeps loaded files, folds and typed text", async () => {
  const shop = await passed();
  const [page, overview] = await Promise.all([person(world.service.url, ADMIN), person(world.service.url, ADMIN)]);
  await Promise.all([page.goto(`${shop.address}/pull/1`), overview.goto(shop.address)]);
  await sees(page, "Agent review: No findings");
  await page.getByRole("link", { name: /Show more files/ }).click();
  await page.getByText("part25.txt").click();

  const broken = await shop.push({ "math.js": WRONG, "part26.txt": "Another part\n" });
  await sees(page, "Agent review: 1 blocking");
  await sees(page, broken.slice(0, 7));
  await sees(page, "Another part");
  await sees(overview, "1 blocking");
  expect([await page.locator(".file").count(), await page.locator(".file[open]").count()]).toEqual([20, 19]);

  await unfold(page, "Override the check");
  await fill(page, { Reason: "Ship it" });
  await unfold(page, "Dismiss");
  await fill(page, { [WHY]: "It is" });
  const next = await shop.push({ "part27.txt": "A third part\n" });
  await sees(page.locator("#pull"), next.slice(0, 7));
  await shop.concluded("failure");
  await sees(page, "Agent review: 1 blocking");
  await page.keyboard.type(" meant");
  expect(await field(page, WHY).inputValue()).toBe("It is meant");

  await press(page, "Override");
  await sees(page, "That did not go through");
  await field(page, WHY).waitFor();
  expect(await field(page, WHY).inputValue()).toBe("It is meant");
  await shop.push({ "math.js": RIGHT });
  await sees(page, "Agent review: No findings");
  await sees(page, "Fixed in");
  const kept = (label: string) => field(page.locator(".kept"), label).inputValue();
  expect([await kept(WHY), await kept("Reason")]).toEqual(["It is meant", "Ship it"]);
  await inspect(page, "kept-forms");
});

test("Approve and Override ask first once an update has put another patch or commit under them", async () => {
  const shop = await world.project({ fix_approval: true });
  await shop.open();
  await shop.concluded("failure");
  await shop.send("post", "/pulls/1/fixes");
  await shop.runsReach(2, "waiting");
  const [task, pull] = await Promise.all([person(world.service.url, ADMIN), person(world.service.url, ADMIN)]);
  await Promise.all([task.goto(`/acme/${shop.name}/tasks/2`), pull.goto(`/acme/${shop.name}/pull/1`)]);

  await shop.send("put", "/tasks/2/approvals/1", { approved: false, feedback: "Keep the name." });
  await task.locator('form[id="form-approve-2"]').waitFor();
  await press(task, "Approve");
  await sees(task, "You would approve that of run 2.");
  await press(task, "Cancel");
  expect((await shop.get("/tasks/2")).runs[1]).toMatchObject({ state: "waiting", approval: null });

  const next = await shop.push({ "other.js": RIGHT });
  await shop.concluded("failure");
  await pull.locator(`#form-override [name=sha][value="${next}"]`).waitFor({ state: "attached" });
  await unfold(pull, "Override the check");
  await fill(pull, { Reason: "Ship it" });
  await press(pull, "Override");
  await sees(pull, `You would pass the check on ${next.slice(0, 7)}.`);
  await press(pull, "Go ahead");
  await sees(pull, `Overridden by ${ADMIN}`);
});

test("a page that cannot update says so", async () => {
  const shop = await passed();
  await shop.member("reader@example.com", "read");
  const page = await person(world.service.url, "reader@example.com");
  await page.goto(`${shop.address}/pull/1`);
  await page.context().setOffline(true);
  await sees(page, "may be out of date. Assay does not answer.");
  await page.context().setOffline(false);
  await page.getByRole("status").waitFor({ state: "detached" });
  await page.route(page.url(), (route) => route.fulfill({ status: 302, headers: { location: "/" } }));
  await sees(page, "may be out of date. Load it again.");
  await page.unroute(page.url());
  await shop.send("delete", "/collaborators/reader@example.com");
  await sees(page, "Not found");
});

test("a hidden tab asks for nothing, and catches up when it is shown again", async () => {
  const held = gated(() => `echo Printed while hidden\n${says()}`);
  const shop = await world.project({}, { review: held.script });
  await shop.open();
  await shop.runsReach(1, "running");
  const page = await person(world.service.url, ADMIN);
  await page.clock.install();
  const setHidden = (value: boolean) =>
    page.evaluate(`Object.defineProperty(document, "hidden", { value: ${value}, configurable: true })`);
  await page.goto(`/acme/${shop.name}/tasks/1`);
  await page.waitForResponse((response) => response.status() === 204);
  await setHidden(true);
  const asked: string[] = [];
  page.on("request", (request) => asked.push(request.url()));
  held.open();
  await shop.runsReach(1, "ready");
  await page.clock.fastForward("05:00");
  expect(asked).toEqual([]);
  await setHidden(false);
  await sees(page.locator(".heading"), "ready");
  await sees(page.locator(".transcript"), "Printed while hidden");
  const printed = (await shop.list("/tasks/1/transcript")).map(({ text }) => text).join("");
  expect(await page.locator(".transcript").textContent()).toBe(printed);
});

test("an open page follows a fix to its approval, loses no text, and saves no comment twice", async () => {
  const shop = await world.project({ fix_approval: true });
  await shop.open();
  await shop.concluded("failure");
  await shop.send("post", "/pulls/1/fixes");
  await shop.runsReach(2, "waiting");

  const page = await person(world.service.url, ADMIN);
  await page.goto(`/acme/${shop.name}/tasks/2`);
  await shop.send("put", "/tasks/2/approvals/1", { approved: false, feedback: "Keep the name." });
  await page.locator('form[id="form-approve-2"]').waitFor();
  const tick = page.getByLabel("Comment on line 1");
  await tick.check();
  await fill(page, { "Comment on these lines": "Half a" });
  await shop.send("post", "/tasks/2/comments", {
    path: "math.js",
    body: "Seen elsewhere",
    start_index: 0,
    end_index: 0,
  });
  await sees(page, "Seen elsewhere");
  await shop.send("put", "/tasks/2/approvals/2", { approved: true });
  await page.getByRole("button", { name: "Approve", exact: true }).waitFor({ state: "detached" });
  await page.keyboard.type(" thought");
  expect([await tick.isChecked(), await field(page, "Comment on these lines").inputValue()]).toEqual([
    true,
    "Half a thought",
  ]);

  await press(page, "Comment");
  await sees(page.locator("#comments"), "Half a thought");
  await unfold(page, "Add a comment");
  await fill(page, { File: "math.js", Comment: "Said once" });
  await press(page, "Save comment");
  await page.goto("/");
  await page.goBack();
  await unfold(page, "Add a comment");
  await fill(page, { File: "math.js", Comment: "Said once" });
  await press(page, "Save comment");
  await sees(page, "Send this form again?");
  expect(await shop.list("/tasks/2/comments")).toHaveLength(3);
});
