import { found, Refusal, type User } from "./instance.ts";
import type { MergeRequest } from "./merge-request.ts";
import type { Project } from "./project.ts";

const STATES = ["pending", "running", "success", "failed", "canceled", "skipped"];

interface Pipeline {
  id: number;
  project_id: number;
  sha: string;
  ref: string;
}

interface StatusPost {
  state: string;
  name?: string;
  ref?: string;
  pipeline_id?: number;
  description?: string;
  target_url?: string;
}

/** A project's pipelines, and the commit statuses that are jobs in them. */
export class Pipelines {
  private readonly pipelines: Pipeline[] = [];
  private readonly statuses = [];

  constructor(private readonly project: Project) {}

  start(sha: string, ref: string): Pipeline {
    const pipeline = { id: this.project.instance.nextId(), project_id: this.project.id, sha, ref };
    this.pipelines.push(pipeline);
    return pipeline;
  }

  headOf({ versions, iid, opening }: MergeRequest): Pipeline | null {
    const on = (ref: string) =>
      this.pipelines.findLast((each) => each.sha === versions[0].head_commit_sha && each.ref === ref);
    return opening.forkOf ? null : (on(`refs/merge-requests/${iid}/head`) ?? on(opening.source) ?? null);
  }

  /** The last of each name in each pipeline. */
  latest(sha: string) {
    const all = this.statuses.filter((each) => each.sha === sha);
    return [...new Map(all.map((each) => [`${each.pipeline_id} ${each.name}`, each])).values()];
  }

  post(author: User, sha: string, { state, name = "default", description, target_url, ...place }: StatusPost) {
    if (!STATES.includes(state)) throw new Refusal(400, "state does not have a valid value");
    for (const [field, value] of Object.entries({ description, target_url })) {
      if (value?.length > 255) throw new Refusal(400, { [field]: ["is too long (maximum is 255 characters)"] });
    }
    const { id: pipeline_id, ref } = this.pipelineFor(sha, place);
    const active = this.latest(sha).find(
      (each) => each.pipeline_id === pipeline_id && each.name === name && ["pending", "running"].includes(each.status),
    );
    if (active && (state === "pending" || state === active.status)) {
      const event = state === "pending" ? "enqueue" : "run";
      throw new Refusal(400, `Cannot transition status via :${event} from :${active.status}`);
    }
    const fields = { status: state, description: description ?? null, target_url: target_url ?? null };
    if (!active) this.statuses.push({ id: this.project.instance.nextId(), sha, ref, name, pipeline_id, author });
    return Object.assign(active ?? this.statuses.at(-1), fields);
  }

  private pipelineFor(sha: string, { ref, pipeline_id }: Pick<StatusPost, "ref" | "pipeline_id">): Pipeline {
    const { repository } = this.project;
    const matching = this.pipelines.findLast(
      (each) => each.sha === sha && each.ref === (ref ?? each.ref) && each.id === (pipeline_id ?? each.id),
    );
    if (matching || pipeline_id) return found(matching, "Pipeline for pipeline_id, sha and ref");
    if (!repository.hasCommit(sha)) throw new Refusal(404, "404 Commit Not Found");
    const branch = () => repository.git(["branch", "--format=%(refname:short)", "--contains", sha]).match(/.+/)?.[0];
    return this.start(sha, found(ref ?? branch(), "References for commit"));
  }
}
