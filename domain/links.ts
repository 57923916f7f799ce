export interface RepositoryName {
  owner: string;
  name: string;
}

export function fullName({ owner, name }: RepositoryName): string {
  return `${owner}/${name}`;
}

/** GitLab's nested groups stay one segment. */
export function repositoryUrl(publicUrl: string, { owner, name }: RepositoryName): string {
  return `${publicUrl}/${encodeURIComponent(owner)}/${encodeURIComponent(name)}`;
}

export function pullUrl(publicUrl: string | null, repository: RepositoryName, number: number): string | null {
  return publicUrl && `${repositoryUrl(publicUrl, repository)}/pull/${number}`;
}

export function taskUrl(publicUrl: string, repository: RepositoryName, number: number): string {
  return `${repositoryUrl(publicUrl, repository)}/tasks/${number}`;
}

/** Where Assay's listener shows Temporal's web UI. No repository's owner can be called `-`. */
export const TEMPORAL_UI_PATH = "/-/temporal";
