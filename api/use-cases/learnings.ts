import { z } from "zod";
import type { Services } from "../../app/services.ts";
import { pageOfLearnings, removeLearning } from "../../infra/db/learnings.ts";
import { authorizeRepository, type Caller, notFound, type RepositoryRef } from "../access.ts";
import { isId, numberedPage, parse, type WithQuery } from "../input.ts";
import { loginView, showPage, timeView } from "../views/common.ts";

export const learningView = z.object({
  id: z.uuid(),
  text: z.string().describe("The person's own words, as plain text"),
  path: z.string().nullable().describe("Null for one from `remember`, which holds for the whole repository"),
  pull: z.int(),
  finding: z.string().nullable(),
  created_by: loginView,
  created_at: timeView,
});

export async function listLearnings(services: Services, caller: Caller, input: RepositoryRef & WithQuery) {
  const { repository } = await authorizeRepository(services, caller, input, "readLearnings");
  const page = await pageOfLearnings(services.db, repository.id, parse(numberedPage, input.query));
  return showPage(page, ({ learning: { id, text, path, findingNumber, by, createdAt }, pullNumber }) => ({
    id,
    text,
    path,
    pull: pullNumber,
    finding: findingNumber === null ? null : `F${findingNumber}`,
    created_by: { login: by },
    created_at: createdAt.toISOString(),
  }));
}

export async function deleteLearning(services: Services, caller: Caller, input: RepositoryRef & { id: string }) {
  const { repository } = await authorizeRepository(services, caller, input, "deleteLearning");
  if (!isId(input.id) || !(await removeLearning(services.db, repository.id, input.id, caller.user.login)))
    throw notFound("learning");
}
