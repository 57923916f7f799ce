import type { Row } from "./access-table.ts";
import {
  ADMINS,
  INSTANCE,
  PEOPLE_WHO_WRITE,
  READERS,
  ROLES,
  SESSIONS,
  SIGNED_IN,
  TASK_EDITORS,
  TASK_READERS,
  WRITERS,
  without,
} from "./roles.ts";

const R = "/{owner}/{repo}";
const PULL = `${R}/pull/{number}`;
const TASK = `${R}/tasks/{number}`;
const SETTINGS = `${R}/settings/agent-review`;
const PEOPLE = `${R}/settings/collaborators`;
const CONFIGURERS = without(ADMINS, "adminToken");

/** Every route outside the API and MCP. A form's row also names its action, and the fields that it is sent with. */
export const PAGE_TABLE: Record<string, [...Row, fields?: Record<string, string>]> = {
  "GET /healthz": [ROLES, 200],
  "GET /readyz": [ROLES, 200],
  "GET /metrics": [ROLES, 200],
  "GET /assets/style.css": [ROLES, 200],
  "GET /assets/script.js": [ROLES, 200],
  "GET /assets/icon.svg": [ROLES, 200],
  "POST /webhooks/{connection}": [ROLES, 404],
  "GET /login": [ROLES, 401],
  "GET /login/oidc": [ROLES, 404],
  "GET /login/oidc/callback": [ROLES, 403],
  "GET /login/github/{connection}": [ROLES, 404],
  "GET /login/github/{connection}/callback": [ROLES, 403],
  "GET /setup/github/created": [[], 403],
  "POST /logout": [ROLES, 303],

  "GET /": [SIGNED_IN, 200],
  "GET /today": [SIGNED_IN, 200],
  "GET /account": [SIGNED_IN, 200],
  "POST /account saveKey": [SESSIONS, 422, { provider: "openai" }],
  "POST /account removeKey": [SESSIONS, 303, { provider: "openai" }],
  "POST /account token": [SIGNED_IN, 422],
  "POST /account agent": [without(SIGNED_IN, "agent", "readToken"), 422],
  "POST /account deleteAgent": [INSTANCE, 409, { login: "spare" }],
  "POST /account revoke": [without(SIGNED_IN, "readToken"), 404],

  "GET /setup": [INSTANCE, 200],
  "POST /setup saveKey": [INSTANCE, 422, { provider: "openai" }],
  "POST /setup removeKey": [SESSIONS, 303, { provider: "openai" }],
  "POST /setup connect": [INSTANCE, 422],
  "POST /setup credentials": [INSTANCE, 404],
  "POST /setup removeConnection": [INSTANCE, 404],
  "POST /setup createApp": [INSTANCE, 422, { url: "no address" }],
  "POST /setup addHosted": [INSTANCE, 422],
  "POST /setup addGit": [INSTANCE, 422],
  "GET /audit-log": [INSTANCE, 200],
  "GET /settings": [INSTANCE, 200],
  "POST /settings save": [INSTANCE, 422, { daily_limit: "0" }],

  [`GET ${R}`]: [READERS, 200],
  [`POST ${R} sync`]: [WRITERS, 303],
  [`GET ${SETTINGS}`]: [READERS, 200],
  [`POST ${SETTINGS} save`]: [CONFIGURERS, 422, { daily_limit: "0" }],
  [`POST ${SETTINGS} off`]: [CONFIGURERS, 303],
  [`POST ${SETTINGS} forget`]: [ADMINS, 404],
  [`GET ${PEOPLE}`]: [READERS, 200],
  [`POST ${PEOPLE} add`]: [ADMINS, 422],
  [`POST ${PEOPLE} remove`]: [ADMINS, 303],

  [`GET ${R}/pulls/new`]: [READERS, 200],
  [`POST ${R}/pulls/new open`]: [without(READERS, "readToken"), 422],
  [`GET ${PULL}`]: [READERS, 200],
  [`POST ${PULL} review`]: [PEOPLE_WHO_WRITE, 422],
  [`POST ${PULL} override`]: [ADMINS, 422],
  [`POST ${PULL} state`]: [WRITERS, 422, { state: "neither" }],
  [`POST ${PULL} dismiss`]: [PEOPLE_WHO_WRITE, 404, { id: "F9" }],
  [`POST ${PULL} reopen`]: [PEOPLE_WHO_WRITE, 404, { id: "F9" }],

  [`GET ${R}/tasks`]: [READERS, 200],
  [`POST ${R}/tasks audit`]: [PEOPLE_WHO_WRITE, 422],
  [`GET ${R}/tasks/new`]: [READERS, 200],
  [`POST ${R}/tasks/new fix`]: [PEOPLE_WHO_WRITE, 422, { instructions: "Anything" }],
  [`GET ${TASK}`]: [TASK_READERS, 200],
  [`POST ${TASK} cancel`]: [WRITERS, 409],
  [`POST ${TASK} approve`]: [PEOPLE_WHO_WRITE, 409, { run: "1" }],
  [`POST ${TASK} reject`]: [PEOPLE_WHO_WRITE, 409, { run: "1" }],
  [`POST ${TASK} message`]: [PEOPLE_WHO_WRITE, 409],
  [`POST ${TASK} sendComments`]: [PEOPLE_WHO_WRITE, 409],
  [`POST ${TASK} comment`]: [TASK_EDITORS, 422],
  [`POST ${TASK} commentOnPatch`]: [TASK_EDITORS, 422],
  [`POST ${TASK} mark`]: [TASK_EDITORS, 404],
  [`POST ${TASK} share`]: [["share3", ...ADMINS], 422],
  [`POST ${TASK} revoke`]: [["share3", ...ADMINS], 303],
};
