import { expect, test } from "@jest/globals";
import { addSignInLink } from "../../infra/db/credentials.ts";
import { ensureUser } from "../../infra/db/users.ts";
import { useService } from "../e2e/life-support.ts";
import { ADMIN } from "../support/service.ts";
import { field, fill, press, sees, unfold, useBrowser } from "./support.ts";

const { person, stranger, inspect } = useBrowser();
const world = useService();

async function accountOf(login: string, options = {}) {
  const page = await person(world.service.url, login, options);
  await page.goto("/account");
  return page;
}

const tokensOf = async (login: string) => (await world.service.as(login).get("/user/tokens")).body.items;

test("every fault shows beside its field and in a summary, under its label, and the typed text stays", async () => {
  const page = await person(world.service.url, ADMIN);
  await page.goto("/account");
  await unfold(page, "New agent");
  const typed = { Login: "admin", "Display name": "n".repeat(300) };
  await fill(page, typed);
  await press(page, "Create agent");

  const summary = page.getByRole("alert");
  expect(await summary.getByRole("link").allInnerTexts()).toEqual(Object.keys(typed));
  expect(await page.locator(".error:visible").allInnerTexts()).toEqual([
    "The login admin is taken. Choose another.",
    expect.stringMatching(/^This must have at most/),
  ]);
  for (const [label, text] of Object.entries(typed)) expect(await field(page, label).inputValue()).toBe(text);
  await summary.getByRole("link", { name: "Display name" }).click();
  expect(await page.locator(":focus").getAttribute("name")).toBe("name");
  await inspect(page, "faults");
});

test("a reload asks before it makes a second token, and Cancel keeps the form, all without script", async () => {
  const page = await accountOf("ann@example.com", { javaScriptEnabled: false });
  await unfold(page, "New token");
  await fill(page, { "Token name": "laptop" });
  await press(page, "Create token");
  await sees(page, "Copy this token");

  await page.reload();
  await sees(page, "Send this form again?");
  await press(page, "Cancel");
  expect(await field(page, "Token name").inputValue()).toBe("laptop");
  expect(await tokensOf("ann@example.com")).toHaveLength(1);

  await press(page, "Create token");
  await press(page, "Send it again");
  await sees(page, "Copy this token");
  await page.reload();
  await sees(page, "Send this form again?");
  expect(await tokensOf("ann@example.com")).toHaveLength(2);
});

test("the same text from a fresh page asks too, and the question's page holds no key", async () => {
  const page = await accountOf("bob@example.com");
  const key = "sk-test-made-up-key-of-bob";
  async function saveKey() {
    await fill(page, { "API key": key, "Workspace ID": "wrkspc_one" });
    await page.locator("[name=accept_terms]").check();
    await press(page, "Save key");
  }
  await saveKey();
  await saveKey();
  await sees(page, "Send this form again?");
  expect(await page.content()).not.toContain(key);
  await inspect(page, "question");
  await press(page, "Send it again");
  await sees(page.locator(".error"), "You have a key for Anthropic already");
});

test("sending one form keeps the text of the others, through a question too, and stores no key", async () => {
  const page = await accountOf("dee@example.com");
  const key = "sk-test-made-up-key-of-dee";
  await unfold(page, "New agent");
  await fill(page, { "Display name": "Half a thought", "API key": key, "Workspace ID": "wrkspc_two" });
  async function createToken() {
    await unfold(page, "New token");
    await fill(page, { "Token name": "laptop" });
    await press(page, "Create token");
  }
  await createToken();
  await createToken();
  await sees(page, "Send this form again?");
  const stored = await page.evaluate(() => JSON.stringify(sessionStorage));
  expect([stored.includes("wrkspc_two"), stored.includes(key)]).toEqual([true, false]);
  await press(page, "Send it again");
  await field(page, "Display name").waitFor();
  const shown = ["Display name", "Workspace ID", "API key"].map((label) => field(page, label).inputValue());
  expect(await Promise.all(shown)).toEqual(["Half a thought", "wrkspc_two", ""]);

  await fill(page, { Login: "dees-bot" });
  await press(page, "Create agent");
  const { items } = (await world.service.as("dee@example.com").get("/agents")).body;
  expect(items).toMatchObject([{ login: "dees-bot", name: "Half a thought" }]);
});

test("a success shows once, and is gone after a reload or a refusal", async () => {
  const cat = world.service.as("cat@example.com");
  for (const name of ["one", "two"]) await cat.post("/user/tokens", { name });
  const page = await accountOf("cat@example.com");
  await press(page, "Revoke");
  await sees(page.getByRole("status"), "The token is revoked.");
  await page.reload();
  expect(await page.getByRole("status").count()).toBe(0);

  await press(page, "Revoke");
  await unfold(page, "New token");
  await fill(page, { "Token name": " " });
  await press(page, "Create token");
  await sees(page.locator(".error"), "This must not be empty.");
  expect(await page.getByRole("status").count()).toBe(0);
});

test("a new token stays on the screen while the page updates", async () => {
  const page = await accountOf("dan@example.com");
  await unfold(page, "New token");
  await fill(page, { "Token name": "first" });
  await press(page, "Create token");
  const token = await page.getByRole("status").locator("pre").innerText();
  await world.service.withToken(token).post("/user/tokens", { name: "made elsewhere" });
  await sees(page, "made elsewhere");
  await sees(page, token);
});

test("text that is sent after the session has ended is shown with the sign-in page", async () => {
  const { db } = world.service.services;
  const page = await stranger(world.service.url);
  await page.goto(await addSignInLink(db, world.service.url, (await ensureUser(db, "eve")).id));
  await page.goto("/account");
  await unfold(page, "New agent");
  await fill(page, { Login: "helper", "Display name": "A name worth keeping" });
  await page.context().clearCookies();
  await sees(page, "Sign in to Assay");
  await press(page.locator(".kept"), "Create agent");
  await sees(page, "Sign in to Assay");
  expect(await field(page.locator(".kept"), "Display name").inputValue()).toBe("A name worth keeping");
});

test("a form that nobody has touched follows a newer save, version and all", async () => {
  const shop = await world.project({ usd_per_day: 5 });
  const page = await person(world.service.url, ADMIN);
  await page.goto(`/acme/${shop.name}/settings/agent-review`);
  await shop.send("put", "/settings", { ...shop.settings, usd_per_day: 3, trigger: "open", accept_terms: true });
  await sees(page, "$3.00");
  const shown = await Promise.all(["Dollars per day", "Trigger"].map((label) => field(page, label).inputValue()));
  expect(shown).toEqual(["3", "open"]);
  await fill(page, { "Dollars per day": "2" });
  await page.locator("[name=accept_terms]").check();
  await press(page, "Save settings");
  expect(await shop.get("/settings")).toMatchObject({ usd_per_day: 2, trigger: "open" });
});
