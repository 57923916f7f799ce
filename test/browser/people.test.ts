import { expect, test } from "@jest/globals";
import { BUG, gated, RIGHT, says, useService, writes } from "../e2e/life-support.ts";
import { ADMIN } from "../support/service.ts";
import { field, fill, follow, press, sees, unfold, useBrowser } from "./support.ts";

const GUEST = "guest@example.com";
const MARKUP = `<img src=x onerror=alert(1)><b id="planted">`;

const { person, inspect } = useBrowser();
const world = useService();

test("two people share, comment, address, downgrade and revoke", async () => {
  const held = gated(() => writes("math.js", RIGHT));
  const shop = await world.project({}, { fix: held.script });
  await shop.open();
  await shop.concluded("failure");
  await shop.send("post", "/pulls/1/fixes");
  await shop.runsReach(2, "running");
  const address = `/acme/${shop.name}/tasks/2`;
  const [owner, guest] = [await person(world.service.url, ADMIN), await person(world.service.url, GUEST)];
  async function share(label: string) {
    await fill(owner, { Login: GUEST });
    await field(owner, "Level").selectOption({ label });
    await press(owner, "Share");
  }
  await owner.goto(address);
  await share("Can comment");

  await guest.goto("/");
  await follow(guest, "Fix: Add add");
  expect(
    await guest.locator(`main a[href^="/acme"], main button:text-is("Cancel"), main button:text-is("Share")`).count(),
  ).toBe(0);
  await unfold(guest, "Add a comment");
  await fill(guest, { File: "math.js", Comment: "Keep this exported." });
  await press(guest, "Save comment");
  await sees(guest.locator("#comments"), /^draft$/);
  expect(await guest.getByText("Send to the agent").count()).toBe(0);
  await inspect(guest, "shared-task");

  await owner.reload();
  await press(owner, "Mark addressed");
  expect(await shop.list("/tasks/2/comments")).toMatchObject([
    { status: "addressed", path: "math.js", created_by: { login: GUEST } },
  ]);

  await share("Can read");
  await guest.reload();
  await sees(guest.locator("#comments"), /^addressed$/);
  expect(await guest.locator("main button, main summary").count()).toBe(0);
  expect(
    (await guest.request.post(address, { form: { do: "cancel" }, headers: { origin: world.service.url } })).status(),
  ).toBe(403);

  await press(owner, "Revoke");
  await sees(guest, "Not found");
  await inspect(guest, "not-found");
  const revoked = await guest.content();
  expect((await guest.goto(`/acme/${shop.name}/tasks/99`)).status()).toBe(404);
  expect(await guest.content()).toBe(revoked);
  expect((await guest.goto("/settings")).status()).toBe(403);
  await inspect(guest, "forbidden");

  await press(owner, "Cancel");
  await sees(owner.locator("#state"), "cancelled");
  held.open();
});

test("markup stays text, and forms work without script", async () => {
  const path = `${MARKUP}.js`;
  const finding = { ...BUG, path, title: `Title ${MARKUP}`, body: `Body ${MARKUP} [link](javascript:alert(1))` };
  const shop = await world.project({}, { review: () => `echo 'Printed ${MARKUP}'\n${says({ findings: [finding] })}` });
  shop.commit({ [path]: `// Code ${MARKUP}\n` });
  await shop.open({ title: `Pull ${MARKUP}`, body: `About ${MARKUP} ![picture](https://example.com/x.png)` });
  await shop.concluded("failure");
  const home = `/acme/${shop.name}`;
  const page = await person(world.service.url, ADMIN, { javaScriptEnabled: false });
  const shown = {
    "": ["Pull"],
    "/tasks/1": ["Pull", "Printed"],
    "/tasks/new?pull=1": ["Title"],
    "/pull/1": ["Pull", "About", "Title", "Body", "Code"],
  };
  for (const [route, words] of Object.entries(shown)) {
    expect((await page.goto(home + route)).headers()["content-security-policy"]).toMatch(
      /^default-src 'none'(?!.*unsafe)/,
    );
    for (const word of words) expect(await page.locator("main").innerText()).toContain(`${word} ${MARKUP}`);
    expect(await page.locator('#planted, main img, a[href^="javascript"]').count()).toBe(0);
  }
  expect(await page.locator(".file .path").first().innerText()).toBe(path);

  await unfold(page, "Override the check");
  await fill(page, { Reason: "Checked by hand" });
  await press(page, "Override");
  await sees(page, `Overridden by ${ADMIN}`);
  await follow(page.locator("main"), "People");
  await fill(page, { Login: GUEST });
  await press(page, "Give access");
  const reader = await person(world.service.url, GUEST);
  await reader.goto(`${home}/pull/1`);
  expect(await reader.locator("main button, main .button").count()).toBe(0);
  await inspect(reader, "markup");
  await follow(reader.locator("main"), "People");
  await inspect(reader, "people");
});

test("a large change and a long transcript come in parts", async () => {
  const shop = await world.project({}, { review: () => `seq 100000\n${says({ findings: [BUG] })}` });
  const files = Array.from({ length: 13 }, (_, index) => [
    `a${index + 10}.txt`,
    "line\n".repeat(index === 0 ? 1500 : 1),
  ]);
  shop.commit(Object.fromEntries(files));
  await shop.open();
  await shop.concluded("failure");
  expect((await shop.get("/tasks/1")).runs[0].error).toBeNull();
  const page = await person(world.service.url, ADMIN);
  await page.goto(`/acme/${shop.name}/pull/1`);
  const paths = () => page.locator(".file .path").allInnerTexts();
  const all = ["math.js", ...files.map(([path]) => path)];
  expect(await paths()).toEqual(all.slice(0, 10));
  await page.getByText("Show more files (4 left)").click();
  await sees(page, "a22.txt");
  expect(await paths()).toEqual(all);
  await follow(page, "Show more of this diff (1,300 lines left)");
  await follow(page, "Show more of this diff (500 lines left)");
  expect(await page.locator(".line").count()).toBe(500);

  await follow(page, "Runs, spend and transcript");
  const printed = () => page.locator(".transcript").textContent();
  const parts = [await printed()];
  expect(parts[0]).not.toContain("\n1000\n");
  while (await page.getByText("Earlier output").count()) {
    await follow(page, "Earlier output");
    parts.unshift(await printed());
  }
  expect(parts.join("")).toBe((await shop.list("/tasks/1/transcript")).map(({ text }) => text).join(""));
});
