import { z } from "zod";
import type { Services } from "../../app/services.ts";
import { type TimelineEntry, timelineOf } from "../../domain/pull/timeline.ts";
import { listPullEvents } from "../../infra/db/events.ts";
import { pageOf } from "../../infra/db/lists/page.ts";
import type { Pull } from "../../infra/db/schema/pulls.ts";
import { listTimelineRuns } from "../../infra/db/timeline.ts";
import { authorizePull, type Caller, type NumberedRef } from "../access.ts";
import { pageQuery, parse, type WithQuery } from "../input.ts";
import { byLogin, loginView, showPage, timeView } from "../views/common.ts";

export const timelineQuery = pageQuery(z.int().min(0));

export const timelineView = z.object({
  at: timeView,
  actor: loginView.nullable().describe("Null where Assay acted by itself, or does not know who did"),
  action: z.string(),
  text: z.string().describe("A sentence of plain text"),
  reason: z.string().nullable().describe("The actor's own words: a reason, instructions or feedback"),
  commit: z.string().nullable(),
  finding: z.string().nullable(),
  task: z.int().nullable(),
  conclusion: z.enum(["success", "failure"]).nullable().describe("Of a review or a fix, when it ended"),
});

function showEntry(entry: TimelineEntry): z.infer<typeof timelineView> {
  const { at, actor, action, text, reason, commit = null, finding = null, task = null, conclusion = null } = entry;
  const told = { action, text: actor ? `${actor} ${text}` : text, reason: reason || null };
  return { at: at.toISOString(), actor: byLogin(actor), ...told, commit, finding, task, conclusion };
}

export async function readTimeline({ db }: Services, pull: Pull) {
  const [runs, events] = await Promise.all([listTimelineRuns(db, pull.id), listPullEvents(db, pull.id)]);
  return { runs, entries: timelineOf(pull, runs, events) };
}

export async function listTimeline(services: Services, caller: Caller, input: NumberedRef & WithQuery) {
  const { pull } = await authorizePull(services, caller, input, "read");
  const { limit, cursor = 0 } = parse(timelineQuery, input.query);
  const numbered = (await readTimeline(services, pull)).entries.map((entry, index) => ({ entry, number: index + 1 }));
  const rest = { limit: async (count: number) => numbered.slice(cursor, cursor + count) };
  return showPage(await pageOf(rest, { limit }, ({ number }) => number), ({ entry }) => showEntry(entry));
}
