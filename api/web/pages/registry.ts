import type { Page } from "../page.ts";
import { accountPage } from "./account.tsx";
import { auditLogPage } from "./audit-log.tsx";
import { collaboratorsPage } from "./collaborators.tsx";
import { instancePage } from "./instance.tsx";
import { manageRepositoryPage } from "./manage-repository.tsx";
import { newTaskPage } from "./new-task.tsx";
import { peoplePage } from "./people.tsx";
import { pullPage } from "./pull.tsx";
import { newPullPage, repositoryPage } from "./repository.tsx";
import { settingsPage } from "./settings.tsx";
import { setupPage } from "./setup.tsx";
import { taskPage } from "./task.tsx";
import { tasksPage } from "./tasks.tsx";
import { todayPages } from "./today.tsx";
import { usagePage } from "./usage.tsx";

/** Every page. The first whose path matches is used. */
export const PAGES: Page[] = [
  ...todayPages,
  setupPage,
  accountPage,
  peoplePage,
  instancePage,
  auditLogPage,
  usagePage,
  repositoryPage,
  newPullPage,
  pullPage,
  tasksPage,
  newTaskPage,
  taskPage,
  settingsPage,
  collaboratorsPage,
  manageRepositoryPage,
];
