import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import type { RequestHandlerExtra } from "@modelcontextprotocol/sdk/shared/protocol.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
  type ServerNotification,
  type ServerRequest,
  type ToolAnnotations,
} from "@modelcontextprotocol/sdk/types.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv-provider.js";
import { z } from "zod";

/** What `tools/list` tells of a tool. */
export interface ToolDescription<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  title: string;
  description: string;
  input: Input;
  output?: z.ZodObject;
  annotations: ToolAnnotations;
}

/** A call's signal, its progress token and its way to notify the client. */
export type CallContext = RequestHandlerExtra<ServerRequest, ServerNotification>;

/** Without it, each server builds one of its own. */
const jsonSchemaValidator = new AjvJsonSchemaValidator();

export const resultOf = (value: object): CallToolResult => ({
  content: [{ type: "text", text: JSON.stringify(value) }],
  structuredContent: { ...value },
});

/**
 * Returns a maker of servers for these tools.
 * The SDK's higher-level server would word refusals itself, and would show a fault's own text.
 */
export function toolServers<Tool extends ToolDescription>(instructions: string, tools: Tool[]) {
  const listed = tools.map(({ name, title, description, annotations, input, output }) => ({
    name,
    title,
    description,
    annotations,
    inputSchema: z.toJSONSchema(input, { io: "input" }),
    outputSchema: output && z.toJSONSchema(output),
  }));
  return (call: (tool: Tool, given: unknown, context: CallContext) => Promise<CallToolResult>): Server => {
    const options = { capabilities: { tools: {} }, instructions, jsonSchemaValidator };
    const server = new Server({ name: "assay", version: "1" }, options);
    server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: listed }));
    server.setRequestHandler(CallToolRequestSchema, ({ params }, context) => {
      const tool = tools.find(({ name }) => name === params.name);
      if (!tool) throw new McpError(ErrorCode.InvalidParams, "There is no such tool. `tools/list` names them.");
      return call(tool, params.arguments ?? {}, context);
    });
    return server;
  };
}
