import { KEY, standIn } from "../e2e/review-support.ts";

const inCodeMode = (expression) => ({ name: "exec", input: `text(await tools.${expression})` });

/** How a model calls each program's tools. `edit` repairs `add` in the sample. */
export const PROGRAMS = [
  {
    runtime: "claude-code",
    provider: "anthropic",
    shell: (command) => ({ name: "Bash", input: { command } }),
    read: { name: "Read", input: { file_path: "src/math.js" } },
    edit: { name: "Edit", input: { file_path: "src/math.js", old_string: "a - b", new_string: "a + b" } },
  },
  {
    runtime: "codex",
    provider: "openai",
    shell: (cmd) => inCodeMode(`exec_command(${JSON.stringify({ cmd })})`),
    read: inCodeMode('exec_command({ cmd: "cat src/math.js" })'),
    edit: inCodeMode(
      `apply_patch(${JSON.stringify("*** Begin Patch\n*** Update File: src/math.js\n@@\n-  return a - b;\n+  return a + b;\n*** End Patch")})`,
    ),
  },
] as const;

/** A stand-in for the provider, and the environment that leads to it. */
export async function providerFor(provider, script) {
  const { url, requests } = await standIn({ key: KEY, script });
  const name = provider.toUpperCase();
  return { url, requests, env: { [`${name}_API_KEY`]: KEY, [`ASSAY_UPSTREAM_${name}`]: url } };
}
