import { once } from "node:events";
import { resolve } from "node:path";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { toolServers } from "../../api/mcp/tool-server.ts";
import { messageOf, UserError } from "../../domain/errors.ts";
import { withoutControls } from "../../domain/markdown/characters.ts";
import { openCheckout } from "../../infra/git/checkout-files.ts";
import { interruption } from "../interruption.ts";
import { modelAccess } from "../local/model-access.ts";
import { reportOfError } from "../output/outcome.ts";
import { type McpOptions, ReviewSession } from "./review-session.ts";
import { INSTRUCTIONS, TOOLS } from "./tools.ts";

/** Serves until standard input ends or a signal comes, and then stops the review that is running. */
export async function serveMcp(path: string, options: McpOptions): Promise<void> {
  if (options.refusal) throw new UserError(options.refusal);
  const signal = interruption();
  const interrupted = once(signal, "abort");
  const session = new ReviewSession(await openCheckout(resolve(path)), options);
  // Clients hide why a server ended. So it serves on, and `review` tells the agent, who tells the person.
  await modelAccess(options, process.env).catch(warn);

  const createServer = toolServers(INSTRUCTIONS, TOOLS);
  const server = createServer((tool, given, context) =>
    tool.run(session, given, context).catch((error) => {
      const text = `${reportOfError(error).run.error}`;
      return { content: [{ type: "text", text }], isError: true };
    }),
  );
  server.onerror = warn;
  const closed = new Promise<void>((done) => {
    server.onclose = done;
    process.stdin.once("end", done).once("close", done);
  });
  await server.connect(new StdioServerTransport());
  if (process.stdin.isTTY) warn("This is an MCP server, for a coding agent to start. Press Ctrl-D to end it.");
  await Promise.race([closed, interrupted]);
  await Promise.all([server.close(), session.stop()]);
}

function warn(problem: unknown): void {
  process.stderr.write(`assay: ${withoutControls(messageOf(problem))}\n`);
}
