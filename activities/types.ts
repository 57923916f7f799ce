import type { createServiceActivities } from "./service-activities.ts";

export type { Look } from "./pull/look-at-pull.ts";
export type { Launch } from "./pull/start-run.ts";
export type Activities = ReturnType<typeof createServiceActivities>;
