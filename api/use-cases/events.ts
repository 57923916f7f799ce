import { z } from "zod";
import type { Services } from "../../app/services.ts";
import { EVENT_ACTIONS, ROUTINE_ACTIONS } from "../../domain/events.ts";
import { pageOfEvents } from "../../infra/db/lists/events.ts";
import { authorizeInstance, type Caller } from "../access.ts";
import { numberedPage, parse, requiredText, type WithQuery } from "../input.ts";
import { showPage, timeView } from "../views/common.ts";

export const eventsQuery = numberedPage.extend({
  actor: requiredText(300).optional(),
  action: z
    .enum(EVENT_ACTIONS)
    .optional()
    .describe(`Without it, ${ROUTINE_ACTIONS.join(" and ")} are listed only for one pull request`),
  target: requiredText(1000).optional().describe("A repository also matches its pull requests and tasks"),
});

const values = z.record(z.string(), z.unknown()).nullable();
export const eventView = z.object({
  id: z.int(),
  actor: z.string().nullable().describe("A login. Null for Assay itself, and for the command line on the server."),
  action: z.enum(EVENT_ACTIONS),
  target: z.string(),
  before: values,
  after: values,
  at: timeView,
});

export async function listEvents(services: Services, caller: Caller, { query }: WithQuery) {
  authorizeInstance(services, caller, "readEvents");
  const page = await pageOfEvents(services.db, parse(eventsQuery, query));
  return showPage(page, ({ at, ...event }) => eventView.parse({ ...event, at: at.toISOString() }));
}
