import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { connect } from "../e2e/forges/support.ts";
import { queryOnce } from "../support/database.ts";
import { startGitHubWorld } from "../support/forges/github.ts";
import { repositories } from "../support/repository.ts";
import { ADMIN, startService, type TestService } from "../support/service.ts";
import { USAGE_HISTORY } from "../support/usage-history.ts";
import { fill, follow, press, sees, unfold, useBrowser } from "./support.ts";

const folders = repositories();
const { person, inspect } = useBrowser();
let service: TestService;

beforeAll(async () => {
  service = await startService({ durations: { sweepSeconds: 86_400 } });
  await queryOnce(service.databaseUrl, USAGE_HISTORY);
});
afterAll(async () => {
  await service?.stop();
  folders.remove();
});

test("the usage page shows known dollars beside the runs with no price, and its CSV has the same rows", async () => {
  const page = await person(service.url, ADMIN);
  await page.goto("/usage");
  await sees(page, "Nothing ran on these days.");
  await fill(page, { From: "2020-03-20", To: "2020-03-10" });
  await press(page, "Show");
  await sees(page.getByRole("alert"), "From must not be after");
  await fill(page, { From: "2020-02-10" });
  await press(page, "Show");
  await sees(page.locator("#totals"), "$4.00 + 1 run with no price");
  await follow(page, "Author");
  expect(await page.locator("tbody th").allInnerTexts()).toEqual(["cy", "ana", "=bob"]);
  await inspect(page, "usage");

  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Download CSV").click()]);
  expect(download.suggestedFilename()).toBe("assay-usage-by-author-2020-02-10-to-2020-03-10.csv");
  expect(readFileSync(await download.path(), "utf8")).toMatch(
    /^\ufeffauthor,runs,.*\r\ncy,2,.*\r\nana,3,.*\r\n'=bob,2,3,30,0.06,1,/,
  );
});

test("a repository's chart keeps the dollars of a day on which one run has no price", async () => {
  await queryOnce(service.databaseUrl, "update runs set created_at = now() where workflow_id in ('1.1', '2.1')");
  const page = await person(service.url, ADMIN);
  await page.goto("/acme/shop");
  await sees(page, "today: $0.25 + 1 run with no price");
});

test("an address is corrected, and a repository is removed once its name is typed", async () => {
  const { folder } = folders.withChange({ "a.js": "one\n" }, { "a.js": "two\n" });
  await queryOnce(service.databaseUrl, "update pulls set state = 'closed'");
  const page = await person(service.url, ADMIN);
  await page.goto("/acme/blog");
  await follow(page, "Manage");
  await fill(page, { "New address or path": `${service.url.replace("//", "//deploy:made-up-password@")}/none.git` });
  await press(page, "Change the address");
  await sees(page.locator("#address"), "Enter it again.");
  expect(await page.content()).not.toContain("made-up-password");
  await fill(page, { "New address or path": folder });
  await press(page, "Change the address");
  await sees(page.locator("#address"), folder);
  await unfold(page, "Remove…");
  await fill(page, { "Type acme/blog to confirm": "acme/shop" });
  await press(page, "Remove for good");
  await sees(page.locator(".error"), "Nothing was removed");
  await inspect(page, "manage-repository");
  await fill(page, { "Type acme/blog to confirm": "acme/blog" });
  await press(page, "Remove for good");
  await sees(page.getByRole("status"), "acme/blog is removed.");
  expect((await service.as(ADMIN).get("/repos/acme/blog")).status).toBe(404);
});

test("a connection is removed after a question", async () => {
  const github = await startGitHubWorld();
  try {
    await connect(service, github);
    const count = async () => (await service.as(ADMIN).get("/connections")).body.items.length;
    const page = await person(service.url, ADMIN);
    await page.goto("/setup");
    await press(page, "Remove");
    await sees(page, "Assay forgets its credentials.");
    expect(await count()).toBe(1);
    await press(page, "Remove it");
    await sees(page.getByRole("status"), "The connection is removed.");
    expect(await count()).toBe(0);
  } finally {
    await github.close();
  }
});
