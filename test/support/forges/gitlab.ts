import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { type GitHost, serveGit } from "./git-http.ts";
import { answerApi } from "./gitlab/api.ts";
import { DEVELOPER, Instance, MAINTAINER, REPORTER } from "./gitlab/instance.ts";
import { Project } from "./gitlab/project.ts";
import { worldRepository } from "./gitlab/repository.ts";
import type { Fault, ForgeWorld } from "./world.ts";

const SUB_PATH = "/code";
const API_PATH = "/api/v4";

/** A self-managed GitLab under a sub-path, with a group access token. Faults see paths without either prefix. */
export async function startGitLabWorld(): Promise<ForgeWorld & { instance: Instance }> {
  const instance = new Instance();
  instance.groupLevels.set(instance.bot.username, MAINTAINER);
  const faults: Fault[] = [];
  const host = gitHost(instance);

  async function serve(request: IncomingMessage, response: ServerResponse) {
    request.url = request.url.startsWith(`${SUB_PATH}/`) ? request.url.slice(SUB_PATH.length) : "/";
    if (request.url.startsWith(`${API_PATH}/`)) {
      const url = new URL(request.url.slice(API_PATH.length), instance.url);
      const { status, body, headers } = await answerApi(instance, faults, request, url);
      const isJson = typeof body === "object";
      response.writeHead(status, { "content-type": isJson ? "application/json" : "text/plain", ...headers });
      response.end(isJson ? JSON.stringify(body) : body);
    } else if (!(await serveGit(request, response, host))) response.writeHead(404).end();
  }

  const server = createServer((request, response) => serve(request, response).catch(() => response.destroy()));
  // A loaded machine could otherwise close an idle connection just as it is used again.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  instance.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}${SUB_PATH}`;

  return {
    kind: "gitlab",
    instance,
    url: instance.url,
    credentials: { token: instance.token.value },
    botLogin: instance.bot.username,
    async addRepository() {
      const project = new Project(instance);
      instance.projects.push(project);
      return worldRepository(project);
    },
    faults: {
      inject: (fault) => void faults.push({ ...fault }),
      holdDeliveries: () => instance.holdDeliveries(),
      revokeCredentials() {
        instance.token.revoked = true;
        return () => {
          instance.token.revoked = false;
        };
      },
      violations: instance.violations,
    },
    async close() {
      server.close().closeAllConnections();
      await instance.send([]);
      for (const { repository } of instance.projects) repository.remove();
    },
  };
}

function gitHost({ projects, token, bot }: Instance): GitHost {
  const projectAt = (path: string) => projects.find(({ fullPath }) => fullPath === path);
  return {
    find: (path) => projectAt(path)?.repository,
    access(path, user, password) {
      const level = projectAt(path)?.levelOf(bot) ?? 0;
      if (user === "" || password !== token.value || token.revoked || level < REPORTER) return null;
      return level >= DEVELOPER && token.scope === "api" ? "write" : "read";
    },
    pushed: (path, branch) => projectAt(path).pushed(branch, bot),
  };
}
