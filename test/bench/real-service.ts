import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { packageRoot } from "../../infra/system/files.ts";
import { apiClient } from "../support/api-client.ts";
import { NO_PROVIDERS } from "../support/command.ts";
import { type Program, startNode } from "./program.ts";

export const ADMIN = "admin@example.com";
const SECRET = "made-up-proxy-secret";
const COMMON = {
  ASSAY_MASTER_KEY: randomBytes(32).toString("base64"),
  ASSAY_ADMINS: ADMIN,
  ASSAY_PROXY_SECRET: SECRET,
  ASSAY_PORT: "0",
  ASSAY_LOG_LEVEL: "error",
};

/** `assay api` or `assay worker`, as built. The API's `found` is its address. */
export function startRole(role: "api" | "worker", env: NodeJS.ProcessEnv): Promise<Program> {
  return startNode([join(packageRoot, "dist/cli.js"), role], /(?:Assay is at|worker is) (\S+)\n/, {
    ...COMMON,
    ...NO_PROVIDERS,
    ...env,
  });
}

export const headersOf = (login = ADMIN) => ({ "x-assay-proxy-secret": SECRET, "x-forwarded-email": login });

/** Calls the REST API as a person. It returns the body, and throws on a refusal. */
export function callerOf(api: Program, login = ADMIN) {
  const client = apiClient(api.found, headersOf(login));
  return async (method: keyof typeof client, path: string, input?: object) => {
    const { status, body } = await client[method](path, input);
    if (status >= 300) throw new Error(`${path} was answered with ${status}: ${JSON.stringify(body)}`);
    return body;
  };
}
