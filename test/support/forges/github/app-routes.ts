import { randomUUID } from "node:crypto";
import { APP, found, holds, INSTALLATION_ID, Refusal } from "./hub.ts";
import type { Routes } from "./rest.ts";

const INSTALLATION = { id: INSTALLATION_ID, app_id: APP.id, suspended_at: null };

export const appRoutes: Routes = {
  "GET /app": ["app", () => ({ id: APP.id, slug: APP.slug })],
  "GET /app/hook/deliveries": [
    "app",
    ({ hub, byCursor }) => byCursor(hub.attempts).map(({ post: _, ...shown }) => shown),
  ],
  "POST /app/hook/deliveries/{delivery_id}/attempts": [
    "app",
    ({ hub, path }) => {
      hub.attempt(found(hub.attempts.find(({ id }) => `${id}` === path.delivery_id)));
      return {};
    },
  ],
  "GET /app/installations": ["app", ({ page }) => page([INSTALLATION])],
  "GET /repos/{owner}/{repo}/installation": ["app", ({ repo }) => found(repo?.installed && INSTALLATION)],
  "POST /app/installations/{installation_id}/access_tokens": [
    "app",
    ({ hub, path, body }) => {
      found(path.installation_id === `${INSTALLATION_ID}`);
      const { permissions = hub.permissions } = body;
      if (Object.keys(permissions).some((name) => !holds(hub.permissions, name, permissions[name]))) {
        throw new Refusal(422, "The permissions requested are not granted to this installation.");
      }
      const named = body.repository_ids ?? body.repositories;
      const repositories = named?.map((key) => hub.repos.find((repo) => repo.id === key || repo.name === key)) ?? null;
      if (repositories?.some((repo) => !repo?.installed)) {
        throw new Refusal(422, "At least one repository does not exist or is not accessible to the installation.");
      }
      const token = `ghs_${APP.id}_${randomUUID()}`;
      hub.tokens.set(token, { repositories, permissions: { metadata: "read", ...permissions } });
      return { token, expires_at: new Date(Date.now() + 3_600_000).toISOString(), permissions };
    },
  ],
  "GET /installation/repositories": [
    "metadata=read",
    ({ hub, token, page }) => {
      const reached = hub.repos.filter((repo) => hub.reaches(token, repo));
      return { total_count: reached.length, repositories: page(reached).map((repo) => repo.view()) };
    },
  ],
  "POST /app-manifests/{code}/conversions": [
    "anyone",
    ({ hub, path }) => {
      found(hub.manifestCodes.delete(path.code));
      const secrets = { pem: hub.pem, webhook_secret: hub.webhook.secret, client_secret: APP.clientSecret };
      return {
        id: APP.id,
        slug: APP.slug,
        client_id: APP.clientId,
        html_url: `${hub.url}/apps/${APP.slug}`,
        ...secrets,
      };
    },
  ],
  "GET /user": ["person", ({ hub, person }) => ({ ...hub.user(person.login), name: person.name ?? null })],
  "GET /user/emails": [
    "person",
    ({ hub, person: { email, verified = true }, page }) => {
      if (!hub.permissions.emails) throw new Refusal(403, "Resource not accessible by integration");
      return page(email ? [{ email, verified, primary: true, visibility: "private" }] : []);
    },
  ],
};
