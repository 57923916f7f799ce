import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { ensureProgram } from "../../infra/stack/install/ensure-program.ts";
import type { Installer } from "../../infra/stack/install/installer.ts";
import { freePort } from "../../infra/stack/ports.ts";
import { built, type Program, startNode } from "./program.ts";

const VERSION = "1.15.2";
const KEY = `portkey-gateway-${VERSION}`;
const SPEC = `@portkey-ai/gateway@${VERSION}`;
const SERVER = "node_modules/@portkey-ai/gateway/build/start-server.js";

const fromNpm: Installer = {
  source: "from npm",
  async install({ folder, run }) {
    await run("npm", ["install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", SPEC]);
    return folder;
  },
};

function ensurePortkey(): Promise<string> {
  const serverIn = (folder: string) =>
    folder.includes(KEY) && existsSync(join(folder, SERVER)) ? [realpathSync(join(folder, SERVER))] : [];
  return ensureProgram(
    {
      title: `Portkey's gateway ${VERSION}`,
      key: KEY,
      dropsRoot: false,
      find: async (cached) => cached.flatMap(serverIn)[0],
      installers: () => [fromNpm],
      fix: () => `To see what fails, run: npm view ${SPEC}`,
    },
    (line) => process.stderr.write(`${line}\n`),
  );
}

/** In its production mode, with no console. `found` is its address. */
export async function startPortkey(): Promise<Program> {
  const [server, preload, port] = [await ensurePortkey(), await built("loopback-only"), await freePort()];
  const args = ["--import", preload, server, `--port=${port}`, "--headless"];
  const program = await startNode(args, /Ready for connections/, { NODE_ENV: "production" });
  return { ...program, found: `http://127.0.0.1:${port}` };
}
