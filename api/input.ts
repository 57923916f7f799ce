import { z } from "zod";
import { invalid } from "../domain/errors.ts";
import { shorten, storable } from "../domain/markdown/characters.ts";
import { decodeCursor } from "../infra/db/lists/page.ts";

/** Raw input. A use case parses it after its access check, so that every front end gets the same checks in the same order. */
export interface WithBody {
  body: unknown;
}
export interface WithQuery {
  query: unknown;
}

const nameOf = (path: PropertyKey[]) => shorten(storable(path.join(".")), 200);

function wording(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "unrecognized_keys") return "is not a known key";
  if (issue.code === "invalid_value") return `must be one of: ${issue.values.join(", ")}`;
  if (issue.code === "invalid_type")
    return issue.input === undefined ? "is required" : `must be of type ${issue.expected}`;
  if (issue.code === "too_small" && issue.origin !== "number" && issue.minimum === 1) return "must not be empty";
  if (issue.code !== "too_big" || issue.origin === "number") return undefined;
  return `must have at most ${issue.maximum.toLocaleString("en-US")} ${issue.origin === "string" ? "characters" : "items"}`;
}

function checkStorable(value: unknown, path: string[]): void {
  if (typeof value === "string" && storable(value) !== value) {
    throw invalid(nameOf(path), `\`${nameOf(path)}\` holds a NUL or half of a surrogate pair. Remove it.`);
  }
  if (typeof value !== "object" || value === null) return;
  for (const [key, item] of Object.entries(value)) {
    checkStorable(key, path);
    checkStorable(item, [...path, key]);
  }
}

/** Throws a 422 that names the first field at fault. What it returns is safe to store. */
export function parse<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value, { error: wording });
  if (result.success) {
    checkStorable(result.data, []);
    return result.data;
  }
  const [issue] = result.error.issues;
  const isStray = issue?.code === "unrecognized_keys" && issue.path.length === 0;
  const field = nameOf(isStray ? issue.keys.slice(0, 1) : (issue?.path ?? [])) || "body";
  throw invalid(field, `\`${field}\` ${issue?.message}.`);
}

export const requiredText = (max: number) => z.string().trim().min(1).max(max);
export const isId = (text: string) => z.uuid().safeParse(text).success;
export const LONG_TEXT = 65_536;

/** A whole number in a query string. */
export function queryNumber(max: number) {
  const hint = `must be a whole number from 1 to ${max.toLocaleString("en-US")}`;
  return z.coerce.number(hint).int(hint).min(1, hint).max(max, hint);
}

export function pageQuery<Key>(key: z.ZodType<Key>, defaultLimit = 100) {
  const cursor = z.string().transform((text, context) => {
    const result = key.safeParse(decodeCursor(text));
    if (!result.success) context.addIssue("must be the `next` of an earlier page of this list");
    return result.data;
  });
  return z.object({ limit: queryNumber(1000).default(defaultLimit), cursor: cursor.optional() });
}

export const numberedPage = pageQuery(z.int());
export const namedPage = pageQuery(z.string());
