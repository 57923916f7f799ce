import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, jest } from "@jest/globals";
import type { Durations } from "../../infra/config/config.ts";
import { answer, type Reply, type Turn } from "../support/provider.ts";
import { type Files, repositories } from "../support/repository.ts";
import { ADMIN, addRepository, eventually, startService, type TestService } from "../support/service.ts";

export const WRONG = "export const add = (a, b) => a - b;\n";
export const RIGHT = "export const add = (a, b) => a + b;\n";
export const BUG = { path: "math.js", line: 1, severity: "blocking", title: "add subtracts", body: "add(2, 1) is 1." };
export const NIT = { path: "README.md", line: 1, severity: "not_blocking", title: "Document it", body: "No word yet." };

/**
 * The agent is a shell that runs whatever the model answers to its prompt, so a test can make it do anything.
 * It avoids `fetch`, whose first call costs several times as much as Node's start.
 */
export const agentFor = (model: string) => `set -o pipefail; node -e '
  const messages = [{ role: "user", content: fs.readFileSync(0, "utf8") }];
  const headers = { "x-api-key": process.env.ANTHROPIC_API_KEY, "anthropic-version": "2023-06-01", "content-type": "application/json" };
  http
    .request(process.env.ANTHROPIC_BASE_URL + "/v1/messages", { method: "POST", headers }, async (reply) =>
      console.log(JSON.parse(Buffer.concat(await reply.toArray())).content[0].text))
    .end(JSON.stringify({ model: "${model}", max_tokens: 1000, messages }));
' | bash`;

export const says = (review = {}) => `cat <<'END'\n${answer(review)}\nEND\n`;
export const writes = (path: string, text: string) => `mkdir -p "$(dirname ${path})"; printf %s '${text}' > ${path}\n`;

type Script = (prompt: string, turn?: Turn) => string | Reply | Promise<string | Reply>;

/** Finds the bug while it is there, and then calls it fixed. */
export const honestReview: Script = (prompt) =>
  `if grep -q 'a - b' math.js; then ${says({ findings: [BUG] })} else ${says({ fixed: prompt.includes("- F1:") ? ["F1"] : [] })} fi`;

/** Holds back a script's answers until `open` is called. */
export function gated(script: Script) {
  let open: () => void;
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { open, script: (prompt: string) => opened.then(() => script(prompt)) };
}

export async function bodyOf(request, status: number) {
  const reply = await request;
  expect(reply).toMatchObject({ status });
  return reply.body;
}

let pollers = 0;

/** The more tests poll, the longer each pauses, since they take their time from the service's process. */
async function until(read, gist, expected: string) {
  pollers++;
  try {
    for (const deadline = Date.now() + 180_000; ; await sleep(200 * pollers)) {
      const value = await read();
      if (gist(value) === expected) return value;
      if (Date.now() > deadline) throw new Error(`Expected ${expected}, but got ${JSON.stringify(value, null, 2)}`);
    }
  } finally {
    pollers--;
  }
}

/** One service for the file's tests, and a repository for each. */
export function useService(durations: Partial<Durations> = {}) {
  // Tests that run side by side each take as long as all of them.
  jest.setTimeout(400_000);
  const folders = repositories();
  const models = new Map<string, Script>();
  const world = { service: null as TestService, project };
  beforeAll(async () => {
    world.service = await startService({
      durations: { sweepSeconds: 86_400, ...durations },
      async script(turn) {
        const reply = await models.get(turn.model)(turn.prompt, turn);
        return typeof reply === "string" ? { text: reply } : reply;
      },
    });
  });
  afterAll(async () => {
    await world.service?.stop();
    folders.remove();
  });

  async function project(settings = {}, scripts: { review?: Script; fix?: Script } = {}) {
    const name = `shop${models.size}`;
    const model = { review: honestReview, fix: (() => writes("math.js", RIGHT)) as Script, ...scripts };
    const prompts = { review: [] as string[], fix: [] as string[] };
    models.set(name, (prompt, turn) => {
      const job = prompt.startsWith("You are fixing") ? "fix" : "review";
      prompts[job].push(prompt);
      return model[job](prompt, turn);
    });
    const agent =
      "runtime" in settings && settings.runtime === "builtin" ? { model: name } : { command: agentFor(name) };
    const all = { runtime: "custom", ...agent, ...settings };
    return { ...(await projectIn(world.service, folders, name, all)), name, model, prompts };
  }
  return world;
}

