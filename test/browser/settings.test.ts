import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { fullName } from "../../domain/links.ts";
import { insertRepository } from "../../infra/db/repository-setup.ts";
import { startGitLabWorld } from "../support/forges/gitlab.ts";
import { repositories } from "../support/repository.ts";
import { ADMIN, MODEL_KEY, startService, type TestService } from "../support/service.ts";
import { field, fill, follow, press, sees, unfold, useBrowser } from "./support.ts";

// The tests follow one admin, each from where the last ended.
const { person, inspect } = useBrowser();
const folders = repositories();
const source = folders.withChange({ "a.js": "one\n" }, { "a.js": "two\n" });
const SHOP = "/acme/shop/settings/agent-review";
let service: TestService;
let page: Awaited<ReturnType<typeof person>>;

beforeAll(async () => {
  service = await startService();
  page = await person(service.url, ADMIN);
});
afterAll(async () => {
  await service.stop();
  folders.remove();
});

const facts = () => page.locator(".facts dd").allInnerTexts();
const stored = async () => (await service.as(ADMIN).get("/repos/acme/shop/settings")).body;

test("the company's key is saved, and repositories are added and turned on together", async () => {
  const admin = service.as(ADMIN);
  await page.goto("/settings");
  await fill(page, { "API key": MODEL_KEY });
  await press(page, "Save key");
  await fill(page, { "Runs per day": "7", "Dollars per day": "5" });
  await press(page, "Save and leave reviews off");

  await admin.post("/repos", { owner: "acme", name: "shop", forge: "git", url: source.folder });
  expect(await stored()).toMatchObject({ enabled: false, daily_limit: 7, payer: "instance" });
  await admin.put("/repos/acme/shop/settings", { enabled: false });
  await follow(page, "Set up");
  await unfold(page, "Add many repositories");
  const withPassword = `${service.url.replace("//", "//me:made-up-password@")}/acme/absent.git`;
  await fill(page, { Repositories: `${source.folder}\n${withPassword}\n${source.folder}/absent` });
  await press(page, "Add them");
  await sees(page, /Added 1 repository\. Line 2: .* Line 3: Assay cannot read/s);
  expect(await field(page, "Repositories").inputValue()).toBe(`${source.folder}\n\n${source.folder}/absent`);
  await sees(page, "Enter the lines that held a password again");
  expect(await page.content()).not.toContain("made-up-password");

  await press(page, "Turn them all on at once");
  await press(page, "Turn reviews on");
  await sees(page, "Reviews are on in 2 of 2 repositories.");
  expect(await facts()).toEqual(["2 of 2 repositories\nNew ones start on", "The company (2)", "$5.00"]);
  await unfold(page, "Change many repositories");
  await inspect(page, "instance-company");

  await press(page, "Turn reviews off");
  expect(await facts()).toEqual(["1 of 2 repositories\nNew ones start off", "The company (1)", "$5.00"]);
});

test("a form reports all its faults, also in a fold, and a value goes back to inheriting", async () => {
  await page.goto(SHOP);
  expect(await facts()).toEqual(["on", "The company", "$5.00, the cap that all repositories share"]);
  await follow(page, "Overview");
  await sees(page, "limit $5.00");
  await follow(page, "Settings");
  expect(await field(page, "Time zone").count()).toBe(0);
  await fill(page, { "Runs per day": "3" });
  await press(page, "Save settings");
  await sees(page, "Saved.");
  expect((await stored()).inherited).toEqual(expect.arrayContaining(["usd_per_day", "model", "trigger"]));

  await unfold(page, "Reviewer");
  await field(page, "Runtime").selectOption("custom");
  await fill(page, { "Dollars per day": "0,500", "Runs per day": "" });
  await press(page, "Save settings");
  expect(await page.locator(".error").filter({ visible: true }).allInnerTexts()).toEqual([
    expect.stringContaining("number of dollars"),
    expect.stringContaining("whole number"),
    expect.stringContaining("custom runtime needs"),
  ]);
  expect([await field(page, "Dollars per day").inputValue(), await page.getByText("Saved.").count()]).toEqual([
    "0,500",
    0,
  ]);
  await inspect(page, "settings-faults");

  await page.goto(SHOP);
  await field(page, "Inherit: 7").check();
  await press(page, "Save settings");
  expect(await stored()).toMatchObject({ daily_limit: 7, inherited: expect.arrayContaining(["daily_limit"]) });
});

test("an older tab does not undo a lowered cap", async () => {
  const newer = { usd_per_day: 2, environment: "auto", trigger: "open" };
  await fill(page, { "Runs per day": "nine" });
  await press(page, "Save settings");
  await fill(page, { "Runs per day": "9" });
  await service.as(ADMIN).put("/repos/acme/shop/settings", { ...(await stored()), ...newer });
  await sees(page, "$2.00");
  await press(page, "Save settings");
  await sees(page, "This was changed by a newer save, and is now 2.");
  expect(await field(page, "Runs per day").inputValue()).toBe("9");
  expect(await stored()).toMatchObject({ usd_per_day: 2, daily_limit: 7 });
  await press(page, "Save settings");
  await sees(page, "Saved.");
  expect(await stored()).toMatchObject({ ...newer, daily_limit: 9 });
});

test("many repositories go back to inheriting, after a question", async () => {
  await page.goto("/settings");
  await unfold(page, "Change many repositories");
  await field(page, "Inherit from the instance").selectOption("all");
  await press(page, "Change them");
  await sees(page, "Change all 2 repositories?");
  await press(page, "Change them");
  await sees(page, "Changed 1 repository.");
  expect((await stored()).usd_per_day).toBe(50);
});

test("a payer with no key shows wherever reviews read as on, and the set-up page reaches every repository", async () => {
  await press(page, "Remove");
  await press(page, "Remove it");
  for (const path of [SHOP, "/acme/shop", "/setup"]) {
    await page.goto(path);
    await sees(page, "The company has no model key any more");
  }
  await inspect(page, "setup-warning");
  for (let number = 100; number < 204; number++) {
    const values = { owner: "zoo", name: `r${number}`, slug: `zoo/r${number}`, forge: "git", url: source.folder };
    await insertRepository(service.services.db, values, { actor: ADMIN, admin: null });
  }
  await page.reload();
  await sees(page, "1 of 106 repositories");
  await follow(page, "More repositories");
  await sees(page, "zoo/r203");
});

test("a forge's repositories are added together, and the audit log has its connection without the token", async () => {
  const gitlab = await startGitLabWorld();
  try {
    const admin = service.as(ADMIN);
    const { id } = (await admin.post("/connections", { forge: "gitlab", url: gitlab.url, ...gitlab.credentials })).body;
    await admin.put(`/connections/${id}/credentials`, gitlab.credentials);
    const names = [await gitlab.addRepository(), await gitlab.addRepository()].map((each) => fullName(each));
    await page.goto("/setup");
    await unfold(page, "Add many repositories");
    await fill(page, { Repositories: names.join("\n") });
    await press(page, "Add them");
    await sees(page, "Added 2 repositories.");
    const { items } = (await admin.get("/instance/events?limit=6")).body;
    const added = ["access.changed", "repository.added"];
    const actions = [...added, ...added, "connection.changed", "connection.added"];
    expect(items.map(({ action }) => action)).toEqual(actions);
    expect(JSON.stringify(items)).not.toContain(gitlab.credentials.token);
  } finally {
    await gitlab.close();
  }
});
