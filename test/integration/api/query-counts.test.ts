import { afterAll, beforeAll, expect, jest, test } from "@jest/globals";
import pg from "pg";
import { queryOnce } from "../../support/database.ts";
import { ADMIN, PROXY_SECRET, startService, type TestService } from "../../support/service.ts";

const MEMBER = "member@example.com";
const R = "/acme/shop1";
const LISTS = {
  [ADMIN]: [
    "/",
    "/setup",
    "/account",
    "/audit-log",
    "/people",
    "/usage",
    "/settings",
    R,
    `${R}/tasks`,
    `${R}/settings/agent-review`,
    `${R}/tasks/1`,
  ],
  [MEMBER]: ["/", R, `${R}/tasks`, `${R}/settings/collaborators`],
};

let service: TestService;
beforeAll(async () => {
  service = await startService();
  for (const login of Object.keys(LISTS)) await service.as(login).get("/user");
});
afterAll(() => service?.stop());

/** Rows `from` to `to` of each list. Each has its own person and repository, a run under way, and a share. */
const rows = (from: number, to: number) => `
  create temporary table row on commit drop as
    select n, gen_random_uuid() person, gen_random_uuid() repository, 'person' || n as login, lpad(n::text, 40, 'a') sha
    from generate_series(${from}, ${to}) n;
  insert into users (id, login, kind) select person, login, 'person' from row;
  insert into users (login, kind, creator_id) select 'bot' || n, 'agent', id from row, users where users.login = '${ADMIN}';
  insert into repositories (id, owner, name, slug, forge, url, enabled, settings, payer_id)
    select repository, 'acme', 'shop' || n, 'acme/shop' || n, 'git', '/nowhere', true, '{}', person from row;

  create temporary table place on commit drop as
    select distinct row.*, id as home from row join repositories on id = repository or name = 'shop1';
  insert into collaborators (repository_id, user_id, permission)
    select distinct home, users.id, 'admin' from place join users on users.id = person or users.login = '${MEMBER}'
    on conflict do nothing;
  insert into pulls (repository_id, number, title, author, head_ref, head_sha, base_ref, base_sha)
    select home, n, 'Change ' || n, login, 'work', sha, 'main', repeat('b', 40) from place;

  create temporary table item on commit drop as
    select place.*, pulls.id pull, gen_random_uuid() task, gen_random_uuid() run
    from place join pulls on repository_id = home and number = n;
  insert into checks (pull_id, sha, "check")
    select pull, sha, '{"status": "queued", "conclusion": null, "output": {"title": "Queued", "summary": ""}}' from item;
  insert into learnings (repository_id, pull_id, text, by) select home, pull, 'Amounts are in cents', login from item;
  insert into tasks (id, repository_id, number, kind, pull_id, state, created_by)
    select task, home, n, 'fix', pull, case when n % 2 = 0 then 'waiting' else 'running' end, login from item;
  insert into runs (id, task_id, number, reason, state, workflow_id, config, revision, head_sha, base_sha)
    select run, task, 1, 'fix', state, run, '{"limits": {"tokens": 1, "requests": 1, "usd": 1}}', 1, sha, sha from item join tasks on id = task;
  insert into grants (id, run_id) select run, run from item;
  insert into bookings (grant_id, sequence, tokens, usd) select run, 1, 1000, 0.01 from item;
  insert into shares (task_id, user_id, level, granted_by, for_member)
    select task, users.id, 2, item.login, true from item, users where users.login in ('${ADMIN}', '${MEMBER}');
  insert into shares (task_id, user_id, level, granted_by)
    select tasks.id, person, 1, 'person1' from item join tasks on repository_id = home and number = 1 where n > 1;

  insert into tokens (user_id, name, scopes, hash)
    select id, 'Token ' || n, '["read"]', n || users.login from row, users where users.login in ('${ADMIN}', 'bot' || n);
  insert into emails (message_id, user_id, repository_id, kind, subject, body)
    select n, id, repository, 'review_limit_reached', 'Limit ' || n, '' from row, users where users.login = '${ADMIN}';
  insert into events (actor, action, target) select login, 'session.started', login from row`;

const seed = (from: number, to: number) => queryOnce(service.databaseUrl, rows(from, to));

async function loadLists() {
  const query = jest.spyOn(pg.Client.prototype, "query");
  const loaded = [];
  for (const [login, paths] of Object.entries(LISTS)) {
    for (const path of paths) {
      query.mockClear();
      const headers = { "x-assay-proxy-secret": PROXY_SECRET, "x-forwarded-email": login };
      const response = await fetch(service.url + path, { headers });
      const { length } = await response.text();
      // A new connection sets itself up with a text. Drizzle's queries are objects.
      const queries = query.mock.calls.filter(([sent]) => typeof sent !== "string").length;
      loaded.push({ page: `${path} as ${login}`, status: response.status, queries, length });
    }
  }
  query.mockRestore();
  return loaded;
}

test("each list page makes as many queries for 50 rows as for 5", async () => {
  await service.restartWorker(async () => {
    await seed(1, 5);
    const few = await loadLists();
    await seed(6, 50);
    const many = await loadLists();
    expect(many.map(({ length, ...page }, index) => ({ ...page, hasGrown: length > few[index].length }))).toEqual(
      few.map(({ page, queries }) => ({ page, status: 200, queries, hasGrown: true })),
    );
    expect(Math.min(...few.map(({ queries }) => queries))).toBeGreaterThan(0);
  });
});
