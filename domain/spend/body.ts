import { endOfString, isObject, type JsonObject, parseObject } from "../json.ts";
import { RequestRefusal } from "./routes.ts";

const MAX_DEPTH = 200;
const MAX_VALUES = 500_000;

export function parseBody(text: string): JsonObject {
  checkShape(text);
  const body = parseObject(text);
  if (!body) throw new RequestRefusal("The request body must be a JSON object.");
  return body;
}

/** Runs before parsing, because a body made of brackets takes many times its size in memory. */
function checkShape(text: string): void {
  let depth = 0;
  let values = 0;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') at = endOfString(text, at) - 1;
    else if (character === "}" || character === "]") depth--;
    else if (character === "{" || character === "[" || character === ",") {
      if (character !== "," && ++depth > MAX_DEPTH) {
        throw new RequestRefusal(`The request body is nested more than ${MAX_DEPTH} levels deep.`);
      }
      if (++values > MAX_VALUES) throw new RequestRefusal("The request body holds more than 500,000 values.");
    }
  }
}

/** The caller's own data, in which a field named `file_id` or `tools` means nothing to the provider. */
const FREE_FORM = new Set(["parameters", "input_schema", "output_schema", "schema", "input_examples", "metadata"]);

/** Visits, parents first, each object that the provider interprets. `visit` may change the object. */
export function walk(value: unknown, visit: (node: JsonObject) => void, isRoot = true): void {
  if (Array.isArray(value)) {
    for (const item of value) walk(item, visit, false);
  } else if (isObject(value)) {
    visit(value);
    for (const key of Object.keys(value)) {
      const isToolArguments = !isRoot && key === "input" && value.type === "tool_use";
      if (!FREE_FORM.has(key) && !isToolArguments) walk(value[key], visit, false);
    }
  }
}
