import { z } from "zod";
import type { Services } from "../../app/services.ts";
import type { Caller } from "../access.ts";
import type { WithBody, WithQuery } from "../input.ts";

export const API_PREFIX = "/api/v1";

/** A number in a path. Anything else reads as 0, and so gets the use case's own 404. */
export const numeral = z
  .string()
  .transform((text) => (/^\d{1,10}$/.test(text) ? Number(text) : 0))
  .meta({ type: "integer" });

const PARAMS = {
  owner: z.string(),
  repo: z.string(),
  number: numeral,
  run: numeral,
  id: z.string(),
  login: z.string(),
  provider: z.string(),
  sha: z.string(),
};

type ParamsOf<Path> = Path extends `${string}{${infer Name extends keyof typeof PARAMS}}${infer Rest}`
  ? Record<Name, z.output<(typeof PARAMS)[Name]>> & ParamsOf<Rest>
  : unknown;

type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

interface Description {
  summary: string;
  /** The use case checks `query` and `body`, once it has checked access. */
  query?: z.ZodObject;
  body?: z.ZodType;
}

interface Download {
  name: string;
  text: string;
}

export interface Route extends Description {
  method: Method;
  /** Under the prefix, with parameters in braces. */
  path: string;
  params: z.ZodObject;
  status: number;
  response?: z.ZodType;
  /** Makes the download that `format=csv` asks for, from what `run` gave. */
  csv?(response: unknown): Download;
  run(services: Services, caller: Caller, input: object): Promise<unknown>;
}

/** Declares a route. The compiler checks the use case against the path's parameters and the `response` schema. */
export function route<Path extends string, Response extends z.ZodType = z.ZodVoid>(
  method: Method,
  path: Path,
  run: (
    services: Services,
    caller: Caller,
    input: NoInfer<ParamsOf<Path>> & WithBody & WithQuery,
  ) => Promise<NoInfer<z.input<Response>>>,
  description: Description & {
    response?: Response;
    status?: 201 | 202;
    csv?(response: NoInfer<z.input<Response>>): Download;
  },
): Route {
  const params = z.object(Object.fromEntries(Object.entries(PARAMS).filter(([name]) => path.includes(`{${name}}`))));
  return { method, path, params, run, status: description.response ? 200 : 204, ...description };
}
