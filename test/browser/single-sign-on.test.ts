import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { events } from "../../infra/db/schema/events.ts";
import { startOidcProvider } from "../support/oidc-provider.ts";
import { repositories } from "../support/repository.ts";
import { ADMIN, addRepository, startService, type TestService } from "../support/service.ts";
import { field, fill, follow, press, sees, unfold, useBrowser } from "./support.ts";

const { person, stranger, inspect } = useBrowser();
const clones = repositories();
let provider: Awaited<ReturnType<typeof startOidcProvider>>;
let service: TestService;
let shop: string;

beforeAll(async () => {
  provider = await startOidcProvider();
  const ASSAY_ADMINS = `${ADMIN},chief@example.com,chief[sso]`;
  service = await startService({ env: { ...provider.env, ASSAY_ADMINS, ASSAY_OIDC_DOMAINS: "example.com" } });
  provider.register(service.url);
  shop = await addRepository(service, "shop", clones.create().folder);
});
afterAll(async () => {
  await Promise.all([service?.stop(), provider?.close()]);
  clones.remove();
});

const verified = (email: string, more = {}) => ({ email, email_verified: true, ...more });
const read = async (page, path: string) => (await page.request.get(`/api/v1${path}`)).json();
const logged = async (action: string) =>
  (await service.services.db.select().from(events).orderBy(events.id)).filter((event) => event.action === action);

async function toProvider(path = "/account") {
  const page = await stranger(service.url, provider.url);
  await page.goto(path);
  await follow(page, `Sign in with ${new URL(provider.url).host}`);
  return page;
}

async function signIn(subject: string, claims: object, path?: string) {
  provider.people[subject] = claims;
  const page = await toProvider(path);
  await fill(page, { Subject: subject });
  await press(page, "Continue");
  return page;
}

test("an invited person lands on the page that they asked for, and keeps their account when addresses change hands", async () => {
  await service.as(ADMIN).put(`${shop}/collaborators/ann@example.com`, { permission: "write" });
  const ann = await signIn("1", verified("Ann@Example.com", { name: "Ann" }), "/acme/shop/tasks?kind=fix");
  expect(ann.url()).toBe(`${service.url}/acme/shop/tasks?kind=fix`);
  expect(await read(ann, shop)).toMatchObject({ permission: "write" });
  expect((await logged("session.started")).at(-1)).toMatchObject({
    actor: "ann@example.com",
    after: { method: "oidc" },
  });

  const renamed = await signIn("1", verified("chief@example.com"));
  expect(await read(renamed, "/user")).toMatchObject({
    login: "ann@example.com",
    email: "chief@example.com",
    is_admin: false,
  });
  const successor = await signIn("2", verified("ann@example.com"));
  expect(await read(successor, "/user")).toMatchObject({ login: "ann[sso]" });
  expect(await read(successor, shop)).toMatchObject({ code: "repository_not_found" });
});

test("an address that is not verified passes no limit, and matches no admin and no invitation", async () => {
  const claims = { email: "chief@example.com", email_verified: false, preferred_username: "chief" };
  const refused = await signIn("3", claims);
  await sees(refused, "no verified email address");
  expect(await read(refused, "/user")).toMatchObject({ code: "unauthorized" });
  expect((await logged("session.refused")).at(-1)).toMatchObject({
    target: `${provider.url} 3`,
    after: { method: "oidc" },
  });

  await service.as(ADMIN).put(`${shop}/collaborators/chief.2[sso]`, { permission: "admin" });
  const domains = service.services.config.oidc.domains.splice(0);
  const page = await signIn("3", claims);
  service.services.config.oidc.domains.push(...domains);
  expect(await read(page, "/user")).toMatchObject({ login: "chief.3[sso]", email: null, is_admin: false });
  expect((await read(page, "/repos")).items).toEqual([]);
  expect(await read(await signIn("4", verified("chief@example.com")), "/user")).toMatchObject({ is_admin: true });
});

test("an answer counts only in the browser that asked, and the provider's refusal is explained", async () => {
  const page = await toProvider();
  const answered = page.waitForRequest(/\/login\/oidc\/callback\?/);
  await press(page, "Refuse");
  await sees(page, "did not sign you in (access_denied)");
  await inspect(page, "single-sign-on");
  const other = await toProvider();
  expect((await other.goto((await answered).url())).status()).toBe(403);
  await sees(other, "This browser did not start this sign-in");
});

test("an admin gives a group access to every repository, and disables a payer", async () => {
  const admin = await person(service.url, ADMIN);
  const row = (text: string) => admin.locator(".rows > li", { hasText: text });
  await admin.goto("/people");
  await unfold(admin, "Give access to everyone, or a group");
  await fill(admin, { Group: "leads" });
  await field(admin, "Their access").selectOption("admin");
  await press(admin, "Save access");
  const lee = await signIn("5", verified("lee@example.com", { groups: ["leads"] }));
  expect(await read(lee, shop)).toMatchObject({ permission: "admin" });
  await service.as("lee@example.com").put(`${shop}/settings`, { runtime: "static", accept_terms: true });

  await admin.reload();
  await inspect(admin, "instance-people");
  await press(row("lee@example.com"), "Disable");
  await sees(admin.locator("main li"), "acme/shop");
  expect(await read(lee, "/user")).toMatchObject({ login: "lee@example.com" });
  await press(admin, "Confirm");
  await sees(admin, "These need another payer: acme/shop");
  expect(await read(lee, "/user")).toMatchObject({ code: "unauthorized" });
  // The provider still knows this browser, and answers at once.
  await lee.goto("/login/oidc");
  await sees(lee, "lee@example.com is disabled");

  await press(row("lee@example.com"), "Enable");
  provider.people["5"] = verified("lee@example.com", { groups: [] });
  await lee.goto("/login/oidc");
  expect(await read(lee, shop)).toMatchObject({ code: "repository_not_found" });
});