/** A repository whose branch `feature` has the bug. No branch is checked out, so that each can be pushed to. */
export async function projectIn(service: TestService, folders, name: string, settings) {
  const git = folders.withChange({ "README.md": "A shop\n" }, { "math.js": WRONG });
  git.git("switch", "--quiet", "--detach");
  const path = await addRepository(service, name, git.folder, settings);
  const admin = service.as(ADMIN);
  const get = (route: string) => bodyOf(admin.get(`${path}${route}`), 200);
  const tip = (branch = "feature") => git.git("rev-parse", branch);
  const check = async (sha = tip()) => (await get(`/commits/${sha}/check-runs`)).items[0];
  const sync = async () => expect((await admin.post(`${path}/sync`)).status).toBeLessThan(300);

  function commit(files: Files, branch = "feature", from = branch) {
    git.git("switch", "--quiet", "--detach", from);
    const sha = git.commit(files);
    git.git("branch", "--force", branch, sha);
    return sha;
  }

  return {
    git,
    path,
    settings,
    get,
    tip,
    check,
    sync,
    commit,
    send: (method: string, route: string, body = {}, as = admin) => as[method](`${path}${route}`, body),
    open: (pull = {}, as = admin) =>
      bodyOf(as.post(`${path}/pulls`, { title: "Add add", head: "feature", base: "main", ...pull }), 201),
    async push(files: Files, from = "feature") {
      const sha = commit(files, "feature", from);
      await sync();
      return sha;
    },
    async member(login: string, permission: string) {
      await service.as(login).get("/user");
      expect((await admin.put(`${path}/collaborators/${login}`, { permission })).status).toBeLessThan(300);
      return service.as(login);
    },
    async agent() {
      const { login, token } = await bodyOf(admin.post("/agents", { login: `${name}-bot`, name: "Bot" }), 201);
      await admin.put(`${path}/collaborators/${login}`, { permission: "write" });
      return service.withToken(token);
    },
    concluded: (conclusion: string, sha = tip()) =>
      until(
        () => check(sha),
        (found) => found?.conclusion,
        conclusion,
      ),
    /** Waits until the task's runs are in these states. */
    runsReach: (task: number, ...states: string[]) =>
      until(
        async () => (await admin.get(`${path}/tasks/${task}`)).body.runs,
        (runs) => runs?.map(({ state }) => state).join(),
        states.join(),
      ),
    list: async (route: string) => (await get(route)).items,
    findings: async () => (await get("/pulls/1/agent-review")).findings,

    /** Waits until the workflow has acted on all that it was told, so that a test can say what did not happen. */
    async idle(pull = 1) {
      const { workflow } = service.services.temporal;
      const workflowId = `acme/${name}/pull/${pull}`;
      await eventually(async () => {
        const { raw } = await workflow.getHandle(workflowId).describe();
        return !raw.pendingWorkflowTask && raw.pendingActivities.length + raw.pendingChildren.length === 0;
      });
    },
  };
}

/** The ids of a repository's workflows that have not ended. */
export async function runningIn(service: TestService, slug: string): Promise<string[]> {
  const ids = [];
  for await (const { workflowId } of service.services.temporal.workflow.list({
    query: 'ExecutionStatus = "Running"',
  }))
    if (workflowId.startsWith(`${slug}/`)) ids.push(workflowId);
  return ids;
}
