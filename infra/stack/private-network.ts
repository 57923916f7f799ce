import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import pLimit from "p-limit";
import { isRoot } from "../system/home.ts";
import { findPeerUser } from "./peer-user.ts";
import { LOOPBACK } from "./ports.ts";
import { type Command, type Supervised, supervise } from "./supervise.ts";

/** The start of a command line that runs the rest in a network namespace of its own. */
export type NetworkLauncher = [program: string, ...args: string[]];

interface Forward {
  /** The server's port, inside its namespace. */
  port: number;
  /** Text that a connection's first bytes must hold. */
  password?: string;
}

/** A script that runs in the server's namespace. It pipes each socket that it is sent to a port there, once that is open. */
const BRIDGE = `
const { connect } = require("node:net");
const opened = new Set();
function join(outer, port, head) {
  const inner = connect({ host: "${LOOPBACK}", port, noDelay: true });
  inner.on("error", () => (opened.has(port) || outer.destroyed ? outer.destroy() : setTimeout(join, 10, outer, port, head)));
  inner.on("connect", () => {
    opened.add(port);
    if (outer.destroyed) return inner.destroy();
    if (head) inner.write(head);
    outer.on("close", () => inner.destroy()).pipe(inner).pipe(outer);
  });
}
process.on("disconnect", () => process.exit()).on("message", ({ port, password }, outer) => {
  outer?.setNoDelay().on("error", () => {});
  if (outer && !password) join(outer, port);
  else outer?.once("data", (head) => (head.includes(password) ? join(outer.pause(), port, head) : outer.destroy()));
});`;

/** Starts both, and kills the server if the bridge exits. Descriptor 3 is the bridge's channel to us. */
const BRIDGE_AND_SERVER = '("$1" --eval "$2"; kill 0) & shift 2; exec "$@" 3>&-';

/** For looking up a connection's user, so that a flood of other users' connections cannot fill Node's thread pool. */
const oneAtATime = pLimit(1);

/** Null where the system allows no such namespace. `program` and `folder` must be within its reach. */
export function findNetworkLauncher(bubblewrap: string, program: string, folder: string): NetworkLauncher | null {
  // In a user namespace root loses its right to other users' folders, but in a container it may get no other kind.
  for (const user of isRoot ? [[], ["--unshare-user"]] : [[]]) {
    const args = [...user, "--unshare-net", "--dev-bind", "/", "/", "--chdir", folder];
    const trial = [...args, "/bin/sh", "-c", 'test -x "$0" && test -x "$1"', program, process.execPath];
    // Synchronous, so that the server is spawned before a review's modules take this thread to load.
    if (spawnSync(bubblewrap, trial, { env: {}, stdio: "ignore" }).status === 0) return [bubblewrap, ...args];
  }
  return null;
}

/** Runs a server that has no authentication in a network namespace, so that only `forward` leads to its ports. */
export function superviseInPrivateNetwork([path, ...args]: NetworkLauncher, command: Command): Supervised {
  const both = ["/bin/sh", "-c", BRIDGE_AND_SERVER, "sh", process.execPath, BRIDGE, command.path, ...command.args];
  return supervise({ ...command, path, args: [...args, ...both], fd: "ipc" });
}

/** Opens a loopback port that leads to one of the server's, for our own user and root alone, until the server ends. */
export async function forward(server: Supervised, target: Forward, port = 0): Promise<number> {
  const listener = createServer({ pauseOnConnect: true }, async (socket) => {
    socket.on("error", () => {});
    const uid = await oneAtATime(() => findPeerUser(socket)).catch(() => null);
    if (uid === 0 || uid === process.geteuid?.()) server.sendSocket(target, socket);
    else socket.destroy();
  });
  await once(listener.listen(port, LOOPBACK), "listening");
  void server.exit.then(() => listener.close());
  return (listener.address() as AddressInfo).port;
}
