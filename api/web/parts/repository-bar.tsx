import { allows } from "../../../domain/access.ts";
import { rewordForPage } from "../forms/faults.tsx";
import type { RepositoryView } from "../page.ts";
import { repositoryPath, settingsPath } from "../paths.ts";

export const mayWrite = (repository: RepositoryView | null) => allows(repository?.permission ?? null, "write");

export function RepositoryBar({ repository, current }: { repository: RepositoryView; current?: string }) {
  const ref = { owner: repository.owner, repo: repository.name };
  const home = repositoryPath(ref);
  const tabs = {
    Overview: home,
    Tasks: `${home}/tasks`,
    Settings: settingsPath(ref),
    People: `${home}/settings/collaborators`,
    ...(repository.permission === "admin" && { Manage: `${home}/settings/manage` }),
  };
  return (
    <>
      <nav class="tabs" aria-label="Repository">
        <strong>{repository.full_name}</strong>
        {Object.entries(tabs).map(([label, href]) => (
          <a href={href} aria-current={label === current ? "page" : undefined}>
            {label}
          </a>
        ))}
      </nav>
      {repository.problem && (
        <p class="notice bad">
          <strong>Assay cannot reach this repository.</strong> {rewordForPage(repository.problem)}{" "}
          {repository.forge === "git"
            ? "Then choose Fetch now on the overview."
            : "An instance admin can check the connection, and replace its credentials, under Set up."}
        </p>
      )}
    </>
  );
}
