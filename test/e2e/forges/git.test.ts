import { afterAll, beforeAll } from "@jest/globals";
import { repositories } from "../../support/repository.ts";
import { ADMIN, addRepository, startService, type TestService } from "../../support/service.ts";
import { describeReviews } from "./behaviour.ts";
import { projectOn, SETTINGS } from "./support.ts";

const folders = repositories();
let service: TestService;
let count = 0;
beforeAll(async () => {
  service = await startService();
});
afterAll(async () => {
  await service?.stop();
  folders.remove();
});

/** A plain remote and our API, driven as a forge's repository is. */
function asRepository(git, path: string) {
  const admin = service.as(ADMIN);
  const list = async (route: string) => (await admin.get(`${path}${route}`)).body.items;
  return {
    async push(branch, files) {
      git.git("switch", "--quiet", "--detach", git.git("branch", "--list", branch) ? branch : "main");
      const sha = git.commit(files);
      git.git("branch", "--force", branch, sha);
      await admin.post(`${path}/sync`);
      return sha;
    },
    tip: async (branch) => git.git("rev-parse", branch),
    read: async (branch, file) => git.git("show", `${branch}:${file}`),
    openPull: async ({ by, head }) =>
      (await service.as(by).post(`${path}/pulls`, { title: head, head, base: "main" })).body.number,
    reviews: (number) => list(`/pulls/${number}/reviews`),
    comments: async (number) => [(await admin.get(`${path}/pulls/${number}/agent-review`)).body.summary_comment],
    async threads(number) {
      const all = await list(`/pulls/${number}/comments`);
      const under = (id) => all.filter((comment) => comment.in_reply_to_id === id);
      return under(null).map((root) => ({ ...root, replies: under(root.id) }));
    },
    checks: async (sha) =>
      (await list(`/commits/${sha}/check-runs`)).map(({ name, conclusion, output: { title } }) => {
        return { name, title, state: { null: "pending", success: "passed" }[conclusion] ?? "failed" };
      }),
  };
}

/** The route that stands for a command. */
async function say(pull: string, by: string, words: string) {
  const person = service.as(by);
  const [name, ...rest] = words.split(" ");
  const routes = {
    dismiss: () => person.patch(`${pull}/findings/${rest[0]}`, { state: "dismissed", reason: rest.slice(1).join(" ") }),
    override: () => person.post(`${pull}/override`, { reason: rest.join(" ") }),
    full: () => person.post(`${pull}/agent-review`),
  };
  return (await routes[name]()).body.message;
}

describeReviews({
  async project(settings = {}) {
    const git = folders.create();
    git.commit({ "README.md": "A shop\n" });
    const path = await addRepository(service, `shop${++count}`, git.folder, SETTINGS);
    for (const [login, permission] of Object.entries({ alice: "write", root: "admin" }))
      await service.as(ADMIN).put(`${path}/collaborators/${login}`, { permission });
    const project = await projectOn(service, asRepository(git, path), path, settings);
    return { ...project, say: (by, words) => say(`${path}/pulls/1`, by, words) };
  },
});
