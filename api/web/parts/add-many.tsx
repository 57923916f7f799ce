import { invalid } from "../../../domain/errors.ts";
import { countRepositories } from "../../../domain/wording.ts";
import { addRepositories, MAX_ADDED } from "../../use-cases/many-repositories.ts";
import { withoutLogins } from "../forms/posted.ts";
import { done, type Fields, type PageRequest } from "../page.ts";
import { refOf } from "../paths.ts";
import { Field, FoldedForm, Submit } from "./form.tsx";

const MAX_FAULTS_SHOWN = 10;

/** `hosts` has each connection's address by its id. */
export function AddMany({ hosts }: { hosts: Fields }) {
  return (
    <FoldedForm name="addMany" label="Add many repositories">
      <Field
        name="connection"
        label="Where they are"
        options={{ ...hosts, "": "Any git remote or local folder" }}
        value={Object.keys(hosts)[0]}
      />
      <Field
        name="repositories"
        label="Repositories"
        kind="address-area"
        hint={`Up to ${MAX_ADDED}, one a line. On a forge, owner/name. Otherwise an address or a path, whose last two parts name it.`}
        required
      />
      <Submit>Add them</Submit>
    </FoldedForm>
  );
}

function repositoryIn(line: string, connection: string | undefined) {
  if (connection) {
    const { owner, repo } = line.includes("/") ? refOf(line) : { owner: "", repo: line };
    return { connection, owner, name: repo };
  }
  const parts = line.split(/[/:]/).filter(Boolean);
  return { forge: "git", url: line, owner: parts.at(-2), name: parts.at(-1)?.replace(/\.git$/, "") };
}

/** The form can be sent again as it is, once the faults are mended: a repository that is there already is no fault. */
export async function addMany({ services, caller }: PageRequest, { connection, repositories: text = "" }: Fields) {
  const lines = text
    .split("\n")
    .map((line, index) => ({ number: index + 1, line: line.trim() }))
    .filter(({ line }) => line);
  const repositories = lines.map(({ line }) => repositoryIn(line, connection));
  const { items } = await addRepositories(services, caller, { body: { repositories } });
  const known = items.filter(({ error }) => error?.code === "repository_exists").length;
  const added = `Added ${countRepositories(items.filter(({ error }) => !error).length)}.`;
  const outcome = known > 0 ? `${added} Left out, as the name is taken: ${known}.` : added;
  const faults = items.flatMap(({ error }, index) =>
    error && error.code !== "repository_exists"
      ? [`Line ${lines[index]?.number}: ${withoutLogins(error.message)}`]
      : [],
  );
  if (faults.length === 0) return done(outcome);
  const more = faults.length > MAX_FAULTS_SHOWN ? [`And ${faults.length - MAX_FAULTS_SHOWN} more.`] : [];
  throw invalid("repositories", [outcome, ...faults.slice(0, MAX_FAULTS_SHOWN), ...more].join(" "));
}
