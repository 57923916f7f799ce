import { eventually } from "../adapter.ts";
import type { Site } from "./site.ts";

/** A job as Gitea Actions hands it to a runner. */
export interface GiteaJob {
  workflow: string;
  /** What `${{ github }}` holds. */
  context: Record<string, string>;
  secrets: Record<string, string>;
}

/** Registers as a runner and takes the next job. Its token works for as long as the job is not reported as ended. */
export async function takeJob(site: Site): Promise<GiteaJob> {
  async function call(method: string, body: object, headers = {}) {
    const response = await fetch(`${site.url}/api/actions/runner.v1.RunnerService/${method}`, {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${method}: ${response.status} ${await response.text()}`);
    return response.json();
  }
  const { token } = await site.api("POST /admin/actions/runners/registration-token");
  const { runner } = await call("Register", { name: "tests", token, labels: ["ubuntu-latest"] });
  const identity = { "x-runner-uuid": runner.uuid, "x-runner-token": runner.token };
  const task = await eventually("a job", async () => (await call("FetchTask", {}, identity)).task);
  return { ...task, workflow: Buffer.from(task.workflowPayload, "base64").toString() };
}
