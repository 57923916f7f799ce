/** Holds, as JSON, what one of Assay's own programs must add to its variables for a command of the repository. */
export const REPOSITORY_VARIABLES = "ASSAY_REPOSITORY_VARIABLES";

export function repositoryVariables(): Record<string, string> {
  return JSON.parse(process.env[REPOSITORY_VARIABLES] ?? "{}");
}
