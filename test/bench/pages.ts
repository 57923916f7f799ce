import { setTimeout as sleep } from "node:timers/promises";
import { createApp } from "../../api/app.ts";
import { listen } from "../../api/http/listener.ts";
import { createPull } from "../../api/use-cases/pulls.ts";
import type { Services } from "../../app/services.ts";
import { isActive } from "../../domain/run.ts";
import { addSignInLink } from "../../infra/db/credentials.ts";
import { runs } from "../../infra/db/schema/tasks.ts";
import { TranscriptWriter } from "../../infra/db/transcript.ts";
import { ensureUser } from "../../infra/db/users.ts";
import { startBrowser } from "../support/browser.ts";
import { type Benchmark, type Context, interleaved, timed } from "./benchmark.ts";
import { fileOf } from "./instant-review.ts";
import { withInstantService } from "./instant-service.ts";

const ROUNDS = 9;
const SMALL = { files: 3, lines: 100 };

const filesOf = (count: number) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`src/${index % 50}/${index}.js`, fileOf(index)]));

async function bothRuns({ db }: Services) {
  for (const deadline = Date.now() + 600_000; Date.now() < deadline; await sleep(200)) {
    const all = await db.select().from(runs).orderBy(runs.createdAt);
    if (all.length === 2 && !all.some(({ state }) => isActive(state))) return all;
  }
  throw new Error("The second review did not end.");
}

async function print({ db }: Services, runId: string, lines: number) {
  const writer = new TranscriptWriter(db, runId, console.error);
  for (let line = 0; line < lines; line++)
    writer.write("stdout", `read_file src/${line}.js: 40 lines, nothing of note\n`);
  await writer.flush();
}

/** Pull request and task 1 are small, and 2 are as large as asked. `marker` is what a page must show to count. */
function compare(context: Context, large: typeof SMALL, page: "pull" | "tasks", marker: string) {
  const git = context.repos.withChange({ "README.md": "Values\n" }, filesOf(SMALL.files));
  git.branch("large", "main");
  git.commit(filesOf(large.files), "Add many files");
  return withInstantService(context, git.folder, async ({ services }) => {
    const user = await ensureUser(services.db, "you");
    const body = { title: "Many values", head: "large", base: "main" };
    await createPull(services, { user, via: "session", scope: "admin" }, { owner: "sample", repo: "shop", body });
    const [first, second] = await bothRuns(services);
    await print(services, first.id, SMALL.lines);
    await print(services, second.id, large.lines);
    const browser = await startBrowser();
    const listener = await listen({ host: "127.0.0.1", port: 0 });
    try {
      listener.serve(createApp(services).callback());
      const url = `http://127.0.0.1:${listener.port}`;
      const tab = await browser.open(url);
      await tab.goto(await addSignInLink(services.db, url, user.id));
      const opening = (number: number) => async () => {
        const ms = await timed(() => tab.goto(`/sample/shop/${page}/${number}`));
        await tab.locator(marker).first().waitFor();
        return ms;
      };
      return await interleaved(ROUNDS, opening(2), opening(1));
    } finally {
      await browser.close();
      await listener.close();
    }
  });
}

const WITHIN_THREE = {
  unit: "ms",
  target: "at most 3x",
  meetsTarget: ({ measured, baseline }) => measured <= baseline * 3,
} as const;

export const pullPage: Benchmark = {
  ...WITHIN_THREE,
  name: "pull_page",
  what: "opening a pull request of 3,000 files",
  against: "3 files",
  run: (context) => compare(context, { ...SMALL, files: 3000 }, "pull", ".line"),
};

export const transcriptPage: Benchmark = {
  ...WITHIN_THREE,
  name: "transcript_page",
  what: "opening a transcript of 100,000 lines",
  against: "100 lines",
  run: (context) => compare(context, { ...SMALL, lines: 100_000 }, "tasks", ".transcript span"),
};
