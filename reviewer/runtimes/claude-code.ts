import { writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { AgentProgram } from "./agent-program.ts";

interface Event {
  type: string;
  subtype?: string;
  message?: { content?: { type: string; name?: string; input?: { command?: string; file_path?: string } }[] };
  is_error?: boolean;
  result?: string;
}

const quoted = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

/** Claude Code runs this script before each command. */
function writeExports(variables: Record<string, string>): string {
  const path = join(homedir(), ".command-variables.sh");
  const lines = Object.entries(variables).map(([name, value]) => `export ${quoted(`${name}=${value}`)}\n`);
  writeFileSync(path, lines.join(""));
  return path;
}

export const claudeCode: AgentProgram<Event> = {
  title: "Claude Code",

  prepare({ model, effort, mayEdit, guidance, variables }) {
    const tools = mayEdit ? "Bash,Read,Edit" : "Bash,Read";
    return {
      args: [
        ...["--print", "--output-format=stream-json", "--verbose", "--no-session-persistence"],
        // `--bare` alone would still apply the `env` of the clone's settings.
        ...["--bare", "--setting-sources", "", "--strict-mcp-config", "--disable-slash-commands"],
        ...[`--tools=${tools}`, `--allowedTools=${tools}`, "--permission-mode=dontAsk"],
        ...[`--model=${model}`, `--append-system-prompt=${guidance}`],
        ...(effort ? [`--effort=${effort}`] : []),
      ],
      env: {
        ...(Object.keys(variables).length > 0 && { CLAUDE_ENV_FILE: writeExports(variables) }),
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        // The proxy books a request's whole output cap, which is 128,000 tokens by default.
        CLAUDE_CODE_MAX_OUTPUT_TOKENS: "16000",
        CLAUDE_CODE_MAX_RETRIES: "2",
      },
    };
  },

  read({ type, subtype, message, is_error, result }) {
    if (type === "result") return is_error ? { failure: result ?? subtype ?? "" } : { message: result ?? "" };
    if (type !== "assistant") return {};
    const uses = (message?.content ?? []).filter((block) => block.type === "tool_use");
    return { progress: uses.map(({ name, input }) => `${name} ${input?.command ?? input?.file_path ?? ""}`) };
  },
};
