import { randomUUID } from "node:crypto";
import { z } from "zod";
import { findConnection, storeConnection, webhookUrlOf } from "../../app/connections.ts";
import type { Services } from "../../app/services.ts";
import { Problem } from "../../domain/errors.ts";
import { appManifest, convertManifest, manifestFormUrl } from "../../infra/forges/github/manifest.ts";
import { secretPlaces } from "../../infra/secrets/secrets.ts";
import { authorizeInstance, type Caller } from "../access.ts";
import { parse, requiredText, type WithBody } from "../input.ts";
import { signInUrlOf } from "../views/connections.ts";
import { siteSchema } from "./connections.ts";

export const APP_CREATED_PATH = "/setup/github/created";
const SETUP_MS = 3_600_000;

export const manifestInput = z.object({
  url: siteSchema.default("https://github.com"),
  organization: z.string().trim().max(100).optional(),
  name: requiredText(34).default("Assay"),
});

interface Setup {
  id: string;
  url: string;
  until: number;
}

/** The form that has GitHub create an App. Its `state` can be decrypted only for the admin who asked. */
export async function beginAppSetup(services: Services, caller: Caller, { body }: WithBody) {
  const { publicUrl } = services.config;
  authorizeInstance(services, caller, "createApp");
  const { url, organization, name } = parse(manifestInput, body);
  const setup: Setup = { id: randomUUID(), url, until: Date.now() + SETUP_MS };
  const state = services.secrets.seal(JSON.stringify(setup), secretPlaces.appSetup(caller.user.id));
  const manifest = appManifest({
    name,
    publicUrl,
    webhookUrl: webhookUrlOf(services, setup.id),
    redirectUrl: publicUrl + APP_CREATED_PATH,
    callbackUrl: `${signInUrlOf(services, setup.id)}/callback`,
  });
  return { action: manifestFormUrl(url, state, organization), manifest: JSON.stringify(manifest) };
}

/** Stores the new App, and returns GitHub's page for installing it. */
export async function finishAppSetup(services: Services, caller: Caller, given: { code: string; state: string }) {
  authorizeInstance(services, caller, "createApp");
  const setup = setupIn(services, caller, given.state);
  if (!setup || setup.until < Date.now() || (await findConnection(services.db, setup.id)))
    throw new Problem(
      403,
      "bad_state",
      "You did not start this set-up, or it is used or over an hour old. Start again.",
    );
  const { appId, privateKey, clientId, clientSecret, webhookSecret, slug, installUrl } = await convertManifest(
    setup.url,
    given.code,
  );
  // GitHub gives the key once, so nothing that could fail comes before storing it.
  await storeConnection(services, caller.user, {
    id: setup.id,
    forge: "github",
    url: setup.url,
    login: `${slug}[bot]`,
    credentials: { appId, privateKey },
    oauth: { clientId, clientSecret },
    webhookSecret,
  });
  return installUrl;
}

function setupIn({ secrets }: Services, caller: Caller, state: string): Setup | null {
  try {
    return JSON.parse(secrets.open(state, secretPlaces.appSetup(caller.user.id)));
  } catch {
    return null;
  }
}
