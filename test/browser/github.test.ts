import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { addSignInLink } from "../../infra/db/credentials.ts";
import { identities } from "../../infra/db/schema/access.ts";
import { ensureUser } from "../../infra/db/users.ts";
import { useService } from "../e2e/life-support.ts";
import { type GitHubWorld, startGitHubWorld } from "../support/forges/github.ts";
import { ADMIN, eventually } from "../support/service.ts";
import { fill, follow, press, sees, unfold, useBrowser } from "./support.ts";

const { stranger, inspect } = useBrowser();
const world = useService();
let github: GitHubWorld;
beforeAll(async () => {
  github = await startGitHubWorld();
});
afterAll(() => github?.close());

test("an admin creates a GitHub App, through which a guest signs in and finds what was shared with her", async () => {
  const { url, services } = world.service;
  const page = await stranger(url, github.url);
  await page.goto(await addSignInLink(services.db, url, (await ensureUser(services.db, ADMIN)).id));
  await unfold(page, "Connect GitHub");
  await sees(page, "only on the account that owns it");
  await press(page, "Create a GitHub App");
  await sees(page, "cannot be installed on any organization");
  await unfold(page, "Connect GitHub");
  await fill(page, { "GitHub's address": github.url, Organization: "acme" });
  await press(page, "Create a GitHub App");
  await inspect(page, "github-app");
  await press(page, "Continue to GitHub");
  expect(page.url()).toMatch(new RegExp(`^${github.url}/apps/.*/installations/new$`));
  const { owner, name } = await github.addRepository();
  await eventually(async () => (await world.service.as(ADMIN).get("/repos")).body.items.length === 1);
  await page.goto("/setup");
  await sees(page, `${owner}/${name}`);
  await unfold(page, "Replace credentials");
  await fill(page, { "App ID": github.credentials.appId, "Private key": "no key" });
  await press(page, "Replace");
  await sees(page, "private key is not");
  await inspect(page, "connected");
  await fill(page, { "Private key": github.credentials.privateKey });
  await press(page, "Replace");
  expect(await page.getByRole("alert").count()).toBe(0);

  const shop = await world.project();
  await shop.open();
  await shop.concluded("failure");
  await shop.send("put", "/tasks/1/permissions", { user_id: "carol[github]", level: 1 });
  github.browseAs({ login: "carol" });
  const guest = await stranger(url, github.url);
  await guest.goto(`/acme/${shop.name}/tasks/1?run=1`);
  await sees(guest, "outside collaborator");
  await inspect(guest, "github-sign-in");
  const signIn = new URL(await guest.getByText("Sign in with GitHub").getAttribute("href"));
  await follow(guest, "Sign in with GitHub");
  expect(guest.url()).toBe(`${url}/acme/${shop.name}/tasks/1?run=1`);
  await sees(guest, "shared with you");

  const elsewhere = github.url.replace("http:", "");
  for (const next of [github.url, elsewhere, elsewhere.replace("//", "/\\")]) {
    signIn.searchParams.set("next", next);
    await guest.goto(signIn.href);
    expect(guest.url()).toBe(`${url}/`);
  }

  // As if the name had passed to someone else on GitHub.
  await services.db.update(identities).set({ subject: "earlier" });
  await guest.goto(signIn.href);
  await sees(guest, "carol.2[github]");
  expect((await guest.goto(`/acme/${shop.name}/tasks/1`)).status()).toBe(404);
  expect(github.faults.violations).toEqual([]);
});
