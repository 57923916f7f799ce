import { expect, test } from "@jest/globals";
import { useService } from "../e2e/life-support.ts";
import { ADMIN } from "../support/service.ts";
import { field, fill, press, sees, unfold, useBrowser } from "./support.ts";

const { person, inspect } = useBrowser();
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
  const typed = { Login: "no spaces", "Display name": "n".repeat(300) };
  await fill(page, typed);
  await press(page, "Create agent");

  const summary = page.getByRole("alert");
  expect(await summary.getByRole("link").allInnerTexts()).toEqual(Object.keys(typed));
  expect(await page.locator(".error:visible").allInnerTexts()).toEqual([
    expect.stringMatching(/^This must/),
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
