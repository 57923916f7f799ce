import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { buildSchema } from "graphql";
import { packageRoot } from "../../../../infra/system/files.ts";

const read = (path: string) => readFileSync(join(packageRoot, "node_modules/@octokit", path), "utf8");

function lazily<T>(make: () => T): () => T {
  let value: T;
  return () => (value ??= make());
}

const description = lazily(() => JSON.parse(read("openapi/generated/api.github.com.json")));
const examples = lazily(() => JSON.parse(read("webhooks-examples/api.github.com/index.json")));
export const graphqlSchema = lazily(() => buildSchema(read("graphql-schema/schema.graphql"), { assumeValid: true }));

const options = { strict: false, validateFormats: false, validateSchema: false };
const exact = new Ajv(options);
const coercing = new Ajv({ ...options, coerceTypes: true });
const validators = new Map();

/** GitHub's published payload for that action, or the event's first where it has none. */
export function example(event: string, action?: string) {
  const all = examples().find(({ name }) => name === event).examples;
  return all.find((payload) => payload.action === action) ?? all[0];
}

/** How a request departs from GitHub's OpenAPI description. A field that is not described counts too. */
export function departures(route: string, sent: { path: object; query: object; body: object }): string[] {
  if (!validators.has(route)) validators.set(route, compile(route));
  return Object.entries(sent).flatMap(([part, value]) => {
    const validate = validators.get(route)[part];
    const rounded = JSON.parse(JSON.stringify(value, (_, item) => (typeof item === "bigint" ? Number(item) : item)));
    return validate(rounded) ? [] : [`${route} ${part}: ${JSON.stringify(validate.errors)}`];
  });
}

function compile(route: string) {
  const [method, path] = route.split(" ");
  const operation = description().paths[path][method.toLowerCase()];
  const parameters = inlined(operation.parameters ?? []);
  const closed = (schema: object) => ({ type: "object", ...schema, additionalProperties: false });
  const placed = (place: string) => {
    const entries = parameters.filter((each) => each.in === place).map(({ name, schema }) => [name, schema]);
    return coercing.compile(closed({ properties: Object.fromEntries(entries) }));
  };
  const body = inlined(operation.requestBody?.content["application/json"].schema ?? {});
  return { path: placed("path"), query: placed("query"), body: exact.compile(closed(body)) };
}

function inlined(node) {
  if (Array.isArray(node)) return node.map(inlined);
  if (node === null || typeof node !== "object") return node;
  const [, ...steps] = node.$ref?.split("/") ?? [];
  if (node.$ref) return inlined(steps.reduce((parent, step) => parent[step], description()));
  return Object.fromEntries(Object.entries(node).map(([key, value]) => [key, inlined(value)]));
}
