const CONFIG = `jsonb_strip_nulls(jsonb_build_object('runtime', 'custom', 'model', model))`;

/** Two days of two repositories, with one of each thing that the sums must tell apart. The instance is in New York. */
export const USAGE_HISTORY = `
  insert into instance_settings (settings) values ('{"time_zone": "America/New_York"}');
  insert into repositories (owner, name, slug, forge, url) values ('acme', 'shop', 'acme/shop', 'git', '/'), ('acme', 'blog', 'acme/blog', 'git', '/');

  insert into pulls (repository_id, number, title, state, author, head_ref, head_sha, base_ref, base_sha)
  select id, n, '', state, author, '', '', '', ''
  from (values (1, 'shop', 'closed', 'ana'), (2, 'shop', 'open', '=bob'), (3, 'blog', 'open', 'ana')) given (n, name, state, author)
    join repositories using (name);
  insert into tasks (repository_id, number, kind, pull_id) select repository_id, number, 'review', id from pulls;
  insert into tasks (repository_id, number, kind) select id, n, 'audit' from repositories, generate_series(4, 5) n where name = 'shop';

  insert into runs (task_id, number, reason, state, workflow_id, config, requested_by, revision, head_sha, base_sha, usage, created_at, finished_at)
  select tasks.id, n, kind, given.state, task || '.' || n, ${CONFIG}, by, 1, '', '', usage::jsonb, at::timestamptz, at::timestamptz + seconds * interval '1 second'
  from (values
    (1, 1, 'ready', 'big', null, '2020-03-08T04:59Z', 10, '{"requests": 2, "tokens": 20, "usd": 0.24}'),
    (1, 2, 'ready', 'small', null, '2020-03-08T05:00Z', 30, '{"requests": 1, "tokens": 10, "usd": 0.1}'),
    (2, 1, 'ready', null, null, '2020-03-09T03:59Z', 200, '{"requests": 2, "tokens": 20, "usd": null, "pricedUsd": 0.01}'),
    (2, 2, 'running', 'big', null, '2020-03-08T12:00Z', null, null),
    (3, 1, 'failed', 'big', null, '2020-03-08T12:00Z', 900, '{"requests": 1, "tokens": 10, "usd": 0.2}'),
    (4, 1, 'ready', 'big', 'cy', '2020-03-08T12:00Z', 900, '{"requests": 3, "tokens": 30, "usd": 3}'),
    (5, 1, 'ready', 'big', 'cy', '2020-03-08T12:00Z', 900, '{"requests": 2, "tokens": 20, "usd": 0.4}')
  ) given (task, n, state, model, by, at, seconds, usage) join tasks on tasks.number = task;
  update runs set due_at = created_at - interval '15 seconds' where workflow_id = '1.2';
  insert into audits (run_id, plan) select id, '{"auditors": [{"model": "big"}, {"model": "small"}]}' from runs where reason = 'audit';

  insert into grants (id, run_id, model) select given.id, runs.id, model
  from (values ('a', '2.2', null), ('b', '4.1', 'big'), ('c', '4.1', 'small'), ('d', '1.1', null)) given (id, workflow_id, model) join runs using (workflow_id);
  insert into bookings (grant_id, sequence, tokens, usd) values ('a', 1, 10, 0.05), ('b', 1, 10, 1), ('b', 2, 10, 1.5), ('c', 1, 10, 0.5), ('d', 1, 20, 0.24);

  insert into reviews (pull_id, run_id, agent, commit_sha, body, created_at)
  select pull_id, runs.id, '', '', '', finished_at from runs join tasks on tasks.id = task_id
  where kind = 'review' and runs.state = 'ready' order by finished_at;
  insert into findings (pull_id, number, state, content, created_at)
  select pull_id, n, given.state, jsonb_build_object('evidence', jsonb_build_object('status', status)), reviews.created_at
  from (values ('1.1', 1, 'fixed', 'reproduced'), ('1.1', 2, 'dismissed', 'not_reproduced'), ('1.2', 3, 'open', null), ('2.1', 1, 'open', null))
    given (workflow_id, n, state, status) join runs using (workflow_id) join reviews on run_id = runs.id`;
