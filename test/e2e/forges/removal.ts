import { expect, test } from "@jest/globals";
import { findRepositoryByName } from "../../../infra/db/lists/repositories.ts";
import { ADMIN, eventually } from "../../support/service.ts";
import { bodyOf, RIGHT, runningIn } from "../life-support.ts";
import { containing } from "./support.ts";

/** The forge keeps its webhook and Assay's comments when a repository is removed. */
export function describeRemoval(on) {
  test("a repository is removed while pushes arrive, and its open pull request is reviewed once it is added again", async () => {
    const { services } = on.service;
    const { repository, path, open, checked } = await on.project();
    const { number, sha } = await open();
    await checked(sha, "failed");
    const { slug } = await findRepositoryByName(services.db, repository.owner, repository.name);

    await repository.push("feature", { "before.js": RIGHT });
    await Promise.all([
      bodyOf(on.service.as(ADMIN).delete(path), 204),
      repository.push("feature", { "during.js": RIGHT }),
    ]);
    const unwatched = await repository.push("feature", { "after.js": RIGHT });
    await eventually(async () => {
      await services.temporal.schedule.getHandle("sweep").trigger();
      expect(await runningIn(on.service, slug)).toEqual([]);
    });
    await bodyOf(on.service.as(ADMIN).get(path), 404);
    expect(await repository.checks(unwatched)).toEqual([]);

    await on.add(repository);
    await checked(await repository.push("feature", { "again.js": RIGHT }), "failed");
    expect(await repository.comments(number)).toMatchObject([{ body: containing("add subtracts") }]);
  });
}
