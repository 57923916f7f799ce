import { type MergeRequest, type Note, typeOf } from "./merge-request.ts";
import type { Project } from "./project.ts";

export function projectEntity({ id, path, namespace, fullPath, access }: Project) {
  return { id, path, ...access, path_with_namespace: fullPath, namespace: { kind: "group", full_path: namespace } };
}

/** As in a list, which has no `diff_refs` or `head_pipeline`. */
export function requestEntity(request: MergeRequest) {
  const { project, opening, iid, title, description, labels, state, target, versions } = request;
  return {
    iid,
    title,
    description,
    labels,
    state,
    merge_user: state === "merged" ? opening.author : null,
    draft: title.startsWith("Draft:"),
    author: opening.author,
    source_branch: opening.source,
    target_branch: target,
    source_project_id: opening.forkOf ? project.id + 1_000_000 : project.id,
    target_project_id: project.id,
    sha: versions[0].head_commit_sha,
    web_url: `${project.instance.url}/${project.fullPath}/-/merge_requests/${iid}`,
  };
}

export function fullRequestEntity(request: MergeRequest) {
  const [{ base_commit_sha: base_sha, start_commit_sha: start_sha, head_commit_sha: head_sha }] = request.versions;
  const head_pipeline = request.headPipeline && request.project.pipelines.entity(request.headPipeline);
  return { ...requestEntity(request), diff_refs: { base_sha, start_sha, head_sha }, head_pipeline };
}

export function noteEntity(note: Note) {
  const { id, body, author, system, internal, createdAt, updatedAt, position, resolvable, resolved, resolution } = note;
  const thread = resolvable && { position, resolved, ...resolution };
  const dates = { created_at: createdAt.toISOString(), updated_at: (updatedAt ?? createdAt).toISOString() };
  return {
    id,
    type: typeOf(note),
    body,
    author,
    system,
    internal,
    confidential: internal,
    ...dates,
    resolvable,
    ...thread,
  };
}

export function discussionEntity(notes: Note[]) {
  return { id: notes[0].discussionId, individual_note: !notes[0].resolvable, notes: notes.map(noteEntity) };
}
