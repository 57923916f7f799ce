import { spawnSync } from "node:child_process";
import { mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { JAIL_PATHS } from "../../domain/jail-protocol.ts";
import type { AgentProgram } from "./agent-program.ts";

interface Event {
  type: string;
  item?: { type: string; text?: string; command?: string; changes?: { path: string }[] };
  error?: { message: string };
}

/** JSON's strings are TOML's too. */
const quoted = JSON.stringify;

const SKILL_FOLDERS = [".agents", ".codex"];
/** Deeper than Codex looks. */
const MAX_DEPTH = 12;
const SEARCH_MS = 30_000;

/** The real path of each skill that Codex could find in the clone. It follows links, so this does too. */
function findSkills(): string[] {
  const search = [
    "-L",
    ...SKILL_FOLDERS,
    "-maxdepth",
    String(MAX_DEPTH),
    "-iname",
    "SKILL.md",
    "-type",
    "f",
    "-print0",
  ];
  // The status is of no use: a missing folder and a loop of links both count as failures.
  const { stdout, error } = spawnSync("find", search, { timeout: SEARCH_MS, stdio: ["ignore", "pipe", "ignore"] });
  if (error) throw new Error(`the skills in ${SKILL_FOLDERS.join(" and ")} could not be listed (${error.message})`);
  const paths = stdout.toString().split("\0").filter(Boolean);
  return [...new Set(paths.map((path) => assertUtf8(realpathSync.native(assertUtf8(path)))))];
}

function assertUtf8(path: string): string {
  if (!path.includes("\ufffd")) return path;
  throw new Error(`the skill at ${JSON.stringify(path)} cannot be turned off, since its path is not UTF-8. Rename it`);
}

/** Codex has no switch for all skills, and a `$name` in the diff loads even one that it does not list. */
const turnedOff = (path: string) => `{ path = ${quoted(path)}, enabled = false }`;

const assignment = ([name, value]: [string, string]) => `${quoted(name)} = ${quoted(value)}`;

/** A login shell would run a layer's `~/.profile` before each command. */
const configOf = (guidance: string, variables: Record<string, string>, effort?: string) => `
model_provider = "proxy"
developer_instructions = ${quoted(guidance)}
${effort ? `model_reasoning_effort = ${quoted(effort)}` : ""}
project_doc_max_bytes = 0
web_search = "disabled"
allow_login_shell = false

[shell_environment_policy]
set = { ${Object.entries(variables).map(assignment).join(", ")} }

[features]
apps = false
goals = false
hooks = false
image_generation = false
plugins = false
unbounded_connection_retries = false

[agents]
enabled = false

[analytics]
enabled = false

[skills]
include_instructions = false
bundled = { enabled = false }
config = [${findSkills().map(turnedOff).join(", ")}]

[projects.${quoted(JAIL_PATHS.clone)}]
trust_level = "untrusted"

[model_providers.proxy]
name = "proxy"
base_url = ${quoted(process.env.OPENAI_BASE_URL)}
env_key = "OPENAI_API_KEY"
wire_api = "responses"
request_max_retries = 1
stream_max_retries = 1
`;

export const codex: AgentProgram<Event> = {
  title: "Codex",

  prepare({ model, effort, guidance, variables }) {
    const home = join(homedir(), ".codex");
    mkdirSync(home, { recursive: true });
    writeFileSync(join(home, "config.toml"), configOf(guidance, variables, effort));
    return {
      args: [
        ...["exec", "--json", "--strict-config", "--ephemeral", "--ignore-rules", `--model=${model}`],
        // The jail is its sandbox, and forbids the namespaces that Codex's own would need.
        ...["--dangerously-bypass-approvals-and-sandbox", "-"],
      ],
      env: { CODEX_HOME: home },
    };
  },

  read({ type, item, error }) {
    if (type === "turn.failed") return { failure: error?.message ?? "" };
    if (type === "item.started" && item?.command) return { progress: [`Run ${item.command}`] };
    if (type !== "item.completed") return {};
    if (item?.type === "agent_message") return { message: item.text ?? "" };
    return { progress: (item?.changes ?? []).map(({ path }) => `Edit ${path}`) };
  },
};
