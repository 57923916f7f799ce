import type { AgentPackage } from "./ensure-agent.ts";

// A new version may load more from a repository than these do. Run `npm run test:agents` after changing one.
const CLAUDE_CODE_VERSION = "2.1.358";
const CODEX_VERSION = "0.177.3";

const AGENT_PACKAGES: AgentPackage[] = [
  {
    name: "claude-code",
    title: "Claude Code",
    version: CLAUDE_CODE_VERSION,
    spec: `@anthropic-ai/claude-code-linux-${process.arch}@${CLAUDE_CODE_VERSION}`,
    program: "claude",
  },
  {
    name: "codex",
    title: "Codex",
    version: CODEX_VERSION,
    spec: `@openai/codex@${CODEX_VERSION}-linux-${process.arch}`,
    program: `vendor/${process.arch === "arm64" ? "aarch64" : "x86_64"}-unknown-linux-musl/bin/codex`,
  },
];

/** The runtime's program, if it is one that gets installed. */
export function findAgentPackage(runtime: string): AgentPackage | undefined {
  return AGENT_PACKAGES.find(({ name }) => name === runtime);
}
