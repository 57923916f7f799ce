import { expect, test } from "@jest/globals";
import { bodyOf, useService } from "../e2e/life-support.ts";
import { ADMIN } from "../support/service.ts";
import { field, fill, press, sees, unfold, useBrowser } from "./support.ts";

const world = useService();
const { person, inspect } = useBrowser();

test("an admin is warned of an agent, chooses it, removes its creator and deletes it", async () => {
  const shop = await world.project();
  const { token } = await bodyOf((await shop.member("wes", "write")).post("/agents", { login: "carol" }), 201);
  const page = await person(world.service.url, ADMIN);
  await page.goto(`/acme/${shop.name}/settings/collaborators`);
  await fill(page, { Login: "carol" });
  await press(page, "Give access");
  await sees(page, "an agent that wes created");
  await inspect(page, "agent-refused");
  await field(page, "Kind").selectOption("Agent");
  await press(page, "Give access");
  await bodyOf(world.service.withToken(token).get(shop.path), 200);
  await press(page.locator("form", { has: page.locator('[name="login"][value="wes"]') }), "Remove");
  await sees(page, "Ended with wes's access: the access that their agent carol had.");

  await page.goto("/account");
  await unfold(page, "Delete carol");
  await inspect(page, "delete-agent");
  await press(page, "Delete for good");
  expect((await world.service.withToken(token).get("/user")).status).toBe(401);
});

test("a mistyped login and an instance admin show as what they are, and removing yourself asks first", async () => {
  const shop = await world.project();
  await shop.open();
  await shop.runsReach(1, "ready");
  await shop.member("ada", "admin");
  await bodyOf(world.service.as(ADMIN).put(`${shop.path}/access`, { group: "testers", permission: "read" }), 200);
  const page = await person(world.service.url, "ada");
  const row = (login: string) => page.locator(".rows > li", { has: page.locator(`strong:text-is("${login}")`) });
  await page.goto(`/acme/${shop.name}/tasks/1`);
  await fill(page, { Login: "bbo" });
  await press(page, "Share");
  await sees(row("bbo"), "Nobody has signed in with this login");

  await page.goto(`/acme/${shop.name}/settings/collaborators`);
  for (const Login of ["bbo", ADMIN]) {
    await fill(page, { Login });
    await press(page, "Give access");
  }
  await sees(row("bbo"), "Nobody has signed in with this login");
  await sees(row(ADMIN), "given read, but an instance admin keeps full control");
  expect(await row(ADMIN).locator(".badge").allInnerTexts()).toEqual(["admin"]);

  await press(row("ada"), "Remove");
  await sees(page, "Remove your own access?");
  await bodyOf(world.service.as("ada").get(shop.path), 200);
  await press(page, "Confirm");
  await sees(page, `You no longer have access to acme/${shop.name}.`);
  expect(page.url()).toBe(`${world.service.url}/`);
});
