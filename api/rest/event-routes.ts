import { eventsQuery, eventView, listEvents } from "../use-cases/events.ts";
import { listView } from "../views/common.ts";
import { route } from "./route.ts";

export const eventRoutes = [
  route("GET", "/instance/events", listEvents, {
    summary: "Read the audit log, newest first",
    query: eventsQuery,
    response: listView(eventView),
  }),
];
