import { accountRoutes } from "./account-routes.ts";
import { connectionRoutes } from "./connection-routes.ts";
import { eventRoutes } from "./event-routes.ts";
import { peopleRoutes } from "./people-routes.ts";
import { pullRoutes } from "./pull-routes.ts";
import { removalRoutes } from "./removal-routes.ts";
import { repositoryRoutes } from "./repository-routes.ts";
import type { Route } from "./route.ts";
import { settingsRoutes } from "./settings-routes.ts";
import { sharingRoutes } from "./sharing-routes.ts";
import { taskRoutes } from "./task-routes.ts";
import { usageRoutes } from "./usage-routes.ts";

export const ROUTES: Route[] = [
  ...accountRoutes,
  ...peopleRoutes,
  ...connectionRoutes,
  ...eventRoutes,
  ...repositoryRoutes,
  ...removalRoutes,
  ...settingsRoutes,
  ...usageRoutes,
  ...pullRoutes,
  ...taskRoutes,
  ...sharingRoutes,
];
