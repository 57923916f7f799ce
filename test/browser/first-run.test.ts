import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { addSignInLink } from "../../infra/db/credentials.ts";
import { ensureUser } from "../../infra/db/users.ts";
import { agentFor, says, writes } from "../e2e/life-support.ts";
import { repositories } from "../support/repository.ts";
import { eventually, MODEL_KEY, startService, type TestService } from "../support/service.ts";
import { field, fill, follow, press, sees, unfold, useBrowser } from "./support.ts";

const cart = (...body: string[]) =>
  [
    "export function total(cart: Cart, coupon?: Coupon): number {",
    "  const sum = cart.items.reduce((all, item) => all + item.cents, 0);",
    ...body,
    "}",
    "",
  ].join("\n");
const WRONG_LINE = "  return sum - sum * coupon.percent;";
const RIGHT_LINE = "  return Math.round(sum * (1 - coupon.percent / 100));";
const withCoupon = (line: string) => cart("  if (!coupon) return sum;", line);
const COUPON = `export interface Coupon {\n  code: string;\n  /** From 1 to 100. */\n  percent: number;\n}\n\nexport const matches = (coupon: Coupon, typed: string) => coupon.code === typed;\n`;
const FIRST_REVIEW = {
  summary: "Adds percentage coupons to the cart's total. The discount is a hundred times too large.",
  findings: [
    {
      path: "src/cart.ts",
      line: 4,
      severity: "blocking",
      title: "A 10% coupon makes the total negative",
      body: "`percent` runs from 1 to 100 but is used as a fraction, so a cart of 5,000 cents comes to −45,000.",
      suggestion: RIGHT_LINE,
    },
    {
      path: "src/coupon.ts",
      line: 7,
      severity: "not_blocking",
      title: "Codes match only in the same case",
      body: "A shopper who types `spring10` does not get `SPRING10`.",
    },
  ],
};

const repos = repositories();
const { stranger, inspect } = useBrowser();
let service: TestService;

beforeAll(async () => {
  service = await startService({
    env: { ASSAY_ADMINS: "admin", ASSAY_TEMPORAL_UI: "http://127.0.0.1:8233" },
    script({ prompt }) {
      if (prompt.startsWith("You are fixing"))
        return { text: `${writes("src/cart.ts", withCoupon(RIGHT_LINE))}echo Divided the percentage by 100.` };
      return { text: says(prompt.includes("- F1:") ? { fixed: ["F1"] } : FIRST_REVIEW) };
    },
  });
});
afterAll(async () => {
  await service?.stop();
  repos.remove();
});

