import { repositoryUrl } from "../../domain/links.ts";
import type { RepositoryRef } from "../access.ts";

export const repositoryPath = ({ owner, repo }: RepositoryRef) => repositoryUrl("", { owner, name: repo });
export const pullPath = (ref: RepositoryRef, number: number) => `${repositoryPath(ref)}/pull/${number}`;
export const taskPath = (ref: RepositoryRef, number: number) => `${repositoryPath(ref)}/tasks/${number}`;
export const settingsPath = (ref: RepositoryRef) => `${repositoryPath(ref)}/settings/agent-review`;

/** An owner may hold slashes, and a name cannot. */
export function refOf(fullName: string): RepositoryRef {
  const slash = fullName.lastIndexOf("/");
  return { owner: fullName.slice(0, slash), repo: fullName.slice(slash + 1) };
}

export function withQuery(path: string, query: Record<string, string | number | undefined>): string {
  const given = Object.entries(query).flatMap(([name, value]): [string, string][] =>
    value === undefined ? [] : [[name, String(value)]],
  );
  return given.length > 0 || path === "" ? `${path}?${new URLSearchParams(given)}` : path;
}
