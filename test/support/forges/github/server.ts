import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { JSONParse, JSONStringify } from "json-with-bigint";
import { type GitHost, serveGit } from "../git-http.ts";
import { answerPage } from "./browser.ts";
import { answerGraphql } from "./graphql.ts";
import { BOT, type Hub, Refusal } from "./hub.ts";
import { answerRest } from "./rest.ts";

const FAULTS = {
  "403": new Refusal(403, "Resource not accessible by integration"),
  "422": new Refusal(422, "Unprocessable Entity", { errors: ["Line could not be resolved"] }),
  "500": new Refusal(500, "Server Error"),
  "502 after saving": new Refusal(502, "Server Error"),
  "rate limit": new Refusal(403, "You have exceeded a secondary rate limit.", { headers: { "retry-after": "1" } }),
};

export function createGitHubServer(hub: Hub) {
  const git: GitHost = {
    find: (fullName) => hub.repo(fullName)?.bare,
    access(fullName, user, password) {
      const token = hub.tokens.get(password);
      const isLet = user === "x-access-token" && token && !hub.revoked && hub.reaches(token, hub.repo(fullName));
      return isLet ? ((token.permissions.contents as "read" | "write") ?? null) : null;
    },
    pushed: (fullName, branch) => hub.repo(fullName).branchMoved(branch, BOT),
  };
  async function serve(request: IncomingMessage, response: ServerResponse) {
    if (await serveGit(request, response, git)) return;
    const { status, headers, data } = await answerWithFaults(hub, request).catch((error) => {
      if (!(error instanceof Refusal)) hub.violations.push(`${request.method} ${request.url}: ${error.stack}`);
      const { status = 500, message, extra } = error;
      return { status, headers: extra?.headers, data: { message, errors: extra?.errors } };
    });
    response.writeHead(status, { "content-type": "application/json; charset=utf-8", ...headers });
    response.end(data && JSONStringify(data));
  }
  // A git that is killed leaves its request half sent.
  return createServer((request, response) => serve(request, response).catch(() => response.destroy()));
}

async function answerWithFaults(hub: Hub, request: IncomingMessage) {
  const url = new URL(request.url, hub.url);
  const line = `${request.method} ${url.pathname.replace(/^\/api(\/v3)?/, "")}`;
  const sent = await text(request);
  hub.requests.push(line);
  const fault = hub.faults.find(({ on, times }) => times > 0 && on.test(line));
  if (!fault) return answer(hub, request, url, sent);
  fault.times--;
  if (fault.answer === "502 after saving") await answer(hub, request, url, sent);
  throw FAULTS[fault.answer];
}

async function answer(hub: Hub, { method, headers }: IncomingMessage, url: URL, sent: string) {
  const isForm = headers["content-type"]?.includes("x-www-form-urlencoded");
  const body = isForm ? Object.fromEntries(new URLSearchParams(sent)) : JSONParse(sent || "{}");
  const bearer = headers.authorization?.replace(/^(bearer|token) /i, "") ?? "";
  if (url.pathname === "/api/graphql") return { status: 200, data: await answerGraphql(hub, bearer, body) };
  if (url.pathname.startsWith("/api/v3/")) return answerRest(hub, method, url, bearer, body);
  return answerPage(hub, method, url, body);
}
