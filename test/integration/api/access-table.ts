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

const R = "/repos/{owner}/{repo}";
const PULL = `${R}/pulls/{number}`;
const TASK = `${R}/tasks/{number}`;

/**
 * Who passes, and the status that they get. Everyone else must be refused. So that no row changes anything, each body
 * is invalid, each id to delete names nothing, the task has ended, reviews are off and the agent is in use.
 */
export type Row = [allowed: string[], status: number];

export const ROUTE_TABLE: Record<string, Row> = {
  "GET /openapi.json": [ROLES, 200],
  "GET /user": [SIGNED_IN, 200],
  "GET /user/tokens": [SIGNED_IN, 200],
  "POST /user/tokens": [SIGNED_IN, 422],
  "DELETE /user/tokens/{id}": [without(SIGNED_IN, "readToken"), 404],
  "PUT /user/model-keys/{provider}": [SESSIONS, 422],
  "DELETE /user/model-keys/{provider}": [SESSIONS, 204],
  "POST /agents": [without(SIGNED_IN, "agent", "readToken"), 422],
  "GET /agents": [SIGNED_IN, 200],
  "DELETE /agents/{login}": [INSTANCE, 409],
  "GET /agents/{login}/tokens": [INSTANCE, 200],
  "POST /agents/{login}/tokens": [INSTANCE, 422],
  "DELETE /agents/{login}/tokens/{id}": [INSTANCE, 404],
  "GET /emails": [SIGNED_IN, 200],
  "GET /today": [SIGNED_IN, 200],

  "GET /connections": [INSTANCE, 200],
  "POST /connections": [INSTANCE, 422],
  "PUT /connections/{id}/credentials": [INSTANCE, 404],
  "DELETE /connections/{id}": [INSTANCE, 404],
  "GET /instance/usage": [INSTANCE, 200],
  "POST /connections/github-manifest": [INSTANCE, 422],
  "GET /instance/events": [INSTANCE, 200],
  "GET /instance/settings": [INSTANCE, 200],
  "PUT /instance/settings": [INSTANCE, 422],
  "GET /instance/model-keys": [INSTANCE, 200],
  "PUT /instance/model-keys/{provider}": [INSTANCE, 422],
  "DELETE /instance/model-keys/{provider}": [INSTANCE, 204],
  "POST /instance/repositories": [INSTANCE, 422],
  "PATCH /instance/repositories": [INSTANCE, 422],

  "GET /repos": [SIGNED_IN, 200],
  "POST /repos": [INSTANCE, 422],
  [`GET ${R}`]: [READERS, 200],
  [`PATCH ${R}`]: [INSTANCE, 422],
  [`DELETE ${R}`]: [ADMINS, 422],
  [`POST ${R}/sync`]: [WRITERS, 200],
  [`GET ${R}/collaborators`]: [READERS, 200],
  [`PUT ${R}/collaborators/{login}`]: [ADMINS, 422],
  [`DELETE ${R}/collaborators/{login}`]: [ADMINS, 204],
  [`GET ${R}/settings`]: [READERS, 200],
  [`PUT ${R}/settings`]: [without(ADMINS, "adminToken"), 422],
  [`GET ${R}/learnings`]: [[...ADMINS, "agent", "readToken"], 200],
  [`DELETE ${R}/learnings/{id}`]: [ADMINS, 404],
  [`POST ${R}/audits`]: [PEOPLE_WHO_WRITE, 422],
  [`GET ${R}/usage`]: [READERS, 200],
  [`GET ${R}/commits/{sha}/check-runs`]: [READERS, 200],

  [`GET ${R}/pulls`]: [READERS, 200],
  [`POST ${R}/pulls`]: [without(READERS, "readToken"), 422],
  [`GET ${PULL}`]: [READERS, 200],
  [`PATCH ${PULL}`]: [WRITERS, 422],
  [`GET ${PULL}/agent-review`]: [READERS, 200],
  [`POST ${PULL}/agent-review`]: [PEOPLE_WHO_WRITE, 422],
  [`GET ${PULL}/timeline`]: [READERS, 200],
  [`GET ${PULL}/reviews`]: [READERS, 200],
  [`GET ${PULL}/comments`]: [READERS, 200],
  [`PATCH ${PULL}/findings/{id}`]: [PEOPLE_WHO_WRITE, 422],
  [`POST ${PULL}/findings/{id}/replies`]: [PEOPLE_WHO_WRITE, 422],
  [`POST ${PULL}/override`]: [ADMINS, 422],
  [`POST ${PULL}/fixes`]: [PEOPLE_WHO_WRITE, 422],

  [`GET ${R}/tasks`]: [READERS, 200],
  [`GET ${TASK}`]: [TASK_READERS, 200],
  [`GET ${TASK}/transcript`]: [TASK_READERS, 200],
  [`GET ${TASK}/transcript/stream`]: [TASK_READERS, 200],
  [`GET ${TASK}/runs/{run}/patch`]: [TASK_READERS, 404],
  [`POST ${TASK}/cancel`]: [WRITERS, 409],
  [`POST ${TASK}/messages`]: [PEOPLE_WHO_WRITE, 409],
  [`PUT ${TASK}/approvals/{run}`]: [PEOPLE_WHO_WRITE, 422],
  [`GET ${TASK}/permissions`]: [["share3", ...ADMINS, "agent", "readToken"], 200],
  [`PUT ${TASK}/permissions`]: [["share3", ...ADMINS], 422],
  [`DELETE ${TASK}/permissions/{login}`]: [["share3", ...ADMINS], 204],
  [`GET ${TASK}/comments`]: [TASK_READERS, 200],
  [`POST ${TASK}/comments`]: [TASK_EDITORS, 422],
  [`PATCH ${TASK}/comments/{id}`]: [TASK_EDITORS, 404],
};

/** Each tool has the rule of a route. */
export const TOOL_TABLE: Record<string, string> = {
  list_repositories: "GET /repos",
  list_pull_requests: `GET ${R}/pulls`,
  list_findings: `GET ${PULL}/agent-review`,
  get_finding: `GET ${PULL}/agent-review`,
  request_review: `POST ${PULL}/agent-review`,
  start_fix: `POST ${PULL}/fixes`,
  list_tasks: `GET ${R}/tasks`,
  list_my_tasks: "GET /today",
  get_task: `GET ${TASK}`,
  cancel_task: `POST ${TASK}/cancel`,
  list_comments: `GET ${TASK}/comments`,
  update_comment: `PATCH ${TASK}/comments/{id}`,
};
