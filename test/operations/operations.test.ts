import { existsSync, readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@jest/globals";
import { createSweepSteps } from "../../activities/sweep/sweep.ts";
import { daysAgo } from "../../infra/config/config.ts";
import { tidyMirrors } from "../../infra/git/tidy-mirrors.ts";
import { gated, honestReview, RIGHT, useService } from "../e2e/life-support.ts";
import { queryOnce } from "../support/database.ts";
import { eventually } from "../support/service.ts";

const world = useService();
const scrape = (headers = {}) => fetch(`${world.service.url}/metrics`, { headers });
const sweep = () => world.service.services.temporal.schedule.getHandle("sweep").trigger("ALLOW_ALL");

test("metrics count runs, spend, durations and refusals, and name no repository", async () => {
  const project = await world.project({ daily_limit: 1 });
  await project.open();
  await project.concluded("failure");
  expect((await project.send("post", "/pulls/1/agent-review")).status).toBe(429);
  const [{ tokens }] = await project.runsReach(1, "ready");

  const text = await (await scrape()).text();
  expect(text.split("\n")).toEqual(
    expect.arrayContaining([
      'assay_runs_total{kind="review",state="ready"} 1',
      'assay_runs_total{kind="review",state="failed"} 0',
      `assay_tokens_total{kind="review"} ${tokens}`,
      'assay_run_duration_seconds_bucket{kind="review",le="3600"} 1',
      'assay_run_duration_seconds_count{kind="review"} 1',
      'assay_refusals_total{cause="daily"} 1',
      "assay_jail_queue_age_seconds 0",
      "assay_temporal_up 1",
    ]),
  );
  expect(text).not.toContain(project.name);

  const { config } = world.service.services;
  config.metricsToken = "made-up-token";
  expect([(await scrape()).status, (await scrape({ authorization: "Bearer made-up-token" })).status]).toEqual([
    401, 200,
  ]);
  config.metricsToken = null;
});

test("retention removes old transcripts and idle mirrors, and the pull request carries on", async () => {
  const project = await world.project({ analyzers: true });
  const { services, databaseUrl } = world.service;
  await project.open();
  await project.concluded("failure");
  const [run] = await project.runsReach(1, "ready");
  const { removeOldData } = createSweepSteps(services);
  await removeOldData();
  expect(await project.list("/tasks/1/transcript")).not.toEqual([]);

  await queryOnce(databaseUrl, "update runs set finished_at = finished_at - interval '91 days'");
  const oldDiffs = () =>
    queryOnce(
      databaseUrl,
      `select from run_data join runs on runs.id = run_id where snapshot is not null and workflow_id = '${run.workflow_id}'`,
    );
  await sweep();
  await eventually(async () => (await project.list("/tasks/1/transcript")).length === 0);
  expect(await project.runsReach(1, "ready")).toMatchObject([{ tokens: run.tokens }]);
  expect(await oldDiffs()).toHaveLength(1);
  const partsKept = () =>
    queryOnce(
      databaseUrl,
      `select part from outcomes join runs on id = run_id where workflow_id = '${run.workflow_id}'`,
    );
  expect(await partsKept()).toEqual([{ part: "analyze" }]);

  const mirrors = join(services.config.home, "mirrors");
  const [kept, ...idle] = readdirSync(mirrors);
  for (const name of idle) utimesSync(join(mirrors, name, "HEAD"), daysAgo(31), daysAgo(31));
  await tidyMirrors(services.config.home, daysAgo(30));
  expect(readdirSync(mirrors)).toEqual([kept]);
  await tidyMirrors(services.config.home, daysAgo(-1));
  expect(existsSync(join(mirrors, kept))).toBe(false);

  await project.concluded("success", await project.push({ "math.js": RIGHT }));
  expect(await project.findings()).toMatchObject([{ id: "F1", state: "fixed" }]);

  // The old diff was kept for that review to build on, and nothing needs it now.
  await removeOldData();
  expect(await oldDiffs()).toEqual([]);
  await project.send("patch", "/pulls/1", { state: "closed" });
  await removeOldData();
  expect(await partsKept()).toEqual([]);
});

test("the sweep concludes a run whose workflow is gone", async () => {
  const held = gated(honestReview);
  const project = await world.project({}, { review: held.script });
  const { temporal } = world.service.services;
  await project.open();
  const [run] = await project.runsReach(1, "running");
  await temporal.workflow.getHandle(`acme/${project.name}/pull/1`).terminate();
  await temporal.workflow.getHandle(run.workflow_id).terminate();
  await queryOnce(world.service.databaseUrl, "update runs set created_at = created_at - interval '1 hour'");
  await sweep();
  expect((await project.concluded("failure")).output.title).toBe("The run was ended from outside");
  held.open();
});
