import { spawn } from "node:child_process";
import type { IncomingMessage, ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { type BareRepository, GIT_ENV } from "./bare-repository.ts";

const GIT_ROUTE = /^\/(.+?)\.git(\/(?:info\/refs|git-upload-pack|git-receive-pack))(?:\?(.*))?$/;

export interface GitHost {
  /** By its path in the address, such as "owner/name". */
  find(fullName: string): BareRepository | undefined;
  /** Null when the credentials are unknown, or do not reach that repository. */
  access(fullName: string, user: string, password: string): "read" | "write" | null;
  /** Called for each branch that a push moved, before the push is answered. */
  pushed(fullName: string, branch: string): void | Promise<void>;
}

/** Serves git's smart HTTP at `/FULL/NAME.git`. False when the request is for something else, and is still unread. */
export async function serveGit(request: IncomingMessage, response: ServerResponse, host: GitHost): Promise<boolean> {
  const [, fullName, action, query = ""] = GIT_ROUTE.exec(request.url ?? "") ?? [];
  if (!fullName) return false;
  const pair = Buffer.from(request.headers.authorization?.replace(/^Basic /i, "") ?? "", "base64").toString();
  const [user, ...password] = pair.split(":");
  const access = host.access(fullName, user, password.join(":"));
  const repository = host.find(fullName);
  if (!access) response.writeHead(401, { "www-authenticate": 'Basic realm="git"' }).end();
  else if (!repository) response.writeHead(404).end();
  else if (`${action}${query}`.includes("git-receive-pack") && access !== "write") response.writeHead(403).end();
  else {
    const before = action === "/git-receive-pack" ? repository.refs() : null;
    const { status, headers, body } = await runBackend(request, repository, action, query);
    for (const [ref, sha] of before ? repository.refs() : []) {
      if (ref.startsWith("refs/heads/") && before.get(ref) !== sha) await host.pushed(fullName, ref.slice(11));
    }
    response.writeHead(status, headers).end(body);
  }
  return true;
}

async function runBackend(request: IncomingMessage, repository: BareRepository, action: string, query: string) {
  const input = await buffer(request);
  const env = {
    ...GIT_ENV,
    GIT_PROJECT_ROOT: repository.path,
    GIT_HTTP_EXPORT_ALL: "1",
    PATH_INFO: action,
    QUERY_STRING: query,
    REQUEST_METHOD: request.method,
    CONTENT_TYPE: request.headers["content-type"],
    CONTENT_LENGTH: String(input.length),
    HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
    GIT_PROTOCOL: request.headers["git-protocol"] as string | undefined,
  };
  const backend = spawn("git", ["http-backend"], { env, stdio: ["pipe", "pipe", "ignore"] });
  // The backend may answer without reading its input.
  backend.stdin.on("error", () => {}).end(input);
  const output = await buffer(backend.stdout);
  const end = output.indexOf("\r\n\r\n");
  const lines = output.subarray(0, end).toString().split("\r\n");
  const { Status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
  return { status: Number.parseInt(Status, 10), headers, body: output.subarray(end + 4) };
}
