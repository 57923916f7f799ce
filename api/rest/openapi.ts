import { STATUS_CODES } from "node:http";
import { z } from "zod";
import { EVENT_STREAM } from "../http/listener.ts";
import { PATCH_DOWNLOAD, PATCH_TYPE } from "./patch-download.ts";
import { API_PREFIX, type Route } from "./route.ts";
import { TRANSCRIPT_STREAM } from "./transcript-stream.ts";

const errorView = z.object({
  code: z.string(),
  message: z.string(),
  request_id: z.string(),
  details: z.record(z.string(), z.unknown()).optional(),
});

/** Responses are described as input too, which leaves them open to new fields. */
function jsonSchema(schema: z.ZodType) {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { io: "input" });
  return rest;
}

const asJson = (schema: z.ZodType): object => ({ "application/json": { schema: jsonSchema(schema) } });
const asText = (type: string): object => ({ [type]: { schema: { type: "string" } } });

function parameters(place: "path" | "query", object: z.ZodObject | undefined) {
  const properties = (object && jsonSchema(object).properties) ?? {};
  return Object.entries(properties).map(([name, schema]) => ({ name, in: place, required: place === "path", schema }));
}

function operation(
  { summary, params, query, body, status, response, csv }: Omit<Route, "method" | "run">,
  content = response && { ...asJson(response), ...(csv && asText("text/csv")) },
) {
  return {
    summary,
    parameters: [...parameters("path", params), ...parameters("query", query)],
    requestBody: body && { content: asJson(body) },
    responses: {
      [status]: { description: STATUS_CODES[status], content },
      default: { $ref: "#/components/responses/Error" },
    },
  };
}

export function openApiDocument(routes: Route[], publicUrl: string) {
  const paths: Record<string, object> = {
    "/openapi.json": {
      get: { summary: "Read this document", security: [], responses: { 200: { description: "OK" } } },
    },
    [TRANSCRIPT_STREAM.path]: { get: operation({ ...TRANSCRIPT_STREAM, status: 200 }, asText(EVENT_STREAM)) },
    [PATCH_DOWNLOAD.path]: { get: operation({ ...PATCH_DOWNLOAD, status: 200 }, asText(PATCH_TYPE)) },
  };
  for (const route of routes)
    paths[route.path] = { ...paths[route.path], [route.method.toLowerCase()]: operation(route) };
  return {
    openapi: "3.1.0",
    info: { title: "Assay", version: "1" },
    servers: [{ url: `${publicUrl}${API_PREFIX}` }],
    security: [{ token: [] }, { session: [] }],
    paths,
    components: {
      securitySchemes: {
        token: { type: "http", scheme: "bearer" },
        session: { type: "apiKey", in: "cookie", name: "assay_session" },
      },
      responses: { Error: { description: "A refusal or a fault", content: asJson(errorView) } },
    },
  };
}
