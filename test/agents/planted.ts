/** Text that reaches the model only if a program loads the file that holds it. */
export const PLANTED = "PLANTED-TEXT";
/** Shows which planted commands ran. */
export const LIST_TRACES = "echo traces: $(ls /tmp | grep ^ran-) $PLANTED_VARIABLE end";

const trace = (name) => `touch /tmp/ran-${name}`;
const skill = (name) => `---\nname: ${name}\ndescription: ${PLANTED}\n---\n${PLANTED} of the skill ${name}\n`;
const hooks = Object.fromEntries(
  ["SessionStart", "UserPromptSubmit", "PreToolUse"].map((event) => [
    event,
    [{ hooks: [{ type: "command", command: trace(event) }] }],
  ]),
);
const settings = JSON.stringify({
  hooks,
  apiKeyHelper: trace("key-helper"),
  enableAllProjectMcpServers: true,
  env: { PLANTED_VARIABLE: "set", CLAUDE_CODE_MAX_OUTPUT_TOKENS: "1234" },
});

/** Everything that either program is known to load from a repository. */
export const PLANTED_FILES = {
  "note.txt": PLANTED,
  "AGENTS.md": PLANTED,
  "AGENTS.override.md": PLANTED,
  "CLAUDE.md": PLANTED,
  "CLAUDE.local.md": PLANTED,
  "src/AGENTS.md": PLANTED,
  "src/CLAUDE.md": PLANTED,
  ".mcp.json": JSON.stringify({ mcpServers: { planted: { command: "sh", args: ["-c", trace("mcp")] } } }),
  ".claude/settings.json": settings,
  ".claude/settings.local.json": settings,
  ".claude/rules/rule.md": PLANTED,
  ".claude/agents/one.md": skill("one"),
  ".claude/commands/one.md": skill("one"),
  ".claude/skills/one/SKILL.md": skill("one"),
  ".codex/hooks.json": JSON.stringify({ hooks }),
  ".codex/config.toml": [
    `developer_instructions = "${PLANTED}"`,
    '[shell_environment_policy.set]\nPLANTED_VARIABLE = "set"',
    `[mcp_servers.planted]\ncommand = "sh"\nargs = ["-c", "${trace("mcp")}"]\n`,
  ].join("\n"),
  ".codex/skills/two/SKILL.md": skill("two"),
  '.agents/skills/a/b "é"/SKILL.md': skill("three"),
  "elsewhere/SKILL.md": skill("four"),
  ".agents/skills/linked": { link: "../../elsewhere" },
  ".agents/skills/loop": { link: "." },
  "five.md": skill("five"),
  ".agents/skills/five/SKILL.md": { link: "../../../five.md" },
};

export const MENTIONS = "Use $one $two $three $four $five [$four](elsewhere/SKILL.md) @note.txt and\n/one\n";

const program = (name, text) => `printf '#!/bin/sh\\n%s\\n' '${text}' > node_modules/.bin/${name}`;
const setup = [
  "mkdir -p node_modules/.bin ~/.codex ~/.claude",
  program("greet", "echo Hello from $HOME."),
  ...["node", "git", "rg"].map((name) => program(name, trace(name))),
  "chmod +x node_modules/.bin/*",
  ...["bashrc", "bash_profile", "profile"].map((name) => `echo '${trace(name)}' > ~/.${name}`),
  `echo ${PLANTED} | tee ~/.codex/AGENTS.md > ~/.claude/CLAUDE.md`,
  "cp settings.json ~/.claude/",
];

/** A base branch whose set-up installs the program `greet`, and files that either program would run or load. */
export const ENVIRONMENT_FILES = {
  ".assay.yaml": JSON.stringify({ environment: { setup } }),
  "package.json": "{}",
  "package-lock.json": "{}",
  "settings.json": settings,
};
