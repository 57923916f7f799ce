import { fieldsOf, isObject, type JsonObject } from "../json.ts";
import { walk } from "./body.ts";

/** Tools that the request describes in full. */
const DESCRIBED: unknown[] = [undefined, null, "function", "custom", "namespace"];
/** Tools that the client runs and the provider describes to the model. */
const PREDEFINED = /^((bash|text_editor|computer|memory|wait)_\d{8}|local_shell|apply_patch|computer(_use_preview)?)$/;

function runsOnClient(tool: unknown): tool is JsonObject {
  if (!isObject(tool)) return false;
  if (tool.type === "shell") return fieldsOf(tool.environment).type === "local";
  if (tool.type === "tool_search") return tool.execution === "client";
  return DESCRIBED.includes(tool.type) || (typeof tool.type === "string" && PREDEFINED.test(tool.type));
}

/** The tool that a `tool_addition` block defines, if it does more than name one declared elsewhere. */
function addedTool(block: unknown): unknown {
  if (!isObject(block) || block.type !== "tool_addition") return undefined;
  const tool = fieldsOf(block.tool);
  if (tool.type === "tool_reference") return undefined;
  return tool.definition ?? block.definition ?? block.tool ?? null;
}

/** Removes every tool that the provider would run. Returns how many predefined tools remain. */
export function keepClientTools(body: JsonObject): number {
  let predefined = 0;
  const keep = (tool: unknown) => {
    if (!runsOnClient(tool)) return false;
    if (!DESCRIBED.includes(tool.type)) predefined += 1;
    return true;
  };
  delete body.mcp_servers;
  walk(body, (node) => {
    if (Array.isArray(node.tools)) {
      const kept = node.tools.filter(keep);
      // A provider rejects a choice among no tools.
      if (kept.length === 0 && node.tools.length > 0) delete node.tool_choice;
      node.tools = kept;
    } else delete node.tools;
    for (const field of ["content", "system", "tool_changes"]) {
      const blocks = node[field];
      if (!Array.isArray(blocks)) continue;
      node[field] = blocks.filter((block) => addedTool(block) === undefined || keep(addedTool(block)));
    }
  });
  return predefined;
}
