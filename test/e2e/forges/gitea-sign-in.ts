import { expect, test } from "@jest/globals";
import { getForgeContext } from "../../../app/connections.ts";
import { findRepositoryByName } from "../../../infra/db/lists/repositories.ts";
import { identities } from "../../../infra/db/schema/access.ts";
import { apiClient } from "../../support/api-client.ts";
import { ADMIN } from "../../support/service.ts";
import { bodyOf } from "../life-support.ts";

const cookiesOf = ({ headers }: Response) =>
  headers
    .getSetCookie()
    .map((cookie) => cookie.split(";")[0])
    .join("; ");

export function describeSignIn(on) {
  test("someone who signs in through Gitea has the access that it gives their account, and not their name", async () => {
    const { service, world } = on;
    const { repository, path } = await on.project();
    const application = await world.site.api("POST /user/applications/oauth2", {
      name: "Assay",
      redirect_uris: [`${service.url}/login/oidc/callback`],
      confidential_client: true,
      skip_secondary_authorization: true,
    });
    service.services.config.oidc = {
      issuer: world.url,
      clientId: application.client_id,
      clientSecret: application.client_secret,
      domains: [],
      groups: [],
      groupsClaim: "groups",
      trustsEmail: null,
      scopes: null,
    };
    const { config, db } = service.services;
    async function signIn(login: string) {
      const started = await fetch(`${service.url}/login/oidc`, { redirect: "manual" });
      const callback = await world.site.authorize(started.headers.get("location"), login);
      const finished = await fetch(callback, { headers: { cookie: cookiesOf(started) }, redirect: "manual" });
      if (finished.status !== 302) throw new Error(await finished.text());
      return apiClient(service.url, { cookie: cookiesOf(finished) });
    }
    const held = async (who) => (await who.get(path)).body.permission;

    // This Gitea confirms no addresses, and says that they are verified.
    await repository.grant("olga", "write");
    config.admins.push("olga@example.com");
    const unconfirmed = await signIn("olga");
    config.admins.pop();
    expect((await unconfirmed.get("/user")).body).toMatchObject({ login: "olga[sso]", email: null, is_admin: false });
    expect(await held(unconfirmed)).toBe("write");
    config.oidc.domains = ["example.com"];
    expect(await (await fetch(`${service.url}/login/oidc`)).text()).toContain("ASSAY_OIDC_TRUST_EMAIL=true");
    await bodyOf(service.as(ADMIN).delete("/users/olga[sso]/identity"), 204);

    config.oidc.trustsEmail = true;
    const olga = await signIn("olga");
    expect((await olga.get("/repos")).body.items).toMatchObject([{ name: repository.name, permission: "write" }]);
    const byHand = service.as(ADMIN).put(`${path}/collaborators/olga@example.com`, { permission: "admin" });
    expect((await bodyOf(byHand, 409)).code).toBe("access_from_forge");
    await bodyOf(service.as(ADMIN).delete(`${path}/collaborators/olga@example.com`), 409);
    expect((await service.as(ADMIN).get(`${path}/collaborators`)).body.items).toContainEqual(
      expect.objectContaining({ login: "olga@example.com", from_forge: true }),
    );

    // Commands, and the runs that they became, go by these two.
    const stored = await findRepositoryByName(db, repository.owner, repository.name);
    const { forge } = await getForgeContext(service.services, stored);
    const onForge = async (login: string) => [await forge.permissionOf(login), await forge.mayStillWrite(login)];
    const disable = (disabled: boolean) =>
      bodyOf(service.as(ADMIN).patch("/users/olga@example.com", { disabled }), 200);
    await disable(true);
    expect(await onForge("Olga")).toEqual([null, false]);
    await db.update(identities).set({ login: "root" });
    expect(await onForge("root")).toEqual(["admin", true]);
    await disable(false);
    await signIn("olga");
    expect(await onForge("olga")).toEqual(["write", true]);

    await repository.grant("olga", "read");
    expect(await held(await signIn("olga"))).toBe("read");

    // As if her name had passed to an admin of the repository.
    const renamed = await signIn("olga");
    await db.update(identities).set({ login: "root" });
    await bodyOf(renamed.get(path), 404);

    expect(await held(await signIn("olga"))).toBe("read");
    await bodyOf(service.as(ADMIN).delete("/users/olga@example.com/identity"), 204);
    await bodyOf(renamed.get("/user"), 401);
    expect(await held(service.as("olga@example.com"))).toBeUndefined();
  });
}
