import { z } from "zod";
import { type FieldFault, faultsOf, invalidFields } from "../domain/errors.ts";
import { shorten, storable } from "../domain/markdown/characters.ts";
import { decodeCursor } from "../infra/db/lists/page.ts";

/** Raw input. A use case parses it after its access check, so that every front end gets the same checks in the same order. */
export interface WithBody {
  body: unknown;
}
export interface WithQuery {
  query: unknown;
}

const MAX_FAULTS = 50;

const nameOf = (path: PropertyKey[]) => shorten(storable(path.join(".")), 200);

function wording(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "unrecognized_keys") return "is not a known key";
  if (issue.code === "invalid_value") return `must be one of: ${issue.values.join(", ")}`;
  if (issue.code === "invalid_type")
    return issue.input === undefined ? "is required" : `must be of type ${issue.expected}`;
  if (issue.code === "too_small" && issue.origin === "number")
    return `must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum.toLocaleString("en-US")}`;
  if (issue.code === "too_small" && issue.minimum === 1) return "must not be empty";
  if (issue.code !== "too_big") return undefined;
  const most = issue.maximum.toLocaleString("en-US");
  if (issue.origin === "number") return `must be ${issue.inclusive ? "at most" : "less than"} ${most}`;
  return `must have at most ${most} ${issue.origin === "string" ? "characters" : "items"}`;
}

function faultAt(path: PropertyKey[], message: string): FieldFault {
  const field = nameOf(path) || "body";
  return { field, message: `\`${field}\` ${message}.` };
}

function faultsIn(issue: z.core.$ZodIssue): FieldFault[] {
  const isStray = issue.code === "unrecognized_keys" && issue.path.length === 0;
  const paths = isStray ? issue.keys.slice(0, MAX_FAULTS).map((key) => [key]) : [issue.path];
  return paths.map((path) => faultAt(path, issue.message));
}

function unstorableIn(value: unknown, path: string[]): FieldFault[] {
  if (typeof value === "string" && storable(value) !== value)
    return [faultAt(path, "holds a NUL or half of a surrogate pair. Remove it")];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => [
    ...unstorableIn(key, path),
    ...unstorableIn(item, [...path, key]),
  ]);
}

/** Throws one 422 with the first fault of each field, unless there are none. */
export function refuseFaults(faults: FieldFault[]): void {
  const byField = new Map<string, FieldFault>();
  for (const fault of faults)
    if (byField.size < MAX_FAULTS && !byField.has(fault.field)) byField.set(fault.field, fault);
  const [first, ...rest] = byField.values();
  if (first) throw invalidFields([first, ...rest]);
}

/** Throws a 422 that names every field at fault. What it returns is safe to store. */
export function parse<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const { success, data, error } = schema.safeParse(value, { error: wording });
  refuseFaults(success ? unstorableIn(data, []) : error.issues.flatMap(faultsIn));
  return data as z.output<Schema>;
}

/** Runs every step in turn and returns their results. The faults in fields that they throw become one 422. */
export async function gatherFaults<Results extends unknown[]>(
  ...steps: { [Index in keyof Results]: () => Results[Index] | Promise<Results[Index]> }
): Promise<Results> {
  const results: unknown[] = [];
  const errors: unknown[] = [];
  for (const step of steps) {
    try {
      results.push(await step());
    } catch (error) {
      if (faultsOf(error).length === 0) throw error;
      errors.push(error);
    }
  }
  // A lone error keeps its status and its code.
  if (errors.length === 1) throw errors[0];
  refuseFaults(errors.flatMap(faultsOf));
  return results as Results;
}

/** The fields that pass by themselves, with their defaults. */
function validFields<Schema extends z.ZodObject>(schema: Schema, value: unknown): Partial<z.output<Schema>> {
  const valid = Object.entries(schema.shape).flatMap(([key, field]) => {
    const { success, data } = z.safeParse(field, Object(value)[key]);
    return success && unstorableIn(data, []).length === 0 ? [[key, data]] : [];
  });
  return Object.fromEntries(valid);
}

/**
 * `parse`, together with a use case's own checks, so that one answer holds the faults of both. A check throws
 * `invalid`. It runs even when the schema fails, and a field that failed is then missing from what it is given.
 */
export async function parseAndCheck<Schema extends z.ZodObject>(
  schema: Schema,
  value: unknown,
  ...checks: ((valid: Partial<z.output<Schema>>) => unknown)[]
): Promise<z.output<Schema>> {
  const valid = validFields(schema, value);
  const steps = checks.map((check) => () => check(valid));
  const [parsed] = await gatherFaults<unknown[]>(() => parse(schema, value), ...steps);
  return parsed as z.output<Schema>;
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
