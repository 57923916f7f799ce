import type { Client, Connection } from "@temporalio/client";
import { defineSearchAttributeKey, type SearchAttributePair } from "@temporalio/common";
import { messageOf, UserError } from "../../domain/errors.ts";
import type { RepositoryName } from "../../domain/links.ts";
import { fullName } from "../../domain/links.ts";

export const REPOSITORY_ATTRIBUTE = defineSearchAttributeKey("AssayRepository", "KEYWORD");
export const PULL_ATTRIBUTE = defineSearchAttributeKey("AssayPullRequest", "INT");

export function searchAttributesOf(repository: RepositoryName, pullNumber: number | null): SearchAttributePair[] {
  return [
    { key: REPOSITORY_ATTRIBUTE, value: fullName(repository) },
    ...(pullNumber === null ? [] : [{ key: PULL_ATTRIBUTE, value: pullNumber }]),
  ];
}

/** The server's codes for the two types. */
const TYPE_CODES = { [REPOSITORY_ATTRIBUTE.name]: 2, [PULL_ATTRIBUTE.name]: 3 };

/** Tries a search by them first, since on Temporal Cloud only an operator may add them. */
export async function ensureSearchAttributes(temporal: Client, namespace: string): Promise<void> {
  const query = `${REPOSITORY_ATTRIBUTE.name} = "" AND ${PULL_ATTRIBUTE.name} = 0`;
  const exist = () =>
    temporal.workflow.count(query).then(
      () => true,
      () => false,
    );
  if (await exist()) return;
  const { connection } = temporal;
  try {
    if (!("operatorService" in connection)) throw new Error("the connection has no operator service");
    await (connection as Connection).operatorService.addSearchAttributes({ namespace, searchAttributes: TYPE_CODES });
  } catch (error) {
    if (await exist()) return;
    throw new UserError(
      `Temporal's search attributes could not be added (${messageOf(error)}). Add ${REPOSITORY_ATTRIBUTE.name} (Keyword) and ${PULL_ATTRIBUTE.name} (Int) to the namespace ${namespace}.`,
    );
  }
}