test("an admin goes from the first run to an approved fix", async () => {
  const git = repos.withChange(
    { "src/cart.ts": cart("  return sum;") },
    { "src/cart.ts": withCoupon(WRONG_LINE), "src/coupon.ts": COUPON, "package-lock.json": "{}\n" },
  );
  git.git("switch", "--quiet", "--detach");
  const { db } = service.services;
  const page = await stranger(service.url);
  expect((await page.goto("/")).status()).toBe(401);
  await sees(page, "assay login YOUR_LOGIN");
  await inspect(page, "sign-in");

  await page.goto(await addSignInLink(db, service.url, (await ensureUser(db, "admin")).id));
  await unfold(page, "Add a git repository");
  await fill(page, { "Address or path": "not an address", Owner: "acme", Name: "shop" });
  await press(page, "Add repository");
  expect(await page.locator("[aria-invalid] + .error").innerText()).toMatch(/must be an absolute path/);
  expect(await field(page, "Name").inputValue()).toBe("shop");
  const environment = field(page, "Install dependencies, so that reviews can run the tests");
  expect(await environment.isChecked()).toBe(true);
  await inspect(page, "setup");
  await fill(page, { "Address or path": git.folder });
  await press(page, "Add repository");
  await fill(page, { "API key": MODEL_KEY });
  await page.getByLabel("I pay for them").check();
  await press(page, "Save key");

  await press(page, "Turn reviews on");
  expect(await environment.isChecked()).toBe(true);
  for (const fold of ["More limits", "Reviewer", "Fixes"]) await unfold(page, fold);
  await field(page, "Runtime").selectOption("custom");
  await field(page, "A patch waits for approval").selectOption("true");
  await fill(page, {
    "Custom command": agentFor("claude-sonnet-4-5"),
    "Dollars per day": "20",
    "Dollars per review": "2",
  });
  await press(page, "Turn reviews on");
  expect(await page.locator(".error").innerText()).toMatch(/uses your model key.*Tick the box/);
  await page.getByLabel("I pay for them").check();
  await press(page, "Save and turn reviews on");
  expect(await page.locator(".facts dd").allInnerTexts()).toEqual(["on", "admin", "$20.00"]);
  await inspect(page, "settings");

  await follow(page, "Overview");
  await follow(page, "New pull request");
  await fill(page, {
    Branch: "feature",
    Title: "Apply coupons at checkout",
    Description: "Shoppers can enter one coupon for a percentage off the whole cart.",
  });
  await inspect(page, "new-pull");
  await press(page, "Open pull request");
  await sees(page, "Agent review: 1 blocking, 1 not blocking findings");
  expect(await page.locator(".line:has(+ #F1) code").textContent()).toBe(WRONG_LINE);
  // Colours that come late are on the next load.
  await eventually(async () => {
    await page.reload();
    expect(await page.locator(".line:has(+ #F1) .t-keyword").allTextContents()).toContainEqual(
      expect.stringContaining("return"),
    );
  });
  expect(await page.locator(".file .path").allInnerTexts()).toEqual([
    "src/cart.ts",
    "src/coupon.ts",
    "package-lock.json",
  ]);
  await inspect(page, "pull");

  await unfold(page.locator("#F2"), "Dismiss");
  await fill(page, { "Why is this not a problem?": "Codes are upper-cased on entry." });
  await press(page, "Dismiss F2");
  await follow(page, "Fix it");
  expect(await page.getByLabel(FIRST_REVIEW.findings[0].title).isChecked()).toBe(true);
  await inspect(page, "new-task");
  await press(page, "Start the fix");
  await sees(page, "Proposed patch");
  await sees(page.locator(".transcript"), "Divided the percentage by 100.");
  await page.getByRole("button", { name: "Approve" }).waitFor();
  expect(await page.getByText("Open the workflow in Temporal").getAttribute("href")).toMatch(
    /8233\/namespaces\/test-\w+\/workflows\/acme%2Fshop/,
  );
  await field(page, "Comment on line 4").check();
  await fill(page, { "Comment on these lines": "Does finance round up or down?" });
  await inspect(page, "task");
  await follow(page, "Today");
  await inspect(page, "today");
  await follow(page, "Fix: Apply coupons at checkout");
  expect(git.git("show", "feature:src/cart.ts")).toContain(WRONG_LINE);
  await press(page, "Approve");
  await sees(page.locator("#state"), "ready");
  expect(git.git("show", "feature:src/cart.ts")).toContain(RIGHT_LINE);

  await eventually(async () => {
    await page.goto("/acme/shop/pull/1");
    expect(await page.locator("#F1 .badge").innerText()).toBe("fixed");
  });
  await inspect(page, "pull-resolved");
  await follow(page, "Overview");
  await sees(page, "1 fixed");
  await sees(page, "1 dismissed");
  await inspect(page, "repository");
  await follow(page, "Tasks");
  await inspect(page, "tasks");
  await follow(page, "Settings");
  await sees(page, "Codes are upper-cased on entry.");
  await press(page, "Delete");
  await sees(page, "Dismiss a finding with a reason");
  await follow(page, "Instance");
  await inspect(page, "instance");

  await follow(page, "Account");
  await unfold(page, "New token");
  await fill(page, { "Token name": "Laptop" });
  await press(page, "Create token");
  const client = service.withToken(await page.getByRole("status").locator("pre").innerText());
  expect((await client.get("/user")).body.login).toBe("admin");
  await inspect(page, "account");
  await press(page, "Revoke");
  expect((await client.get("/user")).status).toBe(401);
  await press(page, "Sign out");
  await sees(page, "Sign in to Assay");
});
