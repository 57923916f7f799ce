import { existsSync, mkdirSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, expect, test } from "@jest/globals";
import { daysAgo } from "../../../infra/config/config.ts";
import { mirrorOf } from "../../../infra/git/mirror.ts";
import { Remote } from "../../../infra/git/remote.ts";
import { tidyMirrors } from "../../../infra/git/tidy-mirrors.ts";
import { repositories } from "../../support/repository.ts";

const repos = repositories();
afterAll(repos.remove);

async function mirrorWithMain() {
  const source = repos.withChange({ a: "1" }, { a: "2" });
  const home = repos.folder();
  const mirror = mirrorOf(home, "shop");
  const fetch = (sha: string) => mirror.ensureCommits([sha], async () => new Remote(source.folder));
  const [main, feature] = ["main", "feature"].map((branch) => source.git("rev-parse", branch));
  await fetch(main);
  return { home, mirror, fetch, main, feature };
}

test("the lock of a killed fetch does not bar its commit", async () => {
  const { mirror, fetch, feature } = await mirrorWithMain();
  writeFileSync(join(mirror.folder, `refs/kept/${feature}.lock`), "");
  await fetch(feature);
  expect(await mirror.kept([feature])).toEqual([feature]);
});

test("tidying removes what killed commands left, and spares what a running one may use", async () => {
  const { home, mirror, main } = await mirrorWithMain();
  const old = ["../tmp-a/HEAD", "tmp-b/index", "packed-refs.lock", "shallow.lock", "objects/pack/tmp_pack_c"];
  const fresh = ["../tmp-d/HEAD", "tmp-e/index", "objects/pack/tmp_pack_f"];
  const at = (path: string) => join(mirror.folder, path);
  for (const file of [...old, ...fresh].map(at)) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, "");
  }
  for (const path of old) utimesSync(at(path.replace(/\/(HEAD|index)$/, "")), daysAgo(1), daysAgo(1));
  await tidyMirrors(home, daysAgo(30));
  expect([...old, ...fresh].filter((path) => existsSync(at(path)))).toEqual(fresh);
  expect(await mirror.kept([main])).toEqual([main]);
});
