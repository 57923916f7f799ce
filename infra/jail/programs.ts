// How to start Assay's own programs that read code by its syntax.
import { createRequire } from "node:module";
import { basename, dirname } from "node:path";
import { JAIL_PATHS } from "../../domain/jail-protocol.ts";
import { JAIL_PROGRAMS, type JailSpec } from "./jail.ts";

/** The host's folder of tree-sitter and its grammars. They are WebAssembly, so they run in any jail. */
export const GRAMMARS = dirname(createRequire(import.meta.url).resolve("@vscode/tree-sitter-wasm"));
const tools = { [basename(JAIL_PATHS.grammars)]: GRAMMARS };

export const MAP_COMMAND = {
  command: `exec node ${JAIL_PROGRAMS}/map.cjs`,
  onlyReadsClone: true,
  tools,
} satisfies Partial<JailSpec>;

export const BUILTIN_AGENT = {
  tools,
  command: `exec node ${JAIL_PROGRAMS}/agent.cjs`,
  toolServer: `exec node ${JAIL_PROGRAMS}/tool-server.cjs`,
} satisfies Partial<JailSpec>;
